"""What every library's way of playing shares: how frames become observations."""

from collections import deque
from contextlib import closing
from typing import Annotated, Any, Literal

import cv2
import gymnasium as gym
import numpy as np
from pydantic import Field

from retrorise.tasks.layout import Layout
from retrorise.tasks.task import Task

Side = Annotated[int, Field(gt=0, le=4096)]


class ForeignTask(Task):
    """The fields are the conventions that a user can override. They are never saved."""

    game: Task
    size: tuple[Side, Side] | None = None  # rows and columns
    grey: bool = False
    shrink_first: bool = False  # before greying; the order changes the rounding
    stack: int = Field(1, gt=0, le=256)
    padding: Literal["zeros", "repeat"] = "zeros"  # of a stack, before it has filled
    channels_first: bool = False

    def open(self) -> gym.Env:
        """The game, a frame at a time. The environment's `layout` describes a frame."""
        raise NotImplementedError

    def make_env(self) -> "Arranged":
        return Arranged(self.open(), self)

    def layout(self) -> Layout:
        with closing(self.make_env()) as env:
            return env.layout

    def rules(self) -> list[str]:
        """The conventions, as phrases that can be listed."""
        return phrases(
            self.size and "{}×{} pixels".format(*self.size),
            self.grey and "grey",
            self.stack > 1 and f"the last {self.stack} frames together",
        )


def likely_channel_axis(shape: tuple[int, ...]) -> int:
    """A picture has fewer channels than rows."""
    return -1 if len(shape) == 3 and shape[2] < shape[0] else 0


def phrases(*candidates: object) -> list[str]:
    return [phrase for phrase in candidates if isinstance(phrase, str)]


class Arranged(gym.Wrapper):
    """Scales, greys and stacks frames. `info["restack"]` starts the stack afresh."""

    def __init__(self, env: gym.Env, task: ForeignTask) -> None:
        super().__init__(env)
        self._task = task
        self._frames: deque[np.ndarray] = deque(maxlen=task.stack)
        given: Layout = env.layout  # type: ignore[attr-defined]
        self._is_picture = len(given.frame_shape) == 3 and given.channel_axis == -1
        self._dtype = np.dtype(given.dtype)
        turned = self._is_picture and task.channels_first
        self._axis = 0 if turned else given.channel_axis
        shape = self._observe(np.zeros(given.frame_shape, given.dtype), restack=True).shape
        space: Any = env.observation_space
        self.observation_space = gym.spaces.Box(
            space.low.min(), space.high.max(), shape, space.dtype
        )
        ages = range(task.stack - 1, -1, -1)
        self.layout = given.model_copy(
            update={
                "frame_shape": shape,
                "channel_axis": self._axis,
                "feature_names": tuple(
                    f"{name} (t−{age})" if age else name
                    for age in ages
                    for name in given.feature_names
                ),
                "low": given.low * task.stack,
                "high": given.high * task.stack,
            }
        )

    def reset(self, **options: Any) -> tuple[np.ndarray, dict[str, Any]]:
        frame, info = self.env.reset(**options)
        return self._observe(frame, restack=True), info

    def step(self, action: int) -> tuple[np.ndarray, Any, bool, bool, dict[str, Any]]:
        frame, reward, terminated, truncated, info = self.env.step(action)
        return self._observe(frame, "restack" in info), reward, terminated, truncated, info

    def _observe(self, frame: np.ndarray, restack: bool) -> np.ndarray:
        frame = np.array(frame, self._dtype)
        if self._is_picture:
            frame = self._reshaped(frame)
        if self._task.stack == 1:
            return frame
        if restack:
            filler = frame if self._task.padding == "repeat" else np.zeros_like(frame)
            self._frames.extend([filler] * self._task.stack)
        self._frames.append(frame)
        return np.concatenate(np.atleast_1d(*self._frames), self._axis)

    def _reshaped(self, picture: np.ndarray) -> np.ndarray:
        task = self._task
        greys = task.grey and picture.shape[2] == 3
        if greys and not task.shrink_first:
            picture = cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)
        if task.size:
            picture = cv2.resize(picture, task.size[::-1], interpolation=cv2.INTER_AREA)
        if greys and task.shrink_first:
            picture = cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)
        picture = np.atleast_3d(picture)
        return picture.transpose(2, 0, 1) if task.channels_first else picture
