"""What a run's process does: train, evaluate, and tell its parent."""

import contextlib
import os
import pickle
import signal
import sys
import threading
import time
import traceback
from collections import deque
from collections.abc import Callable
from pathlib import Path

from retrorise.children import line_to_parent
from retrorise.errors import RetroriseError
from retrorise.learning.training import Progress, train
from retrorise.rollout.evaluation import evaluate
from retrorise.sweeps.child import LOG, News, Outcome
from retrorise.sweeps.trials import Trial

SECONDS_TO_SAVE = 60


def serve() -> None:
    reports = line_to_parent()

    def tell(news: News) -> None:
        with contextlib.suppress(BrokenPipeError):
            pickle.dump(news, reports)
            reports.flush()

    pickled_trial, folder = pickle.load(sys.stdin.buffer)
    threading.Thread(target=_stop_with_input, daemon=True).start()
    try:
        outcome = _carry_out(pickle.loads(pickled_trial), folder, tell)
    except RetroriseError as error:
        outcome = Outcome(error=str(error))
    except Exception as error:
        traceback.print_exc()
        outcome = Outcome(error=f"{type(error).__name__}: {error} (see the run's {LOG})")
    tell(News(1, outcome))


def _carry_out(trial: Trial, folder: Path, tell: Callable[[News], None]) -> Outcome:
    if trial.fresh_digest() != trial.digest:
        raise RetroriseError(
            "The retrorise that took this run has other defaults than the one that planned it. "
            "Install the same version on every machine."
        )
    latest: deque[Progress] = deque(maxlen=1)

    def report(progress: Progress) -> None:
        latest.append(progress)
        tell(News(progress.spent))

    agent = train(trial.request, folder, report)
    scores = evaluate(agent, trial.episodes, trial.seed, max_steps=trial.max_steps).scores
    return Outcome(tuple(scores.tolist()), latest[0].steps, round(latest[0].seconds, 3))


def _stop_with_input() -> None:
    os.read(0, 1)  # not through sys.stdin, whose lock the interpreter needs in order to exit
    signal.raise_signal(signal.SIGTERM)  # training puts it off until it has saved
    time.sleep(SECONDS_TO_SAVE)
    os._exit(1)  # the game hangs
