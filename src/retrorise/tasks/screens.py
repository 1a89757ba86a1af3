"""Turning a game's picture into the frame that an agent sees."""

import cv2
import numpy as np


def shrink(picture: np.ndarray, size: tuple[int, int], grey: bool = True) -> np.ndarray:
    """A picture, `(H, W)` or `(H, W, channels)`, as a channel-first frame, `(channels, *size)`.

    Area averaging keeps a trace of a shot that is one pixel wide.
    """
    if grey and picture.shape[2:] == (3,):
        picture = cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)
    small = cv2.resize(picture, size[::-1], interpolation=cv2.INTER_AREA)
    return small[None] if small.ndim == 2 else small.transpose(2, 0, 1)
