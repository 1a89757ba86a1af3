"""Actions, each written as the buttons that it holds: "NOOP", "LEFT", "RIGHT+A"."""

from collections.abc import Sequence

import numpy as np

from retrorise.errors import unknown
from retrorise.tasks.retro.integration import stable_retro

DIRECTIONS = ("LEFT", "RIGHT", "UP", "DOWN")

# The buttons that most games play with, where those are not A and B. The first is also called FIRE.
MAIN_BUTTONS = {
    "Atari2600": ("BUTTON",),
    "N64": ("A", "B", "Z"),
    "PCEngine": ("II", "I"),
    "Snes": ("B", "A", "Y", "X"),
    **dict.fromkeys(("Genesis", "32x", "SCD", "Saturn", "FBNeo"), ("B", "A", "C")),
}


def main_buttons(system: str) -> tuple[str, ...]:
    return MAIN_BUTTONS.get(system, ("A", "B"))


def default_actions(system: str, allowed: Sequence[Sequence[Sequence[str]]]) -> tuple[str, ...]:
    """Nothing, each direction, and each button alone and with left or right.

    Every combination would be 126 actions on the Genesis, too many to explore. `allowed` is the
    scenario's own list of combinations, if it has one.
    """
    buttons = main_buttons(system)
    if allowed:
        named = (button for group in allowed for combination in group for button in combination)
        buttons = tuple(dict.fromkeys(button for button in named if button not in DIRECTIONS))
    held = (f"{way}{button}" for button in buttons for way in ("", "LEFT+", "RIGHT+"))
    return ("NOOP", *DIRECTIONS, *held)


def button_masks(system: str, actions: Sequence[str]) -> list[np.ndarray]:
    """For each action, what `Console.press` takes."""
    pad = stable_retro().get_system_info(system)["buttons"]
    places = {button: place for place, button in enumerate(pad) if button}
    places["FIRE"] = places[main_buttons(system)[0]]
    masks = [np.zeros(len(pad), np.uint8) for _ in actions]
    for mask, action in zip(masks, actions, strict=True):
        for button in action.split("+") if action != "NOOP" else ():
            if button not in places:
                raise unknown(f"{system} button", button, places)
            mask[places[button]] = 1
    return masks
