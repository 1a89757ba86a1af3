"""CartPole-v1 as one NumPy batch, seen as its state or as pixels."""

import functools
import math
from collections.abc import Sequence
from typing import Any, ClassVar, Literal

import gymnasium as gym
import numpy as np
from pydantic import PositiveInt

from retrorise.tasks import cartpole_drawing as drawing
from retrorise.tasks.games import RESET, Games, Step
from retrorise.tasks.gym import ACTION_NAMES, FEATURE_NAMES
from retrorise.tasks.layout import Layout
from retrorise.tasks.task import Task

# The system of Barto, Sutton and Anderson (1983), with Gymnasium's constants.
GRAVITY, PUSH, TICK = 9.8, 10.0, 0.02
POLE_MASS, TOTAL_MASS, HALF_POLE = 0.1, 1.1, 0.5
TRACK_END, FALLEN, TIME_LIMIT = 2.4, math.radians(12), 500


class CartPoleTask(Task):
    kind: Literal["cartpole"] = "cartpole"
    observe: Literal["state", "screen"] = "state"
    view: Literal["track", "cart"] = "track"  # all the track in grey, or a colour crop on the cart
    stack: PositiveInt = 4  # of screens

    steps_per_second: ClassVar[float] = 1 / TICK

    def layout(self) -> Layout:
        if self.observe == "screen":
            return Layout(
                kind="screen",
                frame_shape=(1, *drawing.STRIP) if self.view == "track" else (3, *drawing.CROP),
                dtype="uint8",
                stack=self.stack,
                action_names=ACTION_NAMES["CartPole"],
            )
        high = (2 * TRACK_END, math.inf, 2 * FALLEN, math.inf)
        return Layout(
            kind="state",
            frame_shape=(4,),
            dtype="float32",
            action_names=ACTION_NAMES["CartPole"],
            feature_names=FEATURE_NAMES["CartPole"],
            low=tuple(-bound for bound in high),
            high=high,
        )

    def games(self, seeds: Sequence[int]) -> Games:
        return CartPoleGames(self, seeds)


def advance(states: np.ndarray, push_right: np.ndarray) -> np.ndarray:
    """One Euler step of `(4, n)` states."""
    _, speed, angle, spin = states
    sin, cos = np.sin(angle), np.cos(angle)
    drive = (np.where(push_right, PUSH, -PUSH) + POLE_MASS * HALF_POLE * spin**2 * sin) / TOTAL_MASS
    turn = (GRAVITY * sin - cos * drive) / (HALF_POLE * (4 / 3 - POLE_MASS * cos**2 / TOTAL_MASS))
    acceleration = drive - POLE_MASS * HALF_POLE * turn * cos / TOTAL_MASS
    return states + TICK * np.array([speed, acceleration, spin, turn])


class CartPoleGames(Games):
    def __init__(self, task: CartPoleTask, seeds: Sequence[int]) -> None:
        self._task = task
        self._generators = [np.random.default_rng(seed) for seed in seeds]
        self._states = np.zeros((4, len(seeds)))
        self._ages = np.zeros(len(seeds), int)

    def step(self, actions: np.ndarray) -> Step:
        acted = actions >= 0
        np.copyto(self._states, advance(self._states, actions == 1), where=acted)
        self._ages += acted
        for i in np.flatnonzero(actions == RESET):
            self._states[:, i] = self._generators[i].uniform(-0.05, 0.05, 4)
            self._ages[i] = 0
        failed = (np.abs(self._states[0]) > TRACK_END) | (np.abs(self._states[2]) > FALLEN)
        return Step(
            frames=self._frames(),
            rewards=acted.astype(float),
            terminated=acted & failed,
            truncated=acted & (self._ages >= TIME_LIMIT),
            life_lost=np.zeros_like(acted),
        )

    def picture(self) -> np.ndarray:
        return self._picture_of(self._states[:, 0])

    def _frames(self) -> np.ndarray:
        if self._task.observe == "state":
            return self._states.T.astype(np.float32, order="C")
        if self._task.view == "track":
            return drawing.draw_strips(self._states[0], self._states[2])
        crops = [drawing.scale_crop(self._picture_of(state)) for state in self._states.T]
        return np.stack(crops).transpose(0, 3, 1, 2)

    def _picture_of(self, state: np.ndarray) -> np.ndarray:
        self._painter.state = state
        picture = self._painter.render()
        if self._task.observe == "state":
            return picture
        if self._task.view == "track":
            return picture[drawing.ROWS]
        return drawing.around_cart(picture, state[0])

    @functools.cached_property
    def _painter(self) -> Any:
        return gym.make("CartPole-v1", render_mode="rgb_array").unwrapped
