"""Does each task reach its score in its time? Run it on an idle machine.

    python benchmarks/training.py [TRIAL ...] [--seeds N ...] [--keep DIR]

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


class Trial(NamedTuple):
    task: str
    score: float
    minutes: float | None = None
    steps: int | None = None  # with neither, the task's usual budget
    seconds: float = float("inf")  # the most that the whole call may take
    seeds: int = 1
    games: int = 100


TRIALS = {
    "frozen-lake": Trial("frozen-lake", 1, seconds=10, seeds=3),
    "frozen-lake-slippery": Trial("frozen-lake-slippery", 0.7, seconds=10, seeds=3, games=10_000),
    "cartpole-table": Trial("cartpole-table", 475, seconds=60, seeds=3),
    "cartpole": Trial("cartpole", 475, seconds=10, seeds=10),
    "cartpole-pixels": Trial("cartpole-pixels", 475, minutes=1, seconds=120, seeds=3),
    "space-invaders": Trial("space-invaders", 700, minutes=10, seeds=3),
    "space-invaders-hour": Trial("space-invaders", 1250, minutes=60),
    "space-invaders-ram": Trial("space-invaders-ram", 500, minutes=3),
    "space-invaders-ram-long": Trial("space-invaders-ram", 900, steps=5_000_000),
    # No setting was chosen on these. They show whether the defaults carry over.
    "pong": Trial("Pong", 0, steps=300_000, games=20),
    "pong-ram": Trial("Pong-ram", 0, steps=300_000, games=20),
    "breakout": Trial("Breakout", 20, steps=300_000, games=20),
    "breakout-ram": Trial("Breakout-ram", 20, steps=300_000, games=20),
}


def emulator_alone(name: str, seconds: float = 4) -> float:
    """Steps a second on two cores, with random actions and no network."""
    task, luck, games, steps = find_task(name), np.random.default_rng(0), 32, 0
    actions = task.layout().actions
    with WorkerGames(task, range(games), workers=2) as batch:
        step = batch.step(np.full(games, RESET))
        began = time.perf_counter()
        while time.perf_counter() - began < seconds:
            step = batch.step(np.where(step.ended, RESET, luck.integers(actions, size=games)))
            steps += games
    return steps / seconds


def measure(trial: Trial, seed: int, folder: Path) -> None:
    marks = []
    began = time.perf_counter()
    budget = {"minutes": trial.minutes, "steps": trial.steps}
    agent = rr.train(trial.task, folder, seed=seed, progress=marks.append, **budget)
    took = time.perf_counter() - began
    warm = next(mark for mark in marks if mark.spent >= 0.05)  # updates have begun by then
    speed = (marks[-1].steps - warm.steps) / max(marks[-1].seconds - warm.seconds, 1e-9)
    result = rr.evaluate(agent, trial.games, EVALUATION_SEED)
    verdict = "met" if result.mean >= trial.score and took <= trial.seconds else "MISSED"
    print(
        f"{trial.task}, seed {seed}: {verdict} (bar {trial.score:g}). {took:.1f} s, "
        f"{marks[-1].steps:,} steps, {speed:,.0f} steps/s while learning. {result}",
        flush=True,
    )
    if agent.task.console:
        limit = emulator_alone(trial.task)
        print(f"  The emulator alone: {limit:,.0f} steps/s; learning is {speed / limit:.0%} of it.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trials", nargs="*", default=list(TRIALS), help=", ".join(TRIALS))
    parser.add_argument("--seeds", type=int, nargs="+", help="in place of each trial's own")
    parser.add_argument("--keep", type=Path, help="an empty folder for the runs")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        # PyTorch imports its optimisers on first use. That is start-up, and not training.
        rr.train("cartpole", Path(scratch, "warm-up"), steps=1, progress=False)
        for name in arguments.trials:
            for seed in arguments.seeds or range(TRIALS[name].seeds):
                measure(TRIALS[name], seed, Path(arguments.keep or scratch, f"{name}-{seed}"))


if __name__ == "__main__":
    main()
