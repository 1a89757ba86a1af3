"""Any Gymnasium environment with discrete actions: a registered id, or the user's own."""

import math
import os
import sys
import warnings
from collections.abc import Callable
from contextlib import closing
from typing import Any, ClassVar, Literal

import gymnasium as gym
import numpy as np
from gymnasium import spaces
from pydantic import Field, PositiveInt

from retrorise.errors import RetroriseError
from retrorise.tasks.layout import Kind, Layout
from retrorise.tasks.screens import shrink
from retrorise.tasks.task import Task

# pygame, which draws Gymnasium's games, warns about its own imports. No user can act on that.
warnings.filterwarnings("ignore", "pkg_resources is deprecated", module="pygame")
if sys.platform == "linux" and not {"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys():
    for driver in ("SDL_VIDEODRIVER", "SDL_AUDIODRIVER"):
        os.environ.setdefault(driver, "dummy")  # or it prints errors as it looks for devices

SMALLEST_SCREEN = 16  # an array with a shorter side is a board, and is read as a flat state
LARGEST_TABLE = 1_000_000

ACTION_NAMES = {
    "Acrobot": ("TORQUE -", "NOOP", "TORQUE +"),
    "Blackjack": ("STICK", "HIT"),
    "CartPole": ("LEFT", "RIGHT"),
    "CliffWalking": ("UP", "RIGHT", "DOWN", "LEFT"),
    "FrozenLake": ("LEFT", "DOWN", "RIGHT", "UP"),
    "FrozenLake8x8": ("LEFT", "DOWN", "RIGHT", "UP"),
    "LunarLander": ("NOOP", "LEFT ENGINE", "MAIN ENGINE", "RIGHT ENGINE"),
    "MountainCar": ("LEFT", "NOOP", "RIGHT"),
    "Taxi": ("SOUTH", "NORTH", "EAST", "WEST", "PICK UP", "DROP OFF"),
}
FEATURE_NAMES = {
    "CartPole": ("cart position", "cart velocity", "pole angle", "pole angular velocity"),
    "MountainCar": ("position", "velocity"),
}


class GymTask(Task):
    kind: Literal["gym"] = "gym"
    # Gymnasium imports whatever stands before a colon, so an id never holds one.
    env_id: str | None = Field(None, pattern="^[^:]+$")
    options: dict[str, bool | int | float] = Field(default_factory=dict)
    factory: Callable[[], gym.Env] | None = Field(None, exclude=True)
    observe: Literal["native", "screen"] = "native"
    longest_side: PositiveInt = 84  # larger screens are scaled down to this
    stack: PositiveInt = 4  # of screens
    step_cap: PositiveInt = 27_000  # ends games that have no time limit of their own

    steps_per_second: ClassVar[float] = 10

    def layout(self) -> Layout:
        with closing(self.make_env()) as env:
            return env.layout

    def make_env(self) -> "FrameEnv":
        env = self.raw_env()
        if not isinstance(env.action_space, spaces.Discrete):
            raise RetroriseError(
                f"{self.name} has the action space {env.action_space}. Q-learning needs a Discrete "
                "one: wrap continuous or compound actions in a short list of choices."
            )
        if env.render_mode is None and "rgb_array" in env.metadata.get("render_modes", ()):
            env.unwrapped.render_mode = "rgb_array"
        if self.observe == "screen":
            if env.render_mode != "rgb_array":
                raise RetroriseError(f"{self.name} draws no screen to observe.")
            env = gym.wrappers.AddRenderObservation(env)
        return FrameEnv(gym.wrappers.TimeLimit(env, self.step_cap), self)

    def raw_env(self) -> gym.Env:
        if self.factory is not None:
            env: object = self.factory()
            if not isinstance(env, gym.Env):
                raise RetroriseError(f"{self.name} gave {env!r}, not a Gymnasium environment.")
            return env
        if self.env_id is None:
            raise RetroriseError(
                f"This agent learned your own environment, {self.name}, and a file holds no code. "
                "To play it, pass the function that makes it: rr.load(path, task=make_env)."
            )
        try:
            options: dict[str, Any] = self.options
            return gym.make(self.env_id, disable_env_checker=True, **options)
        except (gym.error.Error, TypeError) as error:
            raise RetroriseError(f"Gymnasium cannot make {self.env_id}: {error}") from error


class FrameEnv(gym.Wrapper):
    """Gives an environment's observations as a table's index, a screen or a flat state."""

    def __init__(self, env: gym.Env, task: GymTask) -> None:
        super().__init__(env)
        self._space = env.observation_space
        self._first_action = int(env.action_space.start)  # type: ignore[attr-defined]
        self._raw: Any = None
        self.kind, self.observation_space, self._to_frame = _reading(self._space, task)
        self.stack = task.stack if self.kind == "screen" else 1

    @property
    def layout(self) -> Layout:
        game = self.unwrapped.spec.name if self.unwrapped.spec else ""
        space: Any = self.observation_space
        actions = range(int(self.action_space.n))  # type: ignore[attr-defined]
        names = getattr(self.unwrapped, "get_action_meanings", lambda: ACTION_NAMES.get(game, ()))()
        features = FEATURE_NAMES.get(game, ())
        bounded = self.kind != "screen"
        return Layout(
            kind=self.kind,
            frame_shape=space.shape,
            dtype=space.dtype.name,
            stack=self.stack,
            action_names=names if len(names) == len(actions) else [f"action {a}" for a in actions],
            feature_names=features if space.shape == (len(features),) else (),
            low=space.low.ravel().tolist() if bounded else (),
            high=space.high.ravel().tolist() if bounded else (),
        )

    def reset(self, **options: Any) -> tuple[np.ndarray, dict[str, Any]]:
        self._raw, info = self.env.reset(**options)
        return self._to_frame(self._raw), info

    def step(self, action: int) -> tuple[np.ndarray, Any, bool, bool, dict[str, Any]]:
        self._raw, *outcome = self.env.step(action + self._first_action)
        return self._to_frame(self._raw), *outcome  # type: ignore[return-value]

    def render(self) -> Any:
        if self.kind != "screen":
            return self.env.render() if self.render_mode == "rgb_array" else None
        # The environment's own drawing may show another view than the one that the agent sees.
        picture = _picture(self._raw, self._space)  # type: ignore[arg-type]
        return picture if picture.shape[2] == 3 else picture[..., -1:].repeat(3, axis=2)


def _reading(space: gym.Space, task: GymTask) -> tuple[Kind, spaces.Box, Callable[[Any], Any]]:
    """The kind of observation, the space of its frames, and how to make a frame of one."""
    if isinstance(space, spaces.Discrete):
        first = int(space.start)
        return "discrete", spaces.Box(0, int(space.n) - 1, (), np.int64), lambda at: at - first
    if isinstance(space, spaces.Tuple) and all(isinstance(s, spaces.Discrete) for s in space):
        sizes, firsts = np.array([(part.n, part.start) for part in space]).T
        if (states := math.prod(sizes.tolist())) <= LARGEST_TABLE:
            table = spaces.Box(0, states - 1, (), np.int64)
            return "discrete", table, lambda parts: np.ravel_multi_index(parts - firsts, sizes)
    if isinstance(space, spaces.Box) and len(space.shape) in (2, 3) and space.is_bounded():
        box = space
        *sides, channels = _picture(box.low, box).shape
        if min(sides) >= SMALLEST_SCREEN:
            scale = min(1, task.longest_side / max(sides))
            size = max(1, round(sides[0] * scale)), max(1, round(sides[1] * scale))
            screen = spaces.Box(0, 255, (channels, *size), np.uint8)
            return "screen", screen, lambda raw: shrink(_picture(raw, box), size, grey=False)
    if not space.is_np_flattenable:
        raise RetroriseError(f"{task.name} has observations of no fixed size: {space}.")
    flat: Any = spaces.flatten_space(space)
    state = spaces.Box(flat.low.astype(np.float32), flat.high.astype(np.float32))
    if isinstance(space, spaces.Box):
        return "state", state, np.ravel
    return "state", state, lambda raw: spaces.flatten(space, raw)


def _picture(raw: np.ndarray, space: spaces.Box) -> np.ndarray:
    """An image observation as `(H, W, channels)`, with its space's range spread over 0 to 255."""
    low, high = float(space.low.flat[0]), float(space.high.flat[0])
    if (raw.dtype, low, high) != (np.uint8, 0, 255):
        span = np.maximum(space.high.astype(np.float32) - space.low, 1e-9)
        raw = np.rint(255 * ((raw.astype(np.float32) - space.low) / span).clip(0, 1))
    channel_first = raw.ndim == 3 and raw.shape[0] < raw.shape[2]
    return np.atleast_3d(raw.transpose(1, 2, 0) if channel_first else raw).astype(np.uint8, "C")
