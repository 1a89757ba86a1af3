"""Where Atari Space Invaders' objects are, read from its RAM, and how much saliency each gets."""

import cv2
import numpy as np

from retrorise.rollout.seeds import Purpose, game_seeds
from retrorise.tasks.atari import AtariTask

SCREEN = (210, 160)
SHIELDS_SHOWN, SAUCER_AWAY = 0x40, 180
OBJECTS = ("cannon", "shots", "aliens", "shields", "score")


def ram_through_game(task: AtariTask, seed: int, actions: np.ndarray) -> np.ndarray:
    """The RAM at each step of the game that `play` recorded with this seed and these actions."""
    env = task.model_copy(update={"observe": "ram"}).make_env()
    first, _ = env.reset(seed=game_seeds(Purpose.EVALUATION, seed, 1)[0])
    return np.array([first, *(env.step(action)[0] for action in actions[:-1].tolist())])


def object_areas(ram: np.ndarray) -> dict[str, np.ndarray]:
    """A boolean screen for each kind of object. The offsets were fitted to the game's frames."""
    at = ram.astype(int)
    areas = {name: np.zeros(SCREEN, bool) for name in OBJECTS}

    def mark(name: str, top: int, left: int, height: int, width: int) -> None:
        areas[name][max(top, 0) : top + height, max(left, 0) : left + width] = True

    mark("cannon", 185, at[28] - 1, 10, 8)
    if at[30] == SAUCER_AWAY:  # the saucer takes the score's place
        mark("score", 10, 4, 10, 60)
    for row, column in np.ndindex(6, 6):
        if at[18 + row] >> column & 1:
            mark("aliens", 31 + 2 * at[16] + 18 * (5 - row), at[26] - 1 + 16 * column, 10, 9)
    for shield in range(3):
        if at[24] & SHIELDS_SHOWN and at[43 + 9 * shield : 52 + 9 * shield].any():
            mark("shields", 157, 42 + 32 * shield, 18, 8)
    for y, x in ((81, 83), (82, 84), (85, 87)):
        if 2 * at[y] < 190:  # a shot that is not in flight is parked below the screen
            mark("shots", 2 * at[y] + 1, at[x] - 3, 12, 3)
    return areas


def saliency_per_area(saliency: np.ndarray, ram: np.ndarray) -> dict[str, float]:
    """Each visible object's mean |saliency|, as a multiple of the whole screen's."""
    size = cv2.resize(np.abs(saliency), SCREEN[::-1], interpolation=cv2.INTER_LINEAR)
    return {
        name: float(size[area].mean() / size.mean())
        for name, area in object_areas(ram).items()
        if area.any() and size.any()
    }
