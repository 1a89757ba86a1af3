"""Trying a description out: one screenshot, and what is read in each of its regions."""

from dataclasses import dataclass

import numpy as np

from retrorise.paths import PathLike
from retrorise.tasks.desktop.description import Region
from retrorise.tasks.desktop.ocr import read_number, read_text
from retrorise.tasks.desktop.task import from_file


@dataclass(frozen=True, eq=False)
class Check:
    screenshot: np.ndarray  # the game's whole window
    frame: np.ndarray | None  # what the agent would see, if its region fits
    regions: dict[str, Region]
    findings: dict[str, str]  # for each region

    def __str__(self) -> str:
        height, width, _ = self.screenshot.shape
        lines = (f"{name} {list(self.regions[name])}: {it}" for name, it in self.findings.items())
        return "\n".join([f"The game's window is {width}×{height}.", *lines])


def check(path: PathLike) -> Check:
    """Launch the game if its description says how, and look. No action's keys are pressed."""
    with from_file(path).make_env() as env:
        env.open()
        screenshot = env.desk.screenshot()
    game = env.game
    regions = game.regions()
    findings = dict.fromkeys(regions, "does not fit in the window")
    frame = None
    if game.screen.region.fits(screenshot):
        frame = game.screen.frame(screenshot)
        findings["screen"] = f"seen at {game.screen.width}×{game.screen.height}"
    if game.score.region.fits(screenshot):
        picture = game.score.picture(screenshot)
        number = read_number(picture)
        verdict = "no sure number: fit it to the digits" if number is None else f"score {number}"
        findings["score"] = f"{_reading(picture)}, {verdict}"
    for name, prompt in game.prompts.items():
        if prompt.region.fits(screenshot):
            picture = prompt.picture(screenshot)
            verdict = "is" if prompt.is_in(read_text(picture).text) else "is not"
            findings[f"prompts.{name}"] = f"{_reading(picture)}, so {prompt.text!r} {verdict} shown"
    return Check(screenshot, frame, regions, findings)


def _reading(picture: np.ndarray) -> str:
    text, confidence = read_text(picture)
    return f"reads {text!r} ({confidence:.0%} sure)" if text else "reads nothing"
