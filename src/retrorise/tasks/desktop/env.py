"""A described game as a Gymnasium environment."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gymnasium as gym
import numpy as np

from retrorise.errors import RetroriseError
from retrorise.tasks.desktop.description import Description, Press, Prompt
from retrorise.tasks.desktop.desk import Desk
from retrorise.tasks.desktop.ocr import read_text
from retrorise.tasks.desktop.scoring import Scorekeeper

REREAD_AFTER = (0.02, 0.05, 0.1)  # seconds: time for a flash or a passing sprite to clear
MOST_ANSWERS = 10


class DesktopEnv(gym.Env):
    """`info["score"]` is the score on the screen, or None when it could not be read.

    Nothing is started or pressed before the first reset.
    """

    metadata = {"render_modes": ["rgb_array"]}  # noqa: RUF012 (Gymnasium's own declaration)
    render_mode = "rgb_array"

    def __init__(self, game: Description, folder: Path) -> None:
        self.game = game
        self.action_space = gym.spaces.Discrete(len(game.actions))
        shape = (1 if game.screen.grey else 3, game.screen.height, game.screen.width)
        self.observation_space = gym.spaces.Box(0, 255, shape, np.uint8)
        self.screenshot = np.zeros((0, 0, 3), np.uint8)  # the whole window, when last looked at
        self._folder = folder
        self._actions = list(game.actions.values())
        self._scorekeeper = Scorekeeper(game.score, game.reward)
        self._desk: Desk | None = None
        self._last_prompt: Prompt | None = None  # the one that ended the episode
        self._paused = False
        self._steps = 0

    @property
    def desk(self) -> Desk:
        if self._desk is None:
            raise gym.error.ResetNeeded("Call reset() first.")
        return self._desk

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        super().reset(seed=seed)
        takes_seed = self.game.launch and "{seed}" in " ".join(self.game.launch.command)
        fresh = (
            self._desk is None or self.game.episode.relaunch or (takes_seed and seed is not None)
        )
        if fresh:
            self.open()
        if not (fresh and self.game.launch):
            self._set_paused(False)
            answer = self._last_prompt.answer if self._last_prompt else ()
            self._perform(*answer or self.game.episode.restart)
        self._answer_prompts(ending_too=True)
        self._scorekeeper.start_episode(self._looks())
        self._last_prompt, self._steps = None, 0
        self._set_paused(True)
        return self._observe(), {"score": self._scorekeeper.score}

    def step(self, action: int) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        chosen = self._actions[action]
        self._set_paused(False)
        self._perform(chosen)
        self._last_prompt = self._answer_prompts(ending_too=False)
        reward = self._scorekeeper.reward(chosen, self._looks())
        self._steps += 1
        terminated = chosen.ends_episode or self._last_prompt is not None
        truncated = not terminated and self._steps >= self.game.episode.max_steps
        self._set_paused(not terminated)
        return self._observe(), reward, terminated, truncated, {"score": self._scorekeeper.score}

    def render(self) -> Any:
        return self.game.screen.region.crop(self.screenshot).copy()

    def open(self) -> None:
        """Take a desk, and launch the game afresh if its description says how."""
        self._desk = self._desk or Desk(self.game, self._folder)
        self._paused = False
        if launch := self.game.launch:
            seed = str(self.np_random.integers(2**31))
            command = [word.replace("{seed}", seed) for word in launch.command]
            self._desk.launch([word.replace("{python}", sys.executable) for word in command])
            self._perform(*launch.start)

    def close(self) -> None:
        if self._desk:
            self._desk.close()
            self._desk = None

    def _perform(self, *presses: Press) -> None:
        for press in presses:
            self._press(press)

    def _press(self, press: Press) -> None:
        if press.until == "change":
            before = self.desk.screenshot()
        self.desk.press(press.keys, press.hold)
        if press.until == "change":
            self.desk.wait(press.wait, lambda: not np.array_equal(self.desk.screenshot(), before))
        elif press.until == "prompt":
            self.desk.wait(press.wait, self._prompt_shown)
        else:
            self.desk.wait(press.wait)

    def _set_paused(self, paused: bool) -> None:
        if self.game.pause and paused != self._paused:
            self._press(self.game.pause)
            self._paused = paused

    def _look(self) -> np.ndarray:
        self.screenshot = self.desk.screenshot()
        for name, region in self.game.regions().items():
            if not region.fits(self.screenshot):
                height, width, _ = self.screenshot.shape
                raise RetroriseError(
                    f"{name}.region {list(region)} does not fit in the game's {width}×{height} "
                    "window. A region is [left, top, width, height]."
                )
        return self.screenshot

    def _looks(self) -> Iterator[np.ndarray]:
        yield self.screenshot
        for seconds in REREAD_AFTER:
            self.desk.wait(seconds)
            yield self._look()

    def _prompt_shown(self) -> Prompt | None:
        screenshot = self._look()
        for prompt in self.game.prompts.values():
            if prompt.is_in(read_text(prompt.picture(screenshot)).text):
                return prompt
        return None

    def _answer_prompts(self, ending_too: bool) -> Prompt | None:
        """Answer until the screen is clear, or return the prompt that ends the episode."""
        for _ in range(MOST_ANSWERS):
            prompt = self._prompt_shown()
            if prompt is None or (prompt.ends_episode and not ending_too):
                return prompt
            self._perform(*prompt.answer or self.game.episode.restart or [Press()])
        assert prompt
        raise RetroriseError(
            f"The prompt {prompt.text!r} is still there after {MOST_ANSWERS} answers. "
            "Check its answer and the [episode] table, or give them a longer wait."
        )

    def _observe(self) -> np.ndarray:
        return self.game.screen.frame(self.screenshot)
