"""A console game as a task."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, closing, nullcontext
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, NamedTuple, Self

import gymnasium as gym
from pydantic import Field, PositiveInt, field_validator

from retrorise.paths import user_path
from retrorise.tasks.games import EnvGames, Games
from retrorise.tasks.layout import Layout, byte_names
from retrorise.tasks.retro import memory
from retrorise.tasks.retro.buttons import button_masks, default_actions
from retrorise.tasks.retro.console import Console, EmulatorBusy, can_share
from retrorise.tasks.retro.env import RetroEnv
from retrorise.tasks.retro.integration import Integration
from retrorise.tasks.task import Task
from retrorise.tasks.workers import Worker, WorkerGames

GAMES_IN_PROCESSES = 16  # to train with, where each needs a process of its own

Address = Annotated[int, Field(ge=0, lt=2**32)]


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
    addresses: tuple[Address, ...] = Field((), max_length=memory.MOST_BYTES)  # of RAM to watch
    sticky: float = Field(0.25, ge=0, le=1)
    random_start: int = Field(30, ge=0, le=3600)  # the most frames that pass before the first step
    frame_cap: PositiveInt = 108_000

    slow: ClassVar[bool] = True
    console: ClassVar[bool] = True

    @field_validator("integration")
    @classmethod
    def _from_any_working_folder(cls, folder: Path | None) -> Path | None:
        return folder and user_path(folder).resolve()

    @field_validator("buttons", "addresses", mode="before")
    @classmethod
    def _split_at_commas(cls, listed: Any) -> Any:
        return listed.split(",") if isinstance(listed, str) else listed

    @field_validator("buttons")
    @classmethod
    def _in_one_spelling(cls, actions: tuple[str, ...]) -> tuple[str, ...]:
        return tuple("".join(action.upper().split()) for action in actions)

    def locate(self) -> Integration:
        return Integration.locate(self.game, self.integration)

    def open_console(self) -> Console:
        """The bare console, without frame skip or preprocessing."""
        return Console(self.locate(), self.state, self.scenario)

    def has_rom(self) -> bool:
        return self.locate().find_rom() is not None

    def settled(self) -> Self:
        """This task with its default buttons and addresses spelt out."""
        integration = self.locate()
        system = integration.system()
        buttons = self.buttons or default_actions(system, integration.rules(self.scenario).actions)
        masks = button_masks(system, buttons)
        addresses = self.addresses
        if self.observe == "ram" and not addresses and system != "Nes":
            try:
                console = self.open_console()
            except EmulatorBusy:
                return _settled_in_a_worker(self)
            with console:
                known = list(memory.known_bytes(integration))
                addresses = memory.busiest_addresses(console, masks, known)
        return self.model_copy(update={"buttons": buttons, "addresses": addresses})

    def watched_addresses(self) -> Sequence[int]:
        return self.settled().addresses or range(memory.MOST_BYTES)

    def layout(self) -> Layout:
        integration, task = self.locate(), self.settled()
        integration.start_state(self.state)  # a wrong name is refused before any worker starts
        if self.observe == "screen":
            return Layout(
                kind="screen",
                frame_shape=(1, *self.size),
                dtype="uint8",
                stack=self.stack,
                action_names=task.buttons,
            )
        addresses, known = task.watched_addresses(), memory.known_bytes(integration)
        others = 0 if integration.metadata.get("other_ram_is_zero") else 255
        return Layout(
            kind="ram",
            frame_shape=(len(addresses),),
            dtype="uint8",
            action_names=task.buttons,
            feature_names=byte_names(addresses, known),
            low=(0,) * len(addresses),
            high=tuple(255 if at in known else others for at in addresses),
        )

    def make_env(self) -> gym.Env:
        return RetroEnv(self.settled())

    def games(self, seeds: Sequence[int]) -> Games:
        """The games run here if this process's one emulator will take them, or else in workers."""
        try:
            return EnvGames(self.settled().make_env, seeds)
        except EmulatorBusy:
            return WorkerGames(self, seeds, self.processes_for(len(seeds)))

    def processes_for(self, games: int) -> int:
        return 1 if can_share(self.locate(), self.scenario) else games

    def suggested_settings(self) -> dict[str, Any]:
        return {} if can_share(self.locate(), self.scenario) else {"envs": GAMES_IN_PROCESSES}


class _TaskAsGames(NamedTuple):
    """A worker answers calls on the games that it opens. Given this, it answers for the task."""

    task: RetroTask

    def games(self, seeds: Sequence[int]) -> AbstractContextManager[RetroTask]:
        return nullcontext(self.task)


def _settled_in_a_worker(task: RetroTask) -> Any:
    with closing(Worker()) as worker:
        worker.call(_TaskAsGames(task), [])
        worker.call("settled")
        return worker.answer()
