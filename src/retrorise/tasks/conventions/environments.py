"""Gymnasium environments, observed as they are and not through our own preprocessing."""

from typing import Any, ClassVar

import gymnasium as gym
import numpy as np
from gymnasium import spaces

from retrorise.errors import RetroriseError
from retrorise.tasks import cartpole_drawing
from retrorise.tasks.cartpole import CartPoleTask
from retrorise.tasks.conventions.task import ForeignTask, likely_channel_axis
from retrorise.tasks.gym import FrameEnv, GymTask
from retrorise.tasks.layout import Layout

CARTPOLE = GymTask(name="CartPole-v1", env_id="CartPole-v1")


class ForeignGym(ForeignTask):
    game: GymTask

    steps_per_second: ClassVar[float] = GymTask.steps_per_second

    def open(self) -> gym.Env:
        return Untouched(self.game)

    def rules(self) -> list[str]:
        return super().rules() or ["the environment's observations, unchanged"]


class ForeignCartPole(ForeignGym):
    game: GymTask = CARTPOLE

    steps_per_second: ClassVar[float] = CartPoleTask.steps_per_second


class CartPoleDifferences(ForeignCartPole):
    def open(self) -> gym.Env:
        return CropDifferences(Untouched(self.game))

    def rules(self) -> list[str]:
        crops = "this frame minus the last, each a 40×90 colour crop around the cart from 0 to 1"
        return [crops, *ForeignTask.rules(self)]


class Untouched(FrameEnv):
    """Keeps our checks, names and pictures, but hands on each observation as it came."""

    def __init__(self, game: GymTask) -> None:
        super().__init__(game.make_env().env, game)
        self._layout = super().layout
        space = self.env.observation_space
        if isinstance(space, spaces.Discrete):
            return
        if not space.shape:
            raise RetroriseError(
                f"{game.name} has the observation space {space}. Another library's agent needs "
                "one array: pass a function that makes the environment with your wrappers."
            )
        shape, of_bytes = space.shape, space.dtype == np.uint8
        update: dict[str, Any] = {"frame_shape": shape, "stack": 1}
        update["dtype"] = "uint8" if of_bytes else "float32"
        if len(shape) > 1:
            axis = likely_channel_axis(shape)
            update |= {"kind": "screen", "channel_axis": axis, "low": (), "high": ()}
        elif of_bytes:
            update["kind"] = "ram"
        self._layout = self._layout.model_copy(update=update)
        self._to_frame = np.asarray
        low, high = (0, 255) if of_bytes else (-np.inf, np.inf)
        self.observation_space = spaces.Box(low, high, shape, update["dtype"])

    @property
    def layout(self) -> Layout:
        return self._layout


class CropDifferences(gym.Wrapper):
    def __init__(self, env: Untouched) -> None:
        super().__init__(env)
        shape = (*cartpole_drawing.CROP, 3)
        self.observation_space = spaces.Box(-1, 1, shape)
        self.layout = Layout(
            kind="screen",
            frame_shape=shape,
            dtype="float32",
            action_names=env.layout.action_names,
            channel_axis=-1,
        )

    def reset(self, **options: Any) -> tuple[np.ndarray, dict[str, Any]]:
        _, info = self.env.reset(**options)
        self._look()
        return np.zeros_like(self._crop), info

    def step(self, action: int) -> tuple[np.ndarray, Any, bool, bool, dict[str, Any]]:
        earlier = self._crop
        _, reward, terminated, truncated, info = self.env.step(action)
        self._look()
        return self._crop - earlier, reward, terminated, truncated, info

    def render(self) -> Any:
        return self._window

    def _look(self) -> None:
        cartpole: Any = self.unwrapped
        self._window = cartpole_drawing.around_cart(cartpole.render(), cartpole.state[0])
        self._crop = cartpole_drawing.scale_crop(self._window).astype(np.float32) / 255
