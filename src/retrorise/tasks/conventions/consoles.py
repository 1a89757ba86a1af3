"""Console games under any frame skip, opening moves and treatment of lost lives."""

from collections.abc import Sequence
from typing import Annotated, Any, ClassVar

import gymnasium as gym
import numpy as np
from pydantic import Field, PositiveInt, field_validator

from retrorise.tasks.atari import AtariTask
from retrorise.tasks.conventions.machines import AtariMachine, Machine, RetroMachine
from retrorise.tasks.conventions.task import ForeignTask, phrases
from retrorise.tasks.games import Games
from retrorise.tasks.retro import RetroTask
from retrorise.tasks.retro.console import EmulatorBusy
from retrorise.tasks.workers import WorkerGames

Frames = Annotated[int, Field(gt=0, le=600)]
FRAMES_PER_SECOND = 60


class ForeignConsole(ForeignTask):
    game: AtariTask | RetroTask
    frame_skip: tuple[Frames, Frames] = (1, 1)  # the fewest and the most; one number sets both
    max_pool: bool = False  # over a step's last two frames
    sticky: float = Field(0.0, ge=0, le=1)
    noops: int = Field(0, ge=0, le=3600)  # the most frames that pass before the first step
    fire: bool = False  # open with FIRE and then the next action, which some games wait for
    restart_on_life_loss: bool = False  # the opening moves and a fresh stack, but not a new score
    frame_cap: PositiveInt = 108_000

    slow: ClassVar[bool] = True
    console: ClassVar[bool] = True

    @field_validator("frame_skip", mode="before")
    @classmethod
    def _as_a_range(cls, skip: Any) -> Any:
        return skip if isinstance(skip, list | tuple) else (skip, skip)

    @field_validator("frame_skip")
    @classmethod
    def _fewest_first(cls, skip: tuple[int, int]) -> tuple[int, int]:
        return min(skip), max(skip)

    @property
    def steps_per_second(self) -> float:  # type: ignore[override]
        return FRAMES_PER_SECOND / (sum(self.frame_skip) / 2)

    def machine(self) -> Machine:
        raise NotImplementedError

    def open(self) -> gym.Env:
        return ConsoleEnv(self)

    def rules(self) -> list[str]:
        fewest, most = self.frame_skip
        skip = f"{fewest} to {most}" if fewest < most else most
        seen = "all of RAM" if self.game.observe == "ram" else "the raw colour screen"
        return phrases(
            "no frame skip" if most == 1 else f"{skip} frames a step",
            self.max_pool and "the brighter of the last two",
            f"sticky actions {self.sticky:g}" if self.sticky else "no sticky actions",
            self.noops and f"up to {self.noops} no-ops",
            self.fire and "FIRE to start",
            self.restart_on_life_loss and "a fresh start for each life",
            not (self.size or self.grey) and seen,
            *super().rules(),
        )


class ForeignAtari(ForeignConsole):
    game: AtariTask
    all_actions: bool = False  # the joystick's 18, not only those that the game uses

    def machine(self) -> Machine:
        return AtariMachine(self.game, self.sticky, self.all_actions)

    def rules(self) -> list[str]:
        return phrases(*super().rules(), self.all_actions and "all 18 actions")


class ForeignRetro(ForeignConsole):
    game: RetroTask

    def machine(self) -> Machine:
        return RetroMachine(self.game, self.sticky)

    def games(self, seeds: Sequence[int]) -> Games:
        try:
            return super().games(seeds)
        except EmulatorBusy:
            return WorkerGames(self, seeds, self.game.processes_for(len(seeds)))

    def rules(self) -> list[str]:
        repeats = not (self.sticky or self.noops) and self.frame_skip[0] == self.frame_skip[1]
        return phrases(
            *super().rules(),
            f"the actions {' '.join(self.game.settled().buttons)}",
            repeats and "and no random start, so every game is the same (noops=30 varies them)",
        )


class ConsoleEnv(gym.Env):
    """Rewards are the game's own, over all lives, and include those of the opening moves."""

    def __init__(self, task: ForeignConsole) -> None:
        self._task, self._machine = task, task.machine()
        self._earlier: np.ndarray | None = None
        self._unpaid, self._frames, self._over = 0.0, 0, False
        names, shape = self._machine.names, self._observe().shape
        self.layout = names.model_copy(
            update={"frame_shape": shape, "stack": 1, "channel_axis": -1 if shape[1:] else 0}
        )
        self.observation_space = gym.spaces.Box(0, 255, shape, np.uint8)
        self.action_space = gym.spaces.Discrete(names.actions)
        fires = task.fire and "FIRE" in names.action_names[:-1]
        fire = names.action_names.index("FIRE") if fires else 0
        self._opening = (fire, fire + 1) if fires else ()

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        self._machine.reset(seed)
        self._earlier, self._unpaid, self._frames, self._over = None, 0.0, 0, False
        if self._task.noops:
            for _ in range(self._machine.luck.integers(1, self._task.noops + 1)):
                self._press(None)
        for action in self._opening:
            self._hold(action)
        return self._observe(), {"lives": self._machine.lives()}

    def step(self, action: int) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        lives, info = self._machine.lives(), {}
        self._hold(action)
        if self._task.restart_on_life_loss and 0 < self._machine.lives() < lives:
            info["restack"] = 1
            for move in (None, *self._opening):
                self._hold(move)
        info["lives"] = self._machine.lives()
        reward, self._unpaid = self._unpaid, 0.0
        return self._observe(), reward, self._over, self._frames >= self._task.frame_cap, info

    def render(self) -> Any:
        screen = self._machine.screen()
        return screen if self._earlier is None else np.maximum(screen, self._earlier)

    def close(self) -> None:
        self._machine.close()

    def _hold(self, action: int | None) -> None:
        fewest, most = self._task.frame_skip
        frames = most if fewest == most else self._machine.luck.integers(fewest, most + 1)
        for frame in range(1, frames + 1):
            pooled = self._task.max_pool and frame == frames > 1
            self._earlier = self._machine.screen() if pooled else None
            self._press(action)

    def _press(self, action: int | None) -> None:
        if not self._over:
            reward, self._over = self._machine.press(action)
            self._unpaid += reward
            self._frames += 1

    def _observe(self) -> np.ndarray:
        return self._machine.ram() if self._task.game.observe == "ram" else self.render()
