"""The one DQN: n-step returns from replay, against a target network."""

import copy
import math
from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from retrorise.agents.agent import NetworkAgent
from retrorise.agents.architecture import Architecture
from retrorise.agents.archive import filed_under, section
from retrorise.agents.file import set_weights, weights_of
from retrorise.agents.networks import QNetwork, Standardise
from retrorise.agents.ram import Offsets
from retrorise.errors import RetroriseError
from retrorise.hardware import best_device, fast_bfloat16, keep_freed_memory
from retrorise.learning.learner import Diverged
from retrorise.learning.optimiser import Optimiser
from retrorise.learning.replay import Batch, Replay
from retrorise.learning.settings import DQNSettings
from retrorise.memory import require_memory
from retrorise.tasks.games import Step
from retrorise.tasks.layout import Layout
from retrorise.tasks.task import Task

LOSSES: dict[str, Callable[[Tensor, Tensor], Tensor]] = {
    "huber": functional.huber_loss,
    "squared": functional.mse_loss,
}
UPDATES_PER_CHECK = 32  # reading a value back makes a GPU wait
# A replay too large to save is refilled with about a whole episode of every game. With less, it
# would hold only openings, and the network would forget the rest.
REFILL_STEPS_PER_GAME = 1000
CATCHING_UP = 2  # times the usual pace, until the updates that a refill put off are made
LARGEST_SAVED_REPLAY = 16e6
LARGEST_SAVED_SLOW_REPLAY = 512e6  # for games played one at a time, in real time
COUNTERS = ("updates", "samples_owed", "largest_reward", "gathered")


class DQN:
    def __init__(
        self, task: Task, layout: Layout, settings: DQNSettings, luck: np.random.Generator
    ) -> None:
        keep_freed_memory()
        self.settings, self.luck = settings, luck
        self.device, self.dtype = _hardware(settings, layout)
        architecture = Architecture(**settings.model_dump(include=set(Architecture.model_fields)))
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(int(luck.integers(2**63)))
            network = QNetwork(layout, architecture)
        network.to(self.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.agent = NetworkAgent(layout=layout, task=task, network=network)
        self.backbone, self.online = network.backbone, network.learned
        self.target = copy.deepcopy(self.online).requires_grad_(False)
        body = self.online[:-1] if settings.optimiser == "soap" else None
        self.optimiser = Optimiser(self.online, rotated=body)
        graphed = settings.cuda_graphs and self.device.type == "cuda"
        self.loss = torch.compile(self._loss, mode="reduce-overhead") if graphed else self._loss

        like = self._to_store(np.zeros((1, *layout.frame_shape), layout.dtype))[0]
        cells = settings.envs * Replay.rows_for(settings.replay_size, settings.envs, layout.stack)
        what = f"A replay of {settings.replay_size:,} steps"
        free = torch.cuda.mem_get_info()[0] if self.device.type == "cuda" else None
        require_memory(cells * (like.nbytes + 13), what, "Lower replay_size.", free)
        self.replay = Replay(settings.replay_size, settings.envs, like, layout.stack)
        self.largest_saved = (
            LARGEST_SAVED_SLOW_REPLAY if task.most_games < 16 else LARGEST_SAVED_REPLAY
        )

        self.updates = 0
        self.samples_owed = 0.0
        self.largest_reward = 0.0
        self.gathered = 0  # steps that this replay has taken in
        self.needed = settings.warmup_steps  # before updates begin
        self.last_values = torch.zeros(1)

    @torch.no_grad()
    def greedy(self) -> np.ndarray:
        return self._q(self.online, self.replay.newest()).argmax(1).cpu().numpy()

    def observe(self, orders: np.ndarray, step: Step, rate: float) -> None:
        rewards = step.rewards * self.settings.reward_scale
        if self.settings.reward_root:
            rewards = np.sign(rewards) * np.sqrt(np.abs(rewards))
        terminal = step.terminated | (step.life_lost & self.settings.life_is_terminal)
        self.replay.add(orders, rewards, terminal, self._to_store(step.frames))
        self.largest_reward = max(self.largest_reward, float(np.abs(rewards).max()))
        self.optimiser.rate = rate

        steps = int((orders >= 0).sum())
        if self.updates or self.gathered >= self.needed:
            self.samples_owed += steps * self.settings.samples_per_step
        self.gathered += steps

    def practise(self) -> None:
        size, n_step = self.settings.batch_size, self.settings.n_step
        if self.gathered < self.needed:
            return
        most = math.ceil(CATCHING_UP * self.settings.envs * self.settings.samples_per_step / size)
        for _ in range(min(most, int(self.samples_owed // size))):
            if self.updates == 0:
                self._fit_first_layer()
            self._update(self.replay.sample(size, n_step, self.settings.discount, self.luck))
            self.samples_owed -= size
            self.updates += 1
            if self.updates % self.settings.target_interval == 0:
                self._sync_target()
            if self.updates % UPDATES_PER_CHECK == 0:
                self._check_values()

    def _update(self, batch: Batch) -> None:
        loss, values = self.loss(batch)
        self.last_values = values.clone()  # a CUDA graph writes over its outputs
        loss.backward()
        self.optimiser.step(self.updates)

    def _loss(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """The loss, and the Q-values of the actions that were taken."""
        with torch.no_grad():
            future = self._q(self.target, batch.next_observations).amax(1)
            targets = batch.returns + batch.discounts * future
        q_values = self._q(self.online, batch.observations)
        chosen = q_values.gather(1, batch.actions[:, None])[:, 0]
        return LOSSES[self.settings.loss](chosen, targets), chosen.detach()

    def _sync_target(self) -> None:
        self.target.load_state_dict(self.online.state_dict())

    def _fit_first_layer(self) -> None:
        """Some inputs are read in the light of what the warm-up saw."""
        if not isinstance(first := self.online[0], Standardise | Offsets):
            return
        seen = self.replay.sample(1024, 1, 0, self.luck)
        if isinstance(first, Standardise):
            first.fit(seen.observations.float())
        else:
            first.fit(seen.observations.float(), seen.actions, seen.next_observations.float())
        self._sync_target()

    def _check_values(self) -> None:
        """No value can exceed the largest reward for ever. A thousand times more is no accident."""
        horizon = 1 / max(1 - self.settings.discount, 1e-4)
        peak = float(self.last_values.abs().max())
        if not peak <= 1000 * horizon * max(self.largest_reward, 1):
            raise Diverged(f"The loss diverged: a Q-value reached {peak:.3g}.")

    def _q(self, network: torch.nn.Module, inputs: Tensor) -> Tensor:
        # bfloat16 holds every byte exactly; other inputs keep their digits until they are scaled.
        inputs = inputs.to(self.dtype if inputs.dtype == torch.uint8 else torch.float32)
        with torch.autocast(self.device.type, torch.bfloat16, self.dtype == torch.bfloat16):
            return network(inputs).float()

    @torch.no_grad()
    def _to_store(self, frames: np.ndarray) -> Tensor:
        """A frozen backbone always gives the same features, so it runs once for each frame."""
        sent = torch.from_numpy(frames).to(self.device)
        return sent if self.backbone is None else self.backbone(sent.float()).half()

    def state(self) -> dict[str, np.ndarray]:
        online = weights_of(self.online)
        self._check_values()
        if not all(np.isfinite(weights).all() for weights in online.values()):
            raise Diverged("The loss diverged: the network's weights are no longer finite.")
        state = {name: np.array(getattr(self, name)) for name in COUNTERS}
        state |= filed_under("online", online) | filed_under("target", weights_of(self.target))
        state |= self.optimiser.state()
        if self.replay.frames[: self.replay.rows_held].nbytes <= self.largest_saved:
            state |= filed_under("replay", self.replay.state())
        return state

    def restore(self, state: dict[str, np.ndarray]) -> None:
        for name in COUNTERS:
            setattr(self, name, state[name].item())
        set_weights(self.online, section(state, "online"))
        set_weights(self.target, section(state, "target"))
        self.optimiser.restore(state)
        if replay := section(state, "replay"):
            self.replay.restore(replay)
        else:
            refill = min(self.settings.replay_size, REFILL_STEPS_PER_GAME * self.settings.envs)
            played = int(self.updates * self.settings.batch_size / self.settings.samples_per_step)
            self.needed, self.gathered = max(self.needed, min(refill, played)), 0


def _hardware(settings: DQNSettings, layout: Layout) -> tuple[torch.device, torch.dtype]:
    small = layout.kind in ("state", "discrete")  # such networks are quickest on a CPU in float32
    if settings.device == "cuda" and not torch.cuda.is_available():
        raise RetroriseError("device='cuda', but PyTorch finds no GPU here.")
    if settings.device == "auto":
        device = torch.device("cpu") if small else best_device()
    else:
        device = torch.device(settings.device)
    if settings.precision == "auto":
        return device, torch.bfloat16 if fast_bfloat16(device) and not small else torch.float32
    return device, getattr(torch, settings.precision)
