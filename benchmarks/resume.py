"""Does a Space Invaders run that is killed twice end as well as an unbroken one, in flat memory?

python benchmarks/resume.py [--steps N] [--seeds K]
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

import retrorise as rr

GAMES = 50
KILLED_AFTER = (2, 5)  # snapshots, of which a run has 7
REPLAY_SHARE = 1 / 4  # of the budget, so that replay is full for most of the run


def train(folder: Path, steps: int, seed: int, kill_after: int | None = None) -> list[float]:
    """Run the real command. Return its megabytes, each second, from the run's middle on."""
    command = [sys.executable, "-m", "retrorise", "train", "space-invaders", "--out", folder]
    command += [
        f"--steps={steps}",
        f"--seed={seed}",
        f"--set=replay_size={int(REPLAY_SHARE * steps)}",
    ]
    megabytes = []
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as run:
        while run.poll() is None:
            snapshots = len(list(folder.glob("snapshots/step-*")))
            if snapshots == kill_after:
                time.sleep(3)  # so that the kill loses work that was not saved
                run.kill()
                return megabytes
            if 3 <= snapshots < 7:
                megabytes.append(psutil.Process(run.pid).memory_info().rss / 1e6)
            time.sleep(1)
    assert run.returncode == 0
    return megabytes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=600_000)
    parser.add_argument("--seeds", type=int, default=1)
    arguments = parser.parse_args()
    for seed in range(arguments.seeds):
        for name, kills in (("killed twice", KILLED_AFTER), ("unbroken", ())):
            with tempfile.TemporaryDirectory() as scratch:
                for kill_after in (*kills, None):
                    megabytes = train(Path(scratch), arguments.steps, seed, kill_after)
                result = rr.evaluate(scratch, GAMES, seed=1)
            memory = (
                f"; {megabytes[0]:.0f} MB once replay is full, then at most {max(megabytes):.0f}"
            )
            print(f"seed {seed}, {name}: {result}{'' if kills else memory}", flush=True)


if __name__ == "__main__":
    main()
