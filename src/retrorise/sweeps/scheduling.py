"""Seeing many runs through: a few at a time, each started again if it is lost."""

import logging
import pickle
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing
from pathlib import Path
from typing import Protocol

from retrorise.errors import RetroriseError
from retrorise.learning.interrupts import deferred_interrupts
from retrorise.sweeps.child import SECONDS_PER_NEWS, Lost, News, Outcome
from retrorise.sweeps.records import store
from retrorise.sweeps.trials import Trial

ATTEMPTS = 4

logger = logging.getLogger("retrorise")


class Running(Protocol):
    def news(self, stop: bool) -> News: ...

    def close(self) -> None: ...


Start = Callable[[bytes, int, Path], Running]  # from a pickled trial, its cores and its folder
Report = Callable[[float, str], None]  # the share of the work that is done, and a line about it


class Scheduler:
    def __init__(self, start: Start, out: Path) -> None:
        self._start, self._out = start, out
        self._stopping = threading.Event()
        self._spent: dict[str, float] = {}
        self._outcomes: dict[str, Outcome] = {}

    def run(self, trials: list[Trial], jobs: int, report: Report) -> dict[str, Outcome]:
        """Outcomes by folder name. Ctrl-C takes effect once every run has saved."""
        with deferred_interrupts() as interrupts, ThreadPoolExecutor(jobs) as threads:
            try:
                futures = [threads.submit(self._see_through, trial) for trial in trials]
                while not interrupts and wait(futures, SECONDS_PER_NEWS).not_done:
                    report(*self._progress(len(trials)))
            finally:
                self._stopping.set()
        for future in futures:
            future.result()
        return self._outcomes

    def _progress(self, total: int) -> tuple[float, str]:
        outcomes, spent = self._outcomes.copy(), self._spent.copy()
        share = sum((spent | dict.fromkeys(outcomes, 1.0)).values()) / total
        failed = sum(outcome.error is not None for outcome in outcomes.values())
        return share, f"{len(outcomes) - failed} of {total} runs done" + (
            f", {failed} failed" if failed else ""
        )

    def _see_through(self, trial: Trial) -> None:
        for attempt in range(1, ATTEMPTS + 1):
            if self._stopping.is_set():
                return
            try:
                outcome = self._attempt(trial)
                break
            except (RetroriseError, OSError) as error:
                outcome = Outcome(error=str(error))
                break
            except Lost as loss:
                outcome = Outcome(error=f"It was lost {attempt} times. The last time, {loss}")
                if attempt < ATTEMPTS and not self._stopping.is_set():
                    logger.warning("%s goes on from its last save: %s", trial.name, loss)
        self._outcomes[trial.folder_name] = outcome

    def _attempt(self, trial: Trial) -> Outcome:
        folder, news = self._out / trial.folder_name, News()
        with closing(self._start(pickle.dumps(trial), trial.cores, folder)) as running:
            while not news.ended:
                news = running.news(self._stopping.is_set())
                self._spent[trial.folder_name] = news.spent
        if news.outcome is None:
            raise Lost(f"{news.ended}.")
        if news.outcome.error is None:
            store(trial, folder, news.outcome)
        return news.outcome
