"""Seeds for games. Each purpose has its own stream, so evaluation never replays training."""

from enum import IntEnum
from numbers import Integral

import numpy as np

from retrorise.errors import RetroriseError


class Purpose(IntEnum):
    TRAINING = 0
    VALIDATION = 1
    EVALUATION = 2
    REFERENCE = 3  # the real states that explanations borrow values from


def whole_number(name: str, value: object, least: int = 0, most: int = 2**63 - 1) -> int:
    if isinstance(value, float) and value.is_integer():  # people write 1e6
        value = int(value)
    if not isinstance(value, Integral) or not least <= int(value) <= most:
        upper = f" to {most:,}" if most < 2**63 - 1 else " up"
        raise RetroriseError(f"{name} must be a whole number from {least}{upper}, not {value!r}.")
    return int(value)


def game_seeds(purpose: Purpose, seed: int, count: int, leg: int = 0) -> list[int]:
    """A longer list starts with the shorter one. `leg` tells apart the parts of a resumed run."""
    sequence = np.random.SeedSequence(whole_number("seed", seed), spawn_key=(purpose, leg))
    return (sequence.generate_state(count) >> 1).tolist()  # some emulators take only int32
