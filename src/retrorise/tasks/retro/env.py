"""A console as an agent meets it: four frames a step, sticky buttons and a random start."""

from contextlib import ExitStack
from typing import TYPE_CHECKING, Any

import cv2
import gymnasium as gym
import numpy as np

from retrorise.tasks.retro.buttons import button_masks
from retrorise.tasks.retro.console import NO_BUTTONS
from retrorise.tasks.retro.memory import places_in_ram
from retrorise.tasks.screens import shrink

if TYPE_CHECKING:
    from retrorise.tasks.retro.task import RetroTask

FRAMES_PER_STEP = 4


class RetroEnv(gym.Env):
    """A screen is the brighter of a step's last two frames, because sprites flicker."""

    def __init__(self, task: "RetroTask") -> None:
        self.task = task
        self.console = task.open_console()
        self._masks = button_masks(self.console.system, task.buttons)
        self.action_space = gym.spaces.Discrete(len(self._masks))
        self._watched: np.ndarray | None = None
        if task.observe == "ram":
            with ExitStack() as on_failure:
                on_failure.enter_context(self.console)
                self._watched = places_in_ram(self.console, task.watched_addresses())
                on_failure.pop_all()
        shape = (1, *task.size) if self._watched is None else self._watched.shape
        self.observation_space = gym.spaces.Box(0, 255, shape, np.uint8)
        self._shape = self.console.screen().shape
        self._earlier: np.ndarray | None = None
        self._wants_screens = task.observe == "screen"  # or, from RAM, once someone is watching
        self._held = NO_BUTTONS
        self._frames = 0

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        super().reset(seed=seed)
        self.console.reset()
        for _ in range(self.np_random.integers(self.task.random_start + 1)):
            self.console.press(NO_BUTTONS)
        self._earlier, self._held, self._frames = None, NO_BUTTONS, 0
        return self._observe(), self.console.variables

    def step(self, action: int) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        total, self._earlier = 0.0, None
        for frame, luck in enumerate(self.np_random.random(FRAMES_PER_STEP).tolist(), start=1):
            if luck >= self.task.sticky:
                self._held = self._masks[action]
            if frame == FRAMES_PER_STEP and self._wants_screens:
                self._earlier = self._screen()
            reward, over = self.console.press(self._held)
            total += reward
            if over:
                break
        self._frames += frame
        capped = self._frames >= self.task.frame_cap
        return self._observe(), total, over, capped, self.console.variables

    def render(self) -> Any:
        self._wants_screens = True
        screen = self._screen()
        return screen.copy() if self._earlier is None else np.maximum(screen, self._earlier)

    def close(self) -> None:
        self.console.close()

    def _screen(self) -> np.ndarray:
        screen = self.console.screen()
        if screen.shape == self._shape:
            return screen
        return cv2.resize(screen, self._shape[1::-1])  # some games change resolution as they go

    def _observe(self) -> np.ndarray:
        if self._watched is None:
            return shrink(self.render(), self.task.size)
        return self.console.ram()[self._watched]
