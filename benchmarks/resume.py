"""Does a Space Invaders run that is killed twice end as well as an unbroken one, in flat memory?

    python benchmarks/resume.py --steps=600000 --set=replay_size=150000

Other options go to `retrorise train`.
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


def train(folder: Path, options: list[str], kill_after: int | None = None) -> list[float]:
    """Run the real command. Return its megabytes, each second, from 3/8 to 7/8 of the budget."""
    command = [sys.executable, "-m", "retrorise", "train", "space-invaders", "--out", folder]
    megabytes = []
    with subprocess.Popen([*command, *options], stdout=subprocess.DEVNULL) as run:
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
    parser.add_argument("--unbroken", help="an agent that was trained with the same options")
    arguments, options = parser.parse_known_args()
    with tempfile.TemporaryDirectory() as scratch:
        killed, unbroken = Path(scratch, "killed"), arguments.unbroken
        for kill_after in (*KILLED_AFTER, None):
            train(killed, options, kill_after)
        print(f"Killed twice: {rr.evaluate(killed, GAMES, seed=1)}", flush=True)
        if unbroken is None:
            megabytes = train(unbroken := Path(scratch, "unbroken"), options)
            print(f"Memory: {megabytes[0]:.0f} MB, and then at most {max(megabytes):.0f}")
        print(f"Unbroken: {rr.evaluate(unbroken, GAMES, seed=1)}")


if __name__ == "__main__":
    main()
