"""Painting a signed map on a game's frame."""

import functools

import cv2
import matplotlib
import numpy as np
from matplotlib.colors import Colormap

LEVELS = 127  # on each side of zero
OPACITY = 0.8


def colour_scale(frame: np.ndarray) -> Colormap:
    """Blue against and red for, perceptually uniform, with zero as dark or as light as the game.

    The scales are Crameri's berlin and Moreland's cool-warm.
    """
    return matplotlib.colormaps["berlin" if np.median(frame) < 128 else "coolwarm"]


@functools.cache
def paint_table(scale: str) -> np.ndarray:
    """RGBA bytes for each level from -1 to 1. Weak values let the game show through."""
    values = np.linspace(-1, 1, 2 * LEVELS + 1)
    table = matplotlib.colormaps[scale]((values + 1) / 2)
    table[:, 3] = OPACITY * np.minimum(1, 2.5 * np.abs(values))
    return np.rint(255 * table).astype(np.uint8)


def levels(values: np.ndarray) -> np.ndarray:
    return np.rint(LEVELS * (1 + values.clip(-1, 1))).astype(np.uint8)


def overlay(frame: np.ndarray, values: np.ndarray, scale: Colormap) -> np.ndarray:
    """`values`, from -1 to 1, are stretched over the frame with the edges of the two aligned."""
    stretched = cv2.resize(values, frame.shape[1::-1], interpolation=cv2.INTER_LINEAR)
    paint = paint_table(scale.name).take(levels(stretched), axis=0)
    opacity = paint[..., 3] * np.float32(1 / 255)
    return cv2.blendLinear(cv2.cvtColor(paint, cv2.COLOR_RGBA2RGB), frame, opacity, 1 - opacity)


def enlarged(frame: np.ndarray, longest_side: int) -> np.ndarray:
    """By a whole factor, so that the game's pixels stay square and sharp."""
    factor = max(1, longest_side // max(frame.shape[:2]))
    return cv2.resize(frame, None, fx=factor, fy=factor, interpolation=cv2.INTER_NEAREST)
