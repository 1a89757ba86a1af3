"""From a game's frames to an agent's observations."""

import numpy as np

from retrorise.tasks.games import RESET
from retrorise.tasks.layout import Layout


class FrameStack:
    """The last few frames of each game. A new game's first frame stands in for those before it."""

    def __init__(self, layout: Layout, games: int) -> None:
        self._frames = np.zeros((games, layout.stack, *layout.frame_shape), layout.dtype)
        self._shape = (games, *layout.observation_shape)

    def push(self, orders: np.ndarray, frames: np.ndarray) -> np.ndarray:
        """Take the frames that answered these orders, and return the observations."""
        self._frames = np.concatenate([self._frames[:, 1:], frames[:, None]], axis=1)
        fresh = orders == RESET
        self._frames[fresh] = frames[fresh, None]
        return self._frames.reshape(self._shape)
