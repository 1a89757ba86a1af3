"""A task: a game, its rules of play and its preprocessing, as data."""

from collections.abc import Sequence
from typing import Any, ClassVar

import gymnasium as gym
from pydantic import BaseModel, ConfigDict

from retrorise.tasks.games import EnvGames, Games
from retrorise.tasks.layout import Layout


class Task(BaseModel):
    """Each kind of game subclasses this, with a `kind` field that tells saved tasks apart.

    The fields go into the agent file, so that training, evaluation and explanation all get their
    observations in one way. They come back from files that anyone may have written: none may
    cause a module to be imported or a command to be started.
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    name: str

    slow: ClassVar[bool] = False  # a step costs enough to be worth a process of its own
    console: ClassVar[bool] = False  # played for points, with lives
    most_games: ClassVar[int] = 4096  # that can be open at once
    mendable: ClassVar[tuple[str, ...]] = ()  # fields that may differ when a run is resumed
    steps_per_second: ClassVar[float] = 15  # when played in real time

    def layout(self) -> Layout:
        raise NotImplementedError

    def make_env(self) -> gym.Env:
        """One game, with `Discrete` actions, that gives frames as the layout describes them."""
        raise NotImplementedError

    def games(self, seeds: Sequence[int]) -> Games:
        """One game for each seed, in this process."""
        return EnvGames(self.make_env, seeds)

    def suggested_settings(self) -> dict[str, Any]:
        """Training settings that this game needs, over those for its kind of observation."""
        return {}
