"""What the training loop needs from a learner."""

from typing import Protocol

import numpy as np

from retrorise.agents.agent import Agent
from retrorise.errors import RetroriseError
from retrorise.tasks.games import Step


class Diverged(RetroriseError):
    """The learner's values are no longer sane, and must not be saved."""


class Learner(Protocol):
    @property
    def agent(self) -> Agent:
        """The agent as it now is. It shares its values with the learner."""

    def greedy(self) -> np.ndarray:
        """Each game's best action, for the frames last observed."""

    def observe(self, orders: np.ndarray, step: Step, rate: float) -> None:
        """Take in what these orders led to. `rate` is the learning rate from now on."""

    def practise(self) -> None:
        """Learn from the past, while the games play their next step."""

    def state(self) -> dict[str, np.ndarray]:
        """All that a resumed run needs. Raises Diverged in place of giving a ruined state."""

    def restore(self, state: dict[str, np.ndarray]) -> None: ...
