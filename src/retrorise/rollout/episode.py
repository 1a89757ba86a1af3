"""One game, recorded."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np

from retrorise.agents.agent import Agent
from retrorise.errors import RetroriseError
from retrorise.memory import available_bytes, require_memory
from retrorise.rollout.playing import turns
from retrorise.rollout.recording import Pictures, Recording, shrunk
from retrorise.rollout.seeds import whole_number

LONGEST_USUAL_GAME = 27_000  # steps; a larger max_steps is a way to say "no limit"


class StepPastTheEnd(RetroriseError, IndexError):
    pass


class Observations(np.ndarray):
    """An episode's observations. Each one remembers its colour frame, to be explained on it."""

    whole_game = False
    frames: np.ndarray | None = None
    frame: np.ndarray | None = None

    def __getitem__(self, index: Any) -> Any:
        if not isinstance(index, Integral) or not self.whole_game:
            return np.asarray(self)[index]
        if not -len(self) <= int(index) < len(self):
            raise StepPastTheEnd(f"There is no step {index}: the last is step {len(self) - 1}.")
        observation = super().__getitem__(index)
        if isinstance(observation, Observations) and self.frames is not None:
            observation.frame = self.frames[int(index)]
        return observation

    def __iter__(self) -> Iterator[Any]:
        return (self[step] for step in range(len(self)))

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return array[()] if return_scalar else array  # arithmetic gives plain arrays


@dataclass(frozen=True, repr=False, eq=False)
class Episode:
    """Row t holds what the agent saw, thought and did at step t, and the reward that followed."""

    observations: np.ndarray
    frames: np.ndarray | None  # (steps, H, W, 3); None for a game that draws nothing
    actions: np.ndarray
    rewards: np.ndarray
    q_values: np.ndarray
    lives_lost: np.ndarray
    action_names: list[str]
    q_label: str
    name: str
    steps_per_second: float

    @property
    def score(self) -> float:
        return float(self.rewards.sum())

    @property
    def decisive_step(self) -> int:
        """Where the best and the worst action lay furthest apart."""
        return int(np.ptp(self.q_values, axis=1).argmax())

    def __len__(self) -> int:
        return len(self.actions)

    def __repr__(self) -> str:
        return f"<Episode of {self.name}: score {self.score:g} in {len(self)} steps>"

    def save(self, path: Any) -> None:
        """Write the game as .mp4 or .gif."""
        from retrorise.views.video import save_episode

        save_episode(self, path)

    def _repr_html_(self) -> str | None:
        from retrorise.views.cell import episode_html

        return None if self.frames is None else episode_html(self)


def play(agent: Agent, seed: int = 0, max_steps: int | None = None) -> Episode:
    """Record the game that `evaluate` plays first with this seed."""
    if max_steps is not None:
        max_steps = whole_number("max_steps", max_steps, 1)
    task, room = agent.playable_task(), available_bytes()
    seen, shown = Recording(), Pictures()
    rows: list[tuple[np.ndarray, ...]] = []
    with closing(turns(agent, 1, seed, max_steps=max_steps, watch=True)) as game:
        for turn in game:
            seen.add(turn.observations[0])
            if turn.picture is not None:
                shown.add(turn.picture)
            if not rows and max_steps is not None:
                size = seen.nbytes + (0 if turn.picture is None else shrunk(turn.picture).nbytes)
                needed = size * min(max_steps, LONGEST_USUAL_GAME)
                require_memory(needed, f"Recording {max_steps:,} steps", "Lower max_steps.")
            if seen.nbytes + shown.nbytes > 0.9 * room:
                raise RetroriseError(
                    f"This game's recording outgrows the {room / 1e9:.2f} GB of free memory. "
                    f"Set max_steps below {len(rows):,}."
                )
            rows.append((turn.actions, turn.outcome.rewards, turn.q_values, turn.outcome.life_lost))
    observations = seen.steps().view(Observations)
    observations.whole_game = True
    observations.frames = None if turn.picture is None else shown.steps()
    actions, rewards, q_values, lives_lost = map(np.concatenate, zip(*rows, strict=True))
    return Episode(
        observations=observations,
        frames=observations.frames,
        actions=actions,
        rewards=rewards,
        q_values=q_values,
        lives_lost=lives_lost,
        action_names=agent.action_names,
        q_label=agent.q_label,
        name=task.name,
        steps_per_second=task.steps_per_second,
    )
