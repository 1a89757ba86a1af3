"""Reading a line of text, or a number, from a picture."""

import functools
import re
from typing import Any, NamedTuple

import cv2
import numpy as np

from retrorise.errors import import_extra

LEAST_CONFIDENCE = 0.5  # low, because a doubt between 0 and O counts against a good reading
LINE_HEIGHT = 48  # what the recogniser was trained on

# Digits, perhaps in groups of three, with a label such as "SCORE" or "pts" set apart from them.
NUMBER = re.compile(r"(?:[^\d-]*[\s:])?(-?\d{1,3}(?:[,.' ]\d{3})+|-?\d+)(?:\s\D*)?", re.ASCII)


class Reading(NamedTuple):
    text: str
    confidence: float

    @property
    def number(self) -> int | None:
        """The number that it holds. A zero often comes out as the letter O."""
        text = re.sub(r"\b[\dOo]+\b", lambda word: word[0].upper().replace("O", "0"), self.text)
        match = NUMBER.fullmatch(text.strip())
        if match is None or self.confidence < LEAST_CONFIDENCE:
            return None
        return int(re.sub(r"[^\d-]", "", match[1]))


def read_text(picture: np.ndarray) -> Reading:
    """The one line of text that fills an RGB picture."""
    return _recognise(picture.tobytes(), picture.shape)


def read_number(picture: np.ndarray) -> int | None:
    """The number in the picture, if it reads the same in a second rendering."""
    number = read_text(picture).number
    if number is None or read_text(second_rendering(picture)).number != number:
        return None
    return number


def second_rendering(picture: np.ndarray) -> np.ndarray:
    """Inverted, wider and with a margin: a misreading seldom survives all three."""
    background = np.median(picture, axis=(0, 1)).tolist()
    margin = max(1, len(picture) // 8)
    framed = cv2.copyMakeBorder(
        picture, margin, margin, margin, margin, cv2.BORDER_CONSTANT, value=background
    )
    return 255 - cv2.resize(framed, None, fx=3.6, fy=3, interpolation=cv2.INTER_CUBIC)


@functools.lru_cache(maxsize=64)  # from one step to the next, most regions do not change
def _recognise(pixels: bytes, shape: tuple[int, ...]) -> Reading:
    picture = np.frombuffer(pixels, np.uint8).reshape(shape)
    if (picture == picture[0, 0]).all():
        return Reading("", 1.0)
    result = _engine().recognize_txt([cv2.cvtColor(picture, cv2.COLOR_RGB2BGR)])
    return Reading(result.txts[0], float(result.scores[0]))


@functools.cache
def _engine() -> Any:
    settings = {
        "Global.log_level": "error",
        "Global.use_det": False,
        "Global.use_cls": False,
        "Rec.rec_img_shape": [3, LINE_HEIGHT, 2 * LINE_HEIGHT],  # pads short lines less
        "EngineConfig.onnxruntime.intra_op_num_threads": 1,  # the other cores are the learner's
    }
    return import_extra("rapidocr", "desktop").RapidOCR(params=settings)
