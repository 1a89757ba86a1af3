"""A batch of games that step together."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from typing import NamedTuple, Self

import gymnasium as gym
import numpy as np

# Orders that a game takes in place of an action. No game restarts unless it is told to, so the
# frame that comes with an end is always the true last frame.
RESET = -1
WAIT = -2


class Step(NamedTuple):
    """What each game answered. After RESET or WAIT the reward is 0 and every flag is off."""

    frames: np.ndarray
    rewards: np.ndarray
    terminated: np.ndarray
    truncated: np.ndarray
    life_lost: np.ndarray

    @property
    def ended(self) -> np.ndarray:
        return self.terminated | self.truncated


class Games(ABC):
    """Each game's first order must be RESET. A game depends on its own seed alone."""

    @abstractmethod
    def step(self, actions: np.ndarray) -> Step: ...

    @abstractmethod
    def picture(self) -> np.ndarray | None:
        """The first game in colour, `(H, W, 3)`. For a screen, exactly the area that it covers."""

    def send(self, actions: np.ndarray) -> None:
        """Begin a step. Games that live in other processes play it while the caller works."""
        self._sent = actions

    def receive(self) -> Step:
        return self.step(self._sent)

    def close(self) -> None:  # noqa: B027 (most batches hold nothing to release)
        pass

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class EnvGames(Games):
    """Gymnasium environments, stepped one after another. `info["lives"]` tells of lost lives."""

    def __init__(self, make_env: Callable[[], gym.Env], seeds: Sequence[int]) -> None:
        with ExitStack() as opened:
            self._envs = [opened.enter_context(make_env()) for _ in seeds]
            self._opened = opened.pop_all()
        self._unused_seeds = dict(enumerate(seeds))
        self._lives = [0] * len(seeds)
        space = self._envs[0].observation_space
        self._frames = np.zeros((len(seeds), *(space.shape or ())), space.dtype)

    def step(self, actions: np.ndarray) -> Step:
        rewards = np.zeros(len(actions))
        terminated, truncated, life_lost = np.zeros((3, len(actions)), bool)
        for i, (env, action) in enumerate(zip(self._envs, actions.tolist(), strict=True)):
            if action == WAIT:
                continue
            if action == RESET:
                self._frames[i], info = env.reset(seed=self._unused_seeds.pop(i, None))
            else:
                self._frames[i], rewards[i], terminated[i], truncated[i], info = env.step(action)
                life_lost[i] = info.get("lives", 0) < self._lives[i]
            self._lives[i] = info.get("lives", 0)
        return Step(self._frames.copy(), rewards, terminated, truncated, life_lost)

    def picture(self) -> np.ndarray | None:
        picture: object = self._envs[0].render()
        return picture if isinstance(picture, np.ndarray) else None

    def close(self) -> None:
        self._opened.close()
