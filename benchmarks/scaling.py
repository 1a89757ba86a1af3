"""Time and memory of each call and command, on a small input and on one ten times as large.

    python benchmarks/scaling.py
    python benchmarks/scaling.py plot long_game --scale 0.2

Each case and size has a process of its own. A command is measured whole. A Python call leaves out
the package's import, and the pages of libraries that only the import touches. Memory is the peak
of the largest process, from the start of the case to the end of that row.
"""

import argparse
import contextlib
import logging
import multiprocessing
import os
import resource
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import retrorise as rr

GROWTH = 10
MAXRSS_BYTES = 1 if sys.platform == "darwin" else 1024

# A case yields the name of what it has just done, or None after work that is not measured.
Stages = Iterator[str | None]


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_bytes: int


def endless_invaders(observe: str) -> Any:
    """A linear player of Space Invaders, on whole colour screens or RAM, whose game never ends."""
    import ale_py
    import gymnasium as gym
    import torch

    class Endless(gym.wrappers.Autoreset):
        def step(self, action: int) -> Any:
            observation, reward, _, _, info = super().step(action)
            return observation, reward, False, False, info

    def make_env() -> gym.Env:
        return Endless(gym.make("ALE/SpaceInvaders-v5", obs_type=observe, render_mode="rgb_array"))

    ale_py.ALEInterface.setLoggerMode(ale_py.LoggerMode.Error)
    torch.manual_seed(0)
    player = torch.nn.Sequential(torch.nn.Flatten(), torch.nn.LazyLinear(6))
    return rr.load(player, task=make_env)


def write_curve(path: str, rows: int, separator: str = ",", decimal: str = ".") -> None:
    luck = np.random.default_rng(0)
    with Path(path).open("w") as file:
        print("step", "seconds", "score", "length", "duration", sep=separator, file=file)
        for row, score in enumerate(luck.integers(2000, size=rows).data, start=1):
            line = f"{500 * row}|{row / 8:.3f}|{score}|500|0.1250"
            print(line.replace(".", decimal).replace("|", separator), file=file)


def load(weights: int) -> Stages:
    side = round(weights**0.5)
    rr.train("cartpole", "run", steps=1, hidden=(side, side), validation_games=0, progress=False)
    yield None
    rr.load("run")
    yield "`load`"


def evaluate(games: int) -> Stages:
    rr.evaluate("space-invaders", games, max_steps=300)
    yield "`evaluate`, Space Invaders, 300 steps a game"


def long_game(steps: int) -> Stages:
    agent = endless_invaders("rgb")
    yield None
    episode = rr.play(agent, max_steps=steps)
    assert len(episode) == steps
    yield "`play`, 210×160×3 observations"
    episode._repr_html_()
    yield "… shown in a notebook"
    episode.save("game.mp4")
    yield "… saved as MP4"


def large_pictures(steps: int) -> Stages:
    import gymnasium as gym

    def balance(states: np.ndarray) -> np.ndarray:
        return np.outer(states @ [0.1, 0.5, 10, 2], [-1, 1])

    agent = rr.load(balance, task=lambda: gym.make("CartPole-v1", max_episode_steps=steps))
    yield None
    assert len(rr.play(agent)) == steps
    yield "`play`, Gymnasium's 400×600 pictures"


def gif(steps: int) -> Stages:
    episode = rr.play("space-invaders", seed=1, max_steps=steps)
    yield None
    episode.save("game.gif")
    yield "A game saved as GIF"


def plot(rows: int) -> Stages:
    write_curve("episodes.csv", rows)
    write_curve("sheet.csv", rows, ";", ",")
    rr.plot("space-invaders", out="curve.png")  # imports matplotlib
    yield None
    rr.plot("episodes.csv", out="curve.png")
    yield "`plot`"
    rr.plot("sheet.csv", out="curve.png")
    yield "`plot`, a sheet with decimal commas"


def explain(masks: int) -> Stages:
    agent = rr.load("space-invaders")
    episode = rr.play(agent, seed=1, max_steps=100)
    weights = np.random.default_rng(0).normal(0, 1e-4, (210 * 160 * 3, 6)).astype(np.float32)

    def q_values(screens: np.ndarray) -> np.ndarray:
        return screens.reshape(len(screens), -1) @ weights

    yield None
    rr.explain(agent, episode.observations[-1], masks=masks)
    yield "`explain`, Space Invaders"
    rr.explain(q_values, episode.frames[-1], masks=masks, channel_axis=-1)
    yield "`explain`, a function of 210×160×3"


def explain_game(steps: int) -> Stages:
    episode = rr.play("space-invaders", seed=1, max_steps=steps)
    yield None
    game = rr.explain_game("space-invaders", episode, progress=False)
    yield "`explain_game`, Space Invaders"
    yield from saving(game)


def explain_long_game(steps: int) -> Stages:
    agent = endless_invaders("ram")
    episode = rr.play(agent, max_steps=steps)
    yield None
    game = rr.explain_game(agent, episode, method="occlusion", fill=0, progress=False)
    yield "`explain_game`, RAM, by occlusion"
    yield from saving(game)


def saving(game: Any) -> Stages:
    game._repr_html_()
    yield "… shown in a notebook"
    game.save("game.html")
    yield "… saved as a page"
    game.save("game.mp4")
    yield "… saved as MP4"


CALLS = {
    case.__name__: (case, small, unit)
    for case, small, unit in [
        (load, 400_000, "weights"),
        (evaluate, 3, "games"),
        (long_game, 1000, "steps"),
        (large_pictures, 1000, "steps"),
        (gif, 30, "steps"),
        (plot, 100_000, "rows"),
        (explain, 2000, "masks"),
        (explain_game, 15, "steps"),
        (explain_long_game, 1000, "steps"),
    ]
}
COMMANDS = {
    "cli_help": ("--help", 0, ""),
    "cli_tasks": ("tasks", 0, ""),
    "cli_train": ("train cartpole --out run --steps {}", 2000, "steps"),
    "cli_evaluate": ("evaluate cartpole-pixels --max-steps 100 --episodes {}", 10, "games"),
    "cli_play": ("play space-invaders --seed 1 --max-steps {}", 60, "steps"),
    "cli_plot": ("plot episodes.csv", 100_000, "rows"),
    "cli_explain": ("explain space-invaders --step 99 --masks {}", 2000, "masks"),
    "cli_audit": ("audit space-invaders --method sarfa --games 0 --states {}", 2, "states"),
}


def used_so_far() -> Cost:
    usages = [resource.getrusage(who) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)]
    return cost_of(time.perf_counter(), *usages)


def cost_of(seconds: float, *usages: resource.struct_rusage) -> Cost:
    cpu_seconds = sum(usage.ru_utime + usage.ru_stime for usage in usages)
    return Cost(seconds, cpu_seconds, MAXRSS_BYTES * max(usage.ru_maxrss for usage in usages))


def run_stages(case: Callable[[int], Stages], size: int) -> dict[str, Cost]:
    logging.disable(logging.WARNING)  # what `load` assumes would break up the table
    costs, before = {}, used_so_far()
    for stage in case(size):
        now = used_so_far()
        if stage:
            spent = now.seconds - before.seconds, now.cpu_seconds - before.cpu_seconds
            costs[stage] = Cost(*spent, now.peak_bytes)
        before = now
    return costs


def run_call(case: Callable[[int], Stages], size: int) -> dict[str, Cost]:
    # Forks of a server that has only imported the package: fresh, without seconds of imports each.
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["retrorise.api"])
    with ProcessPoolExecutor(1, context) as process:
        return process.submit(run_stages, case, size).result()


def run_command(line: str, size: int) -> dict[str, Cost]:
    if "episodes.csv" in line:
        write_curve("episodes.csv", size)
    command = [sys.executable, "-m", "retrorise", *shlex.split(line.format(size))]
    start = time.perf_counter()
    _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
    assert status == 0, command
    return {f"`retrorise {line.split()[0]}`": cost_of(time.perf_counter() - start, usage)}


def measure(name: str, scale: float) -> None:
    case, small, unit = (CALLS | COMMANDS)[name]
    small = max(1, round(small * scale))
    sizes, runs = (small, GROWTH * small) if unit else (0,), []
    for size in sizes:
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            runs.append((run_call if name in CALLS else run_command)(case, size))
    inputs = f"{small:,} → {sizes[-1]:,} {unit}" if unit else ""
    for stage in runs[0]:
        seconds, cpu_seconds, peaks = zip(*(run[stage] for run in runs), strict=True)
        columns = [(seconds, ".2f"), (cpu_seconds, ".2f"), (np.divide(peaks, 1e6), ",.0f")]
        cells = [" → ".join(format(value, form) for value in values) for values, form in columns]
        print(f"| {stage} | {inputs} |", " | ".join(cells), "|", flush=True)


def main() -> None:
    names = [*CALLS, *COMMANDS]
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("cases", nargs="*", default=names, help=", ".join(names))
    parser.add_argument("--scale", type=float, default=1, help="multiplies both sizes")
    options = parser.parse_args()
    if unknown := set(options.cases) - set(names):
        parser.error(f"there is no case {unknown.pop()!r}")
    print("| What | Input | Seconds | CPU seconds | Peak MB |\n" + "| --- " * 5 + "|")
    for name in options.cases:
        measure(name, options.scale)


if __name__ == "__main__":
    main()
