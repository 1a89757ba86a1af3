"""Games with no API, through real screenshots, key events and OCR.

python benchmarks/desktop.py free-kick    # about 7 minutes
python benchmarks/desktop.py xgalaga      # about 25 minutes, most of it waiting on the game
"""

import argparse
import gzip
import random
import tempfile
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from PIL.PcfFontFile import PcfFontFile

import retrorise as rr
from retrorise.tasks.desktop import DESCRIPTIONS, NAMED, from_file
from retrorise.tasks.desktop.games.free_kick import Kick

LOW, HIGH, LEFT, RIGHT = range(4)
KICKS = 200
EVALUATION_SEED = 2024
XGALAGA = DESCRIPTIONS / "xgalaga.toml"
XGALAGA_FONT = "/usr/share/fonts/X11/misc/6x10-ISO8859-1.pcf.gz"


def report(what, figure, bar="", met=True):
    print(f"{what:<44}{figure:<30}{bar}{'' if met else '  MISSED'}", flush=True)


def episodes_of(run):
    return np.genfromtxt(run / "episodes.csv", delimiter=",", names=True)


def best_fixed_sequence(kicks=4000):
    """Every sequence of keys that fits in an episode, tried on the drill's own rules."""
    luck, most = random.Random(0), NAMED["free-kick"].game.episode.max_steps - 1
    # For each kick: whether each shot scores after so many turns from the left stop.
    scores = np.zeros((kicks, 2 * most, 2), bool)
    start, right_stop = np.zeros((2, kicks), int)
    for row in range(kicks):
        kick = Kick.from_random_spot(luck)
        while kick.turned(-1) != kick:
            kick, start[row] = kick.turned(-1), start[row] + 1
        for turns in range(2 * most):
            scores[row, turns] = [kick.outcome(kick.strike(luck), h) == "GOAL" for h in (0, 1)]
            right_stop[row] += kick.turned(1) != kick
            kick = kick.turned(1)

    seen, queue, results = set(), deque([([], start)]), []
    while queue:
        actions, aims = queue.popleft()
        if len(actions) > most or aims.tobytes() in seen:  # a shorter sequence aims just the same
            continue
        seen.add(aims.tobytes())
        shares = scores[np.arange(kicks), aims].mean(axis=0)
        results += [(shares[shot], [*actions, shot]) for shot in (LOW, HIGH)]
        for action, turn in ((LEFT, -1), (RIGHT, 1)):
            queue.append(([*actions, action], np.clip(aims + turn, 0, right_stop)))
    return max(results)


def goals_of_sequence(actions, displays=5):
    """On several displays at once, since a turn against the stop waits in vain for a change."""

    def play(seed):
        goals = 0
        with NAMED["free-kick"].make_env() as env:
            for kick in range(KICKS // displays):
                env.reset(seed=None if kick else seed)
                goals += sum(env.step(action)[1] for action in actions) > 0
        return goals

    with ThreadPoolExecutor(displays) as pool:
        return sum(pool.map(play, range(EVALUATION_SEED, EVALUATION_SEED + displays))) / KICKS


def free_kick(run, seed):
    agent = rr.train("free-kick", run, seed=seed, progress=False)
    episodes = len(episodes_of(run))
    report(
        "training episodes",
        f"{episodes} in {agent.about['steps']} steps",
        "at most 1,000",
        episodes <= 1000,
    )
    trained, blind = (
        (rr.evaluate(agent, KICKS, EVALUATION_SEED, epsilon=epsilon).scores > 0).mean()
        for epsilon in (0, 1)
    )
    report(f"goals in {KICKS} fresh kicks", f"{trained:.1%}", "at least 85%", trained >= 0.85)
    report("  random play", f"{blind:.1%}", "at most 30%", blind <= 0.3)
    by_rules, actions = best_fixed_sequence()
    played = goals_of_sequence(actions)
    report(
        "  best fixed sequence",
        f"{played:.1%} ({by_rules:.1%} by the rules)",
        "at most 45%",
        max(played, by_rules) <= 0.45,
    )
    print("  which is:", ", ".join(agent.action_names[action] for action in actions))


def xgalaga_readings(steps=2000):
    """Each step's score by OCR, and by matching the game's font pixel for pixel."""
    with gzip.open(XGALAGA_FONT) as file:
        font = PcfFontFile(file)
    digits = {tuple(np.array(font.glyph[ord(d)][3]).flat): d for d in "0123456789"}

    def true_score(screenshot):
        ink = (screenshot[:10, 187:229] == (255, 255, 0)).all(axis=-1)
        return int("".join(digits[tuple(cell.flat)] for cell in np.hsplit(ink, 7)))

    readings, ended = [], True
    with from_file(XGALAGA).make_env() as env:
        while len(readings) < steps:
            if ended:
                env.reset()
            _, _, terminated, truncated, info = env.step(env.action_space.sample())
            readings.append((info["score"], true_score(env.screenshot)))
            ended = terminated or truncated
    return readings


def xgalaga(run, seed, games=15):
    agent = rr.train(XGALAGA, run, minutes=15, seed=seed, progress=False)
    minutes, game_overs = agent.about["seconds"] / 60, len(episodes_of(run))
    report("unattended training", f"{minutes:.1f} min, {game_overs} games", "15 min", minutes >= 15)
    with ThreadPoolExecutor() as pool:  # each on a display of its own
        trained, blind = (pool.submit(rr.evaluate, agent, games, epsilon=e) for e in (0, 1))
        readings = pool.submit(xgalaga_readings).result()
    for what, sample in (("scores", readings), ("distinct scores", set(readings))):
        right = sum(read == true for read, true in sample)
        report(
            f"{what} read right",
            f"{right} of {len(sample)}",
            "at least 99%",
            right >= 0.99 * len(sample),
        )
    print(f"trained: {trained.result()}\nrandom:  {blind.result()}")


if __name__ == "__main__":
    benchmarks = {"free-kick": free_kick, "xgalaga": xgalaga}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("game", choices=benchmarks)
    parser.add_argument("--out", type=Path, help="keep the run in this folder")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        benchmarks[options.game](options.out or Path(scratch), options.seed)
