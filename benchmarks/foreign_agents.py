"""Other libraries' agents: their Q-values, and an Atari score here and in Stable-Baselines3.

    python benchmarks/foreign_agents.py [--episodes 30] [--agent ZIP --game ID]

Each side draws its own no-op starts, so the two scores agree only statistically.
"""

import argparse
import logging
import lzma
import tempfile
import warnings
from pathlib import Path

import ale_py
import gymnasium as gym
import numpy as np
from stable_baselines3 import DQN
from stable_baselines3.common.env_util import make_atari_env
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.vec_env import VecFrameStack

import retrorise as rr
from retrorise.rollout.evaluation import Evaluation

FIXTURES = Path(__file__).parents[1] / "tests" / "foreign" / "fixtures"
GAME = "SpaceInvadersNoFrameskip-v4"
PATTERNS = {
    "Tensorforce": "tensorforce/*/*/agent.json",
    "Stable-Baselines3": "sb3/*/*.zip",
    "CleanRL": "cleanrl/*/*.xz",
}
LARGEST_ERROR = 1e-4


def relative_errors(path):
    """Against each observation's largest Q-value, and against each Q-value itself."""
    expected = np.load(FIXTURES.joinpath(*path.relative_to(FIXTURES).parts[:2], "expected.npz"))
    with tempfile.TemporaryDirectory() as scratch:
        if path.suffix == ".xz":
            packed, path = path, Path(scratch, path.stem)
            path.write_bytes(lzma.decompress(packed.read_bytes()))
        ours = rr.load(path).q_values(expected["observations"])
    error, sizes = np.abs(ours - expected["q_values"]), np.abs(expected["q_values"])
    return (error / sizes.max(1, keepdims=True)).max(), (error / sizes).max()


def report_q_values():
    for library, pattern in PATTERNS.items():
        paths = [path for path in FIXTURES.glob(pattern) if "recurrent" not in path.parts]
        overall, single = np.max([relative_errors(path) for path in paths], axis=0)
        print(
            f"{library}, {len(paths)} files: errors reach {overall:.1e} of a state's largest "
            f"Q-value, and {single:.1e} of a single one (bar: {LARGEST_ERROR:.0e})"
        )


def report_scores(path, game, episodes):
    gym.register_envs(ale_py)
    games = VecFrameStack(make_atari_env(game, n_envs=min(episodes, 10), seed=1), 4)
    model = DQN.load(path, buffer_size=1)
    there = Evaluation(
        *map(np.array, evaluate_policy(model, games, episodes, return_episode_rewards=True))
    )
    agent = rr.load(path, task=game)
    here = rr.evaluate(agent, episodes, seed=1)
    print(f"Stable-Baselines3: {there}\nretrorise:         {here}")
    print(f"Random play:       {rr.evaluate(agent, episodes, seed=1, epsilon=1)}")
    low, high = there.interval
    print(f"The mean here is {'in' if low <= here.mean <= high else 'OUT'}side the interval there.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--episodes", type=int, default=30)
    parser.add_argument(
        "--agent", type=Path, default=FIXTURES / "sb3/space-invaders" / f"{GAME}.zip"
    )
    parser.add_argument("--game", default=GAME)
    arguments = parser.parse_args()
    logging.getLogger("retrorise").setLevel(logging.ERROR)
    warnings.simplefilter("ignore")
    report_q_values()
    report_scores(arguments.agent, arguments.game, arguments.episodes)
