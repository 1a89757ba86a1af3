"""Does each task reach its score in its time? Run it on an idle machine.

    python benchmarks/training.py [TASK ...] [--keep DIR]

Times are the whole `train` call: starting the games, saving and the final validation included.
"""

import argparse
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np

import retrorise as rr
from retrorise.tasks.catalogue import find_task
from retrorise.tasks.games import RESET
from retrorise.tasks.workers import WorkerGames

EVALUATION_SEED = 1


class Bar(NamedTuple):
    score: float
    seconds: float
    budget: dict
    seeds: int = 1
    games: int = 100


BARS = {
    "frozen-lake": Bar(1, 10, {}, seeds=3),
    "frozen-lake-slippery": Bar(0.70, 10, {}, seeds=3, games=10_000),
    "cartpole-table": Bar(475, 60, {}, seeds=3),
    "cartpole": Bar(475, 10, {}, seeds=10),
    "cartpole-pixels": Bar(475, 120, {"minutes": 1}, seeds=3),
    "space-invaders": Bar(700, 720, {"minutes": 10}, seeds=3),
    "space-invaders-ram": Bar(500, 600, {"minutes": 7}, games=50),
}


def emulator_alone(name: str, seconds: float = 4) -> float:
    """Steps a second on two cores, with random actions and no network."""
    luck, games, steps = np.random.default_rng(0), 32, 0
    with WorkerGames(find_task(name), range(games), workers=2) as batch:
        step = batch.step(np.full(games, RESET))
        began = time.perf_counter()
        while time.perf_counter() - began < seconds:
            step = batch.step(np.where(step.ended, RESET, luck.integers(6, size=games)))
            steps += games
    return steps / seconds


def measure(name: str, seed: int, folder: Path) -> None:
    bar, marks = BARS[name], []
    began = time.perf_counter()
    agent = rr.train(name, folder, seed=seed, progress=marks.append, **bar.budget)
    took = time.perf_counter() - began
    warm = next(mark for mark in marks if mark.spent >= 0.05)  # updates have begun by then
    speed = (marks[-1].steps - warm.steps) / max(marks[-1].seconds - warm.seconds, 1e-9)
    result = rr.evaluate(agent, bar.games, EVALUATION_SEED)
    verdict = "met" if result.mean >= bar.score and took <= bar.seconds else "MISSED"
    print(
        f"{name}, seed {seed}: {verdict} ({bar.score:g} in {bar.seconds:g} s). {took:.1f} s, "
        f"{marks[-1].steps:,} steps, {speed:,.0f} steps/s while learning. {result}",
        flush=True,
    )
    if name.startswith("space-invaders"):
        limit = emulator_alone(name)
        print(f"  The emulator alone: {limit:,.0f} steps/s; learning is {speed / limit:.0%} of it.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", nargs="*", default=list(BARS))
    parser.add_argument("--keep", type=Path, help="an empty folder for the runs of seed 0")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        # PyTorch imports its optimisers on first use. That is start-up, and not training.
        rr.train("cartpole", Path(scratch, "warm-up"), steps=1, progress=False)
        for name in arguments.tasks:
            for seed in range(BARS[name].seeds):
                kept = arguments.keep and seed == 0
                measure(
                    name, seed, arguments.keep / name if kept else Path(scratch, f"{name}{seed}")
                )


if __name__ == "__main__":
    main()
