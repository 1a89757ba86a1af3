"""Replay that stores each frame once, and builds stacks and n-step returns as it is sampled."""

import math
from typing import NamedTuple

import cv2
import numpy as np
import torch
from torch import Tensor

NO_ACTION = -1
COLUMNS = ("ages", "actions", "rewards", "terminal")


class Batch(NamedTuple):
    """The target of Q(observation, action) is `returns + discounts * value(next_observation)`."""

    observations: Tensor
    actions: Tensor
    returns: Tensor
    discounts: Tensor
    next_observations: Tensor


class Replay:
    """A ring of rows, with a column for each game.

    A cell holds a frame, the action taken on seeing it, and what followed. An episode's last frame
    has a cell of its own with no action, as has the newest frame. Returns stop at such a cell and
    stacks stop at an episode's first frame, so neither can cross a reset.

    Frames stay on the network's device. The rest is small, and NumPy is quicker with it.
    """

    def __init__(self, size: int, games: int, like: Tensor, stack: int) -> None:
        """`like` is one frame, on the device."""
        self.stack = stack
        self.rows_added = 0
        cells = (self.rows_for(size, games, stack), games)
        self.frames = like.new_empty((*cells, *like.shape))
        self.ages = np.zeros(cells, np.int32)  # steps since the episode began
        self.actions = np.full(cells, NO_ACTION, np.int32)
        self.rewards = np.zeros(cells, np.float32)
        self.terminal = np.zeros(cells, bool)

    @staticmethod
    def rows_for(size: int, games: int, stack: int) -> int:
        return math.ceil(size / games) + stack + 1

    @property
    def rows_held(self) -> int:
        return min(self.rows_added, len(self.frames))

    def add(
        self, orders: np.ndarray, rewards: np.ndarray, terminal: np.ndarray, frames: Tensor
    ) -> None:
        """Record each game's action (below 0 if it took none), and what came of it."""
        new = self.rows_added % len(self.frames)
        self.actions[new - 1] = orders
        self.rewards[new - 1], self.terminal[new - 1] = rewards, terminal
        self.frames[new], self.actions[new] = frames, NO_ACTION
        self.ages[new] = np.where(orders >= 0, self.ages[new - 1] + 1, 0)
        self.rows_added += 1

    def newest(self) -> Tensor:
        """The observation that each game now shows."""
        games = np.arange(self.frames.shape[1])
        return self._observations(np.full_like(games, self.rows_added - 1), games)

    def sample(self, count: int, n_step: int, discount: float, luck: np.random.Generator) -> Batch:
        rows, games = self._draw(count, luck)
        ahead = (rows[:, None] + np.arange(n_step)) % len(self.frames), games[:, None]
        terminal = self.terminal[ahead]
        goes_on = self.actions[ahead] >= 0
        goes_on[:, 1:] &= ~terminal[:, :-1]
        counted = np.logical_and.accumulate(goes_on, axis=1)
        steps = counted.sum(1)
        weights = np.float32(discount) ** np.arange(n_step + 1, dtype=np.float32)
        return Batch(
            observations=self._observations(rows, games),
            actions=self._sent(self.actions[ahead[0][:, 0], games].astype(np.int64)),
            returns=self._sent((self.rewards[ahead] * counted * weights[:-1]).sum(1)),
            discounts=self._sent(weights[steps] * ~(terminal & counted).any(1)),
            next_observations=self._observations(rows + steps, games),
        )

    def state(self) -> dict[str, np.ndarray]:
        held = {name: getattr(self, name)[: self.rows_held] for name in COLUMNS}
        frames = self.frames[: self.rows_held].cpu().numpy()
        return held | {"frames": frames, "rows_added": np.array(self.rows_added)}

    def restore(self, state: dict[str, np.ndarray]) -> None:
        self.rows_added = int(state["rows_added"])
        self.frames[: self.rows_held] = torch.from_numpy(state["frames"])
        for name in COLUMNS:
            getattr(self, name)[: self.rows_held] = state[name]

    def _draw(self, count: int, luck: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """Cells with an action, uniformly, leaving out those whose older frames are overwritten."""
        capacity, width = self.actions.shape
        first = self.rows_added - capacity + self.stack - 1 if self.rows_added > capacity else 0
        cells = np.empty(0, int)
        while len(cells) < count:
            drawn = luck.integers(first * width, (self.rows_added - 1) * width, count + count // 4)
            cells = np.append(cells, drawn[self.actions.take(drawn % self.actions.size) >= 0])
        return np.divmod(cells[:count], width)

    def _observations(self, rows: np.ndarray, games: np.ndarray) -> Tensor:
        capacity, width = self.actions.shape
        back = np.minimum(np.arange(self.stack)[::-1, None], self.ages[rows % capacity, games])
        cells = self._sent(((rows - back) % capacity * width + games).ravel())
        frames = self.frames.flatten(0, 1).index_select(0, cells)
        return frames if self.stack == 1 else _stacked(frames.unflatten(0, (self.stack, -1)))

    def _sent(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(self.frames.device, non_blocking=True)


def _stacked(frames: Tensor) -> Tensor:
    """`(stack, n, *frame)` as observations. Screens lie channels-last, as convolutions want."""
    if frames.ndim < 5:
        return torch.cat(frames.unbind(), dim=1)
    if frames.is_cpu and frames.shape[2] == 1:  # OpenCV interleaves far faster than PyTorch
        merged = cv2.merge(list(frames.flatten(1, 3).numpy()))
        return torch.from_numpy(merged).unflatten(0, (frames.shape[1], -1)).movedim(3, 1)
    return frames.permute(1, 3, 4, 0, 2).flatten(3).contiguous().movedim(3, 1)
