"""One run in a process of its own. This side does without PyTorch, so a Ray actor stays light."""

import contextlib
import pickle
import threading
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from retrorise.children import start_child
from retrorise.sweeps.pinning import pinned

LOG = "log.txt"
SECONDS_PER_NEWS = 0.5


class Lost(Exception):
    """The process or the machine went away, which says nothing against the run."""


@dataclass(frozen=True)
class Outcome:
    scores: tuple[float, ...] = ()
    steps: int = 0
    seconds: float = 0.0
    error: str | None = None


class News(NamedTuple):
    spent: float = 0.0  # the share of the budget
    outcome: Outcome | None = None
    ended: str | None = None  # how the process went, once it has


class Child:
    """It saves and exits when its input closes, so it cannot outlive its parent."""

    def __init__(self, pickled_trial: bytes, cores: int, folder: Path) -> None:
        folder.mkdir(exist_ok=True)
        with (folder / LOG).open("ab") as log:
            self._process = start_child(__name__, f"main({cores})", threads=cores, stderr=log)
        assert self._process.stdin and self._process.stdout
        self._orders, self._reports = self._process.stdin, self._process.stdout
        with contextlib.suppress(BrokenPipeError):  # `news` reports the death
            pickle.dump((pickled_trial, folder), self._orders)
            self._orders.flush()
        self._latest = News()
        self._listener = threading.Thread(target=self._listen, daemon=True)
        self._listener.start()

    def news(self, stop: bool) -> News:
        """Waits a moment, unless the run ends first."""
        if stop:
            self._hang_up()
        self._listener.join(SECONDS_PER_NEWS)
        return self._latest

    def close(self) -> None:
        self._hang_up()
        self._listener.join()

    def _hang_up(self) -> None:
        with contextlib.suppress(BrokenPipeError):
            self._orders.close()

    def _listen(self) -> None:
        with self._reports, contextlib.suppress(EOFError, pickle.UnpicklingError):
            while True:
                self._latest = pickle.load(self._reports)
        status = self._process.wait()
        self._latest = self._latest._replace(ended=f"its process died with exit status {status}")


def main(cores: int) -> None:
    with pinned(cores):  # before PyTorch is imported, and counts the cores
        from retrorise.sweeps.work import serve

        serve()
