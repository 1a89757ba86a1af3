"""Painting a signed map on a game's frame."""

from typing import NamedTuple

import cv2
import matplotlib
import numpy as np
from matplotlib.colors import Colormap, ListedColormap

LEVELS = 127  # on each side of zero
LIGHT_GAME = 170  # of 255
GAME_STRENGTH = 0.7  # the game is faded, so that the map's colours stand out from its own


class Paint(NamedTuple):
    """Blue against and red for, on a perceptually uniform scale whose zero suits the game.

    A dark game is lit with Crameri's berlin, and a light one is inked with Moreland's cool-warm.
    Either way the background shows the scale's own colour, and sprites show through.
    """

    scale: Colormap
    dark: bool

    @classmethod
    def for_frame(cls, frame: np.ndarray) -> "Paint":
        if np.median(frame) >= LIGHT_GAME:
            return cls(matplotlib.colormaps["coolwarm"], dark=False)
        values = np.linspace(-1, 1, 2 * LEVELS + 1)
        colours = matplotlib.colormaps["berlin"]((values + 1) / 2)[:, :3]
        # Its middle is a faint red, which would make an empty screen seem to speak for the action.
        colours -= colours[LEVELS] * (1 - np.abs(values[:, None]))
        return cls(ListedColormap(colours.clip(0, 1)), dark=True)

    @property
    def table(self) -> np.ndarray:
        """RGB bytes for each level from -1 to 1."""
        return self.scale(np.linspace(0, 1, 2 * LEVELS + 1), bytes=True)[:, :3].copy()

    def over(self, frame: np.ndarray, values: np.ndarray) -> np.ndarray:
        """`values`, from -1 to 1, are stretched over the frame, edge to edge."""
        stretched = cv2.resize(values, frame.shape[1::-1], interpolation=cv2.INTER_LINEAR)
        colours = self.table.take(levels(stretched), axis=0)
        if self.dark:
            return colours + cv2.multiply(frame, ~colours, scale=GAME_STRENGTH / 255)
        return colours - cv2.multiply(~frame, colours, scale=GAME_STRENGTH / 255)


def levels(values: np.ndarray) -> np.ndarray:
    return np.rint(LEVELS * (1 + values.clip(-1, 1))).astype(np.uint8)


def enlarged(frame: np.ndarray, longest_side: int) -> np.ndarray:
    """By a whole factor, so that the game's pixels stay square and sharp."""
    factor = max(1, longest_side // max(frame.shape[:2]))
    return cv2.resize(frame, None, fx=factor, fy=factor, interpolation=cv2.INTER_NEAREST)
