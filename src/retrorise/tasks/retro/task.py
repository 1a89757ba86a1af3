"""A console game as a task."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, ClassVar, Literal, Self

import gymnasium as gym
from pydantic import Field, NonNegativeInt, PositiveInt, field_validator

from retrorise.paths import user_path
from retrorise.tasks.games import Games
from retrorise.tasks.layout import Layout
from retrorise.tasks.retro import memory
from retrorise.tasks.retro.buttons import button_masks, default_actions
from retrorise.tasks.retro.console import Console, EmulatorBusy, can_share
from retrorise.tasks.retro.env import RetroEnv
from retrorise.tasks.retro.integration import Integration
from retrorise.tasks.task import Task
from retrorise.tasks.workers import WorkerGames


class RetroTask(Task):
    kind: Literal["retro"] = "retro"
    game: str  # a stable-retro id
    integration: Path | None = None  # a custom folder
    state: str | None = None  # to start from, if not the integration's default
    scenario: str = "scenario"  # the JSON file of rewards and endings
    buttons: tuple[str, ...] = ()  # an action each, such as "LEFT+A"; by default a set that suits
    observe: Literal["screen", "ram"] = "screen"
    size: tuple[PositiveInt, PositiveInt] = (84, 84)
    stack: PositiveInt = 4  # of screens; RAM is seen one step at a time
    ram_bytes: tuple[NonNegativeInt, ...] = ()  # to watch, counted from the start of RAM
    sticky: float = Field(0.25, ge=0, le=1)
    random_start: int = Field(30, ge=0, le=3600)  # the most frames that pass before the first step
    frame_cap: PositiveInt = 108_000

    slow: ClassVar[bool] = True
    console: ClassVar[bool] = True

    @field_validator("integration")
    @classmethod
    def _from_any_working_folder(cls, folder: Path | None) -> Path | None:
        return folder and user_path(folder).resolve()

    @field_validator("buttons", mode="before")
    @classmethod
    def _as_typed(cls, actions: Any) -> Any:
        if isinstance(actions, str):
            actions = actions.split(",")
        if isinstance(actions, list | tuple):
            return tuple("".join(str(action).upper().split()) for action in actions)
        return actions

    @property
    def located(self) -> Integration:
        return Integration.locate(self.game, self.integration)

    def open_console(self) -> Console:
        return Console(self.located, self.state, self.scenario)

    def actions(self) -> tuple[str, ...]:
        located = self.located
        return self.buttons or default_actions(
            located.system(), located.rules(self.scenario).actions
        )

    def watched_bytes(self) -> Sequence[int]:
        return self.ram_bytes or range(memory.MOST_BYTES)

    def settled(self) -> Self:
        return self

    def layout(self) -> Layout:
        button_masks(self.located.system(), self.actions())
        if self.observe == "ram":
            return Layout(
                kind="ram",
                frame_shape=(len(self.watched_bytes()),),
                dtype="uint8",
                action_names=self.actions(),
            )
        return Layout(
            kind="screen",
            frame_shape=(1, *self.size),
            dtype="uint8",
            stack=self.stack,
            action_names=self.actions(),
        )

    def make_env(self) -> gym.Env:
        return RetroEnv(self)

    def games(self, seeds: Sequence[int]) -> Games:
        """The games run here if this process's one emulator will take them, or else in workers."""
        try:
            return super().games(seeds)
        except EmulatorBusy:
            processes = 1 if can_share(self.located, self.scenario) else len(seeds)
            return WorkerGames(self, seeds, processes)
