"""Does a Space Invaders run that is killed twice end as well as an unbroken one, in flat memory?

    python benchmarks/resume.py --minutes=10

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

GAMES = 100
KILLED_AFTER = (2, 4)  # snapshots, of which a run has 7


def train(folder: Path, options: list[str], kill_after: int | None = None) -> list[float]:
    """Run the real command. Return its megabytes, each second, from 6/8 of the budget on."""
    command = [sys.executable, "-m", "retrorise", "train", "space-invaders", "--out", folder]
    megabytes = []
    with subprocess.Popen([*command, *options], stdout=subprocess.DEVNULL) as run:
        while run.poll() is None:
            snapshots = len(list(folder.glob("snapshots/step-*")))
            if snapshots == kill_after:
                time.sleep(3)  # so that the kill loses work that was not saved
                run.kill()
                return megabytes
            if snapshots >= 6:
                megabytes.append(psutil.Process(run.pid).memory_info().rss / 1e6)
            time.sleep(1)
    assert run.returncode == 0
    return megabytes


def report(name: str, run: Path) -> None:
    agent = rr.load(run)
    print(f"{name}, {agent.about['steps']:,} steps: {rr.evaluate(agent, GAMES, seed=1)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--unbroken", type=Path, help="a finished run with the same options")
    arguments, options = parser.parse_known_args()
    with tempfile.TemporaryDirectory() as scratch:
        killed, unbroken = Path(scratch, "killed"), arguments.unbroken
        for kill_after in (*KILLED_AFTER, None):
            megabytes = train(killed, options, kill_after)
        print(f"Memory: {megabytes[0]:.0f} MB, and then at most {max(megabytes):.0f}")
        report("Killed twice", killed)
        if unbroken is None:
            train(unbroken := Path(scratch, "unbroken"), options)
        report("Unbroken", unbroken)


if __name__ == "__main__":
    main()
