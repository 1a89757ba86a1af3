"""Atari 2600 games, straight on the Arcade Learning Environment's emulator."""

from typing import Any, ClassVar, Literal

import gymnasium as gym
import numpy as np
from pydantic import Field, PositiveInt

from retrorise.errors import unknown
from retrorise.tasks.layout import Layout, byte_names
from retrorise.tasks.screens import shrink
from retrorise.tasks.task import Task

FRAMES_PER_STEP = 4
RAM_BYTES = 128

# Addresses from AtariARI (Anand et al., 2019) and OCAtari (Delfosse et al., 2023).
KNOWN_BYTES = {
    "space_invaders": {
        16: "aliens' y",
        17: "aliens left",
        **{18 + row: f"aliens alive, row {row + 1}" for row in range(6)},
        26: "aliens' x",
        28: "cannon's x",
        30: "saucer's x",
        **{43 + at: f"shield {at // 9 + 1}, slice {at % 9 + 1}" for at in range(27)},
        73: "lives",
        81: "enemy shot 1's y",
        82: "enemy shot 2's y",
        83: "enemy shot 1's x",
        84: "enemy shot 2's x",
        85: "own shot's y",
        87: "own shot's x",
        104: "score",
    }
}


class AtariTask(Task):
    kind: Literal["atari"] = "atari"
    rom: str
    observe: Literal["screen", "ram"] = "screen"
    size: tuple[PositiveInt, PositiveInt] = (84, 84)
    stack: PositiveInt = 4  # of screens; RAM is seen one step at a time
    sticky: float = Field(0.25, ge=0, le=1)
    frame_cap: PositiveInt = 108_000

    slow: ClassVar[bool] = True
    console: ClassVar[bool] = True

    def layout(self) -> Layout:
        actions = tuple(action.name for action in self.make_env().actions)
        if self.observe == "ram":
            names = byte_names(range(RAM_BYTES), KNOWN_BYTES.get(self.rom, {}))
            return Layout(
                kind="ram",
                frame_shape=(RAM_BYTES,),
                dtype="uint8",
                action_names=actions,
                feature_names=names,
            )
        return Layout(
            kind="screen",
            frame_shape=(1, *self.size),
            dtype="uint8",
            stack=self.stack,
            action_names=actions,
        )

    def make_env(self) -> "AtariEnv":
        return AtariEnv(self)


class AtariEnv(gym.Env):
    """Four frames a step. A screen is the brighter of the last two, because sprites flicker."""

    def __init__(self, task: AtariTask) -> None:
        import ale_py

        if task.rom not in ale_py.roms.get_all_rom_ids():
            raise unknown("Atari game", task.rom, ale_py.roms.get_all_rom_ids())
        ale_py.ALEInterface.setLoggerMode(ale_py.LoggerMode.Error)
        self.task = task
        self.ale = ale_py.ALEInterface()
        # Sticky actions are drawn here: the emulator can be reseeded only by a slow reload.
        self.ale.setFloat("repeat_action_probability", 0.0)
        self.ale.setInt("random_seed", 0)
        self.ale.setInt("max_num_frames_per_episode", task.frame_cap)
        self.ale.loadROM(str(ale_py.roms.get_rom_path(task.rom)))
        self.actions = self.ale.getMinimalActionSet()
        self.action_space = gym.spaces.Discrete(len(self.actions))
        shape = (RAM_BYTES,) if task.observe == "ram" else (1, *task.size)
        self.observation_space = gym.spaces.Box(0, 255, shape, np.uint8)
        self._screens = np.zeros((2, *self.ale.getScreenDims()), np.uint8)
        self._held = 0
        self._earlier_picture: np.ndarray | None = None  # kept only once someone is watching

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        super().reset(seed=seed)
        self.ale.reset_game()
        self._held = 0
        self._remember_screen()
        return self._observe(), {"lives": self.ale.lives()}

    def step(self, action: int) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        reward = 0.0
        for frame, luck in enumerate(self.np_random.random(FRAMES_PER_STEP).tolist(), start=1):
            if luck >= self.task.sticky:
                self._held = action
            if frame == FRAMES_PER_STEP:
                self._remember_screen()
            reward += self.ale.act(self.actions[self._held])
        terminated = self.ale.game_over(with_truncation=False)
        info = {"lives": self.ale.lives()}
        return self._observe(), reward, terminated, self.ale.game_truncated(), info

    def render(self) -> Any:
        picture = self.ale.getScreenRGB()
        if self._earlier_picture is None:
            self._earlier_picture = picture
        return np.maximum(picture, self._earlier_picture)

    def _remember_screen(self) -> None:
        if self.task.observe == "screen":
            self.ale.getScreenGrayscale(self._screens[0])
        if self._earlier_picture is not None:
            self._earlier_picture = self.ale.getScreenRGB()

    def _observe(self) -> np.ndarray:
        if self.task.observe == "ram":
            return self.ale.getRAM()
        self.ale.getScreenGrayscale(self._screens[1])
        return shrink(np.maximum(*self._screens), self.task.size)
