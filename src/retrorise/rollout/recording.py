"""Arrays that grow a step at a time, without a second copy."""

import math

import cv2
import numpy as np

FULL_SIZE_BYTES = 1e9
LONG_GAME_SIDE = 320  # a console's own screen fits, and so is never shrunk


class Recording:
    def __init__(self) -> None:
        self._bytes = bytearray()

    @property
    def nbytes(self) -> int:
        return len(self._bytes)

    def add(self, step: np.ndarray) -> None:
        self._bytes += step.tobytes()
        self._last = step

    def steps(self) -> np.ndarray:
        return np.frombuffer(self._bytes, self._last.dtype).reshape(-1, *self._last.shape)


class Pictures(Recording):
    """Large pictures are all shrunk once the game proves long: Gymnasium's take 720 kB a step."""

    _long = False

    def add(self, step: np.ndarray) -> None:
        if not self._long and self.nbytes > FULL_SIZE_BYTES and shrunk(step) is not step:
            earlier, self._bytes, self._long = self.steps(), bytearray(), True
            for picture in earlier:
                self.add(picture)
        super().add(shrunk(step) if self._long else step)


def shrunk(picture: np.ndarray) -> np.ndarray:
    """The picture as a long game keeps it."""
    if (factor := math.ceil(max(picture.shape[:2]) / LONG_GAME_SIDE)) == 1:
        return picture
    size = [math.ceil(side / factor) for side in picture.shape[1::-1]]
    return cv2.resize(picture, size, interpolation=cv2.INTER_AREA)
