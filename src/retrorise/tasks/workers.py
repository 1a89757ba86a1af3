"""Games in other processes, so that emulators run while the network learns."""

import contextlib
import pickle
import signal
import subprocess
import sys
import traceback
from collections.abc import Sequence
from typing import Any

import numpy as np

from retrorise.children import line_to_parent, start_child
from retrorise.errors import RetroriseError
from retrorise.tasks.games import Games, Step
from retrorise.tasks.task import Task

SECONDS_TO_EXIT = 10
PIPE_BYTES = 2**20  # a whole step's frames, so that a worker need not wait to hand them over


def open_games(task: Task, seeds: Sequence[int], workers: int) -> Games:
    """One game for each seed: spread over worker processes if the task is slow, or else here."""
    if task.slow and workers > 0:
        return WorkerGames(task, seeds, min(workers, len(seeds)))
    return task.games(seeds)


class Worker:
    """A child that answers calls on a batch of games, and exits when its input closes.

    So it cannot outlive its parent, however that dies. It starts without PyTorch.
    """

    def __init__(self) -> None:
        self._process = start_child(__name__, "serve()", threads=1, pipesize=PIPE_BYTES)
        assert self._process.stdin and self._process.stdout
        self._calls, self._answers = self._process.stdin, self._process.stdout

    def call(self, *message: object) -> None:
        with contextlib.suppress(BrokenPipeError):  # `answer` reports the death
            pickle.dump(message, self._calls)
            self._calls.flush()

    def answer(self) -> Any:
        try:
            answer = pickle.load(self._answers)
        except (EOFError, pickle.UnpicklingError):
            raise RetroriseError(
                f"A process that runs the games died (exit status {self._process.wait()})."
            ) from None
        if isinstance(answer, Exception):
            raise answer
        return answer

    def close(self) -> None:
        with contextlib.suppress(BrokenPipeError):
            self._calls.close()
        self._answers.close()
        try:
            self._process.wait(SECONDS_TO_EXIT)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()


class WorkerGames(Games):
    def __init__(self, task: Task, seeds: Sequence[int], workers: int) -> None:
        self._workers = [Worker() for _ in range(workers)]
        for worker, share in zip(self._workers, np.array_split(seeds, workers), strict=True):
            worker.call(task, share.tolist())

    def send(self, actions: np.ndarray) -> None:
        shares = np.array_split(actions, len(self._workers))
        for worker, share in zip(self._workers, shares, strict=True):
            worker.call("step", share)

    def receive(self) -> Step:
        steps = [worker.answer() for worker in self._workers]
        return Step(*map(np.concatenate, zip(*steps, strict=True)))

    def step(self, actions: np.ndarray) -> Step:
        self.send(actions)
        return self.receive()

    def picture(self) -> np.ndarray | None:
        self._workers[0].call("picture")
        return self._workers[0].answer()

    def close(self) -> None:
        for worker in self._workers:
            worker.close()


def serve() -> None:
    """The worker's side: open the games, then answer calls until the parent goes."""
    # A scheduler sends SIGTERM to the whole job, and the parent needs its games until it has saved.
    signal.signal(signal.SIGTERM, lambda *_: None)
    answers = line_to_parent()

    def answer(value: object) -> None:
        pickle.dump(value, answers, pickle.HIGHEST_PROTOCOL)
        answers.flush()

    with contextlib.suppress(BrokenPipeError), answers:
        try:
            task, seeds = pickle.load(sys.stdin.buffer)
            with task.games(seeds) as games:
                while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
                    method, *arguments = pickle.load(sys.stdin.buffer)
                    answer(getattr(games, method)(*arguments))
        except RetroriseError as error:
            answer(error)
        except Exception:
            answer(RuntimeError(f"A game failed in its worker process:\n{traceback.format_exc()}"))
