"""From pictures of the score to rewards, believing only what is plausible."""

import tempfile
from collections.abc import Iterable

import numpy as np
from PIL import Image

from retrorise.errors import RetroriseError
from retrorise.tasks.desktop.description import Action, Reward, Score
from retrorise.tasks.desktop.ocr import read_number, read_text


class Scorekeeper:
    """Each method takes successive screenshots, and looks at no more of them than it needs."""

    def __init__(self, rules: Score, reward: Reward) -> None:
        self._rules, self._reward = rules, reward
        self._believed: int | None = None
        self._failures = 0

    @property
    def score(self) -> int | None:
        """The score now, or None if the last attempt to read it failed."""
        return None if self._failures else self._believed

    def start_episode(self, screenshots: Iterable[np.ndarray]) -> None:
        self._believed = None  # some games start again from 0, and others carry on
        self._read(screenshots)

    def reward(self, action: Action, screenshots: Iterable[np.ndarray]) -> float:
        # Points gained during unread steps are still points, and are paid late. But nobody can
        # say which of those steps was a hit or a miss.
        paid_late = self._reward.above is None and not action.miss
        before = self._believed if paid_late else self.score
        self._read(screenshots)
        if before is None or self.score is None:
            return 0.0
        return float(self._reward.of(self.score - before, action))

    def _read(self, screenshots: Iterable[np.ndarray]) -> None:
        for screenshot in screenshots:
            number = read_number(self._rules.picture(screenshot))
            if number is not None and self._plausible(number):
                self._believed, self._failures = number, 0
                return
        self._failures += 1
        if self._failures >= self._rules.most_failures:
            raise self._giving_up(screenshot)

    def _plausible(self, number: int) -> bool:
        if number % self._rules.multiple_of:
            return False
        if self._believed is None:
            return True
        return -self._rules.largest_fall <= number - self._believed <= self._rules.largest_rise

    def _giving_up(self, screenshot: np.ndarray) -> RetroriseError:
        with tempfile.NamedTemporaryFile(prefix="score-", suffix=".png", delete=False) as file:
            Image.fromarray(self._rules.region.crop(screenshot)).save(file, "PNG")
        text = read_text(self._rules.picture(screenshot)).text
        after = "" if self._believed is None else f", after a score of {self._believed}"
        return RetroriseError(
            f"The score was unreadable or implausible {self._failures} times in a row. It last "
            f"read {text!r}{after}. A picture of its region is in {file.name}. "
            "If that reading is right, widen the limits in [score]; if not, try its region with: "
            "retrorise desktop check FILE"
        )
