"""Write fixtures/sb3 with Stable-Baselines3 and the RL Zoo, and record their own Q-values.

pip install rl_zoo3 ale-py opencv-python-headless    # in an environment of its own
python tests/foreign/make_sb3_fixtures.py            # a few minutes, nearly all Atari
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import torch
from stable_baselines3 import DQN
from stable_baselines3.common.env_util import make_atari_env, make_vec_env
from stable_baselines3.common.vec_env import VecFrameStack, VecTransposeImage

FIXTURES = Path(__file__).parent / "fixtures" / "sb3"
ATARI = "SpaceInvadersNoFrameskip-v4"


def train_with_zoo(folder, game, steps, *settings):
    with tempfile.TemporaryDirectory() as logs:
        command = f"-m rl_zoo3.train --algo dqn --env {game} -n {steps} --seed 0 --eval-freq -1"
        subprocess.run(
            [sys.executable, *command.split(), "-f", ".", "-params", *settings],
            cwd=logs,
            check=True,
        )
        shutil.rmtree(folder, ignore_errors=True)
        leave_out = shutil.ignore_patterns("*.csv", "command.txt")
        shutil.copytree(Path(logs, "dqn", f"{game}_1"), folder, ignore=leave_out)
    return DQN.load(folder / f"{game}.zip")


def record(model, games, folder):
    seen = [games.reset()]
    for _ in range(200):
        seen.append(games.step(model.predict(seen[-1])[0])[0])
    observations = np.concatenate(seen[::40])
    with torch.no_grad():
        q_values = model.q_net(model.policy.obs_to_tensor(observations)[0]).numpy()
    np.savez_compressed(folder / "expected.npz", observations=observations, q_values=q_values)


def make_cartpole():
    folder = FIXTURES / "cartpole"
    network = "policy_kwargs:dict(net_arch=[48,32,16],activation_fn=nn.Tanh)"
    model = train_with_zoo(folder, "CartPole-v1", 10_000, network)
    record(model, make_vec_env("CartPole-v1", seed=0), folder)


def make_atari():
    folder = FIXTURES / "space-invaders"
    model = train_with_zoo(
        folder,
        ATARI,
        40_000,
        "policy_kwargs:dict(features_extractor_kwargs=dict(features_dim=16))",
        "n_envs:8",
        "train_freq:2",
        "n_steps:5",
        "learning_starts:2000",
        "learning_rate:3e-4",
        "buffer_size:20000",
    )
    model.policy.optimizer.state.clear()  # Adam's moments are half of the file
    model.save(folder / f"{ATARI}.zip", exclude=["_last_obs", "_last_original_obs"])
    record(model, VecTransposeImage(VecFrameStack(make_atari_env(ATARI, seed=0), 4)), folder)


if __name__ == "__main__":
    import ale_py  # noqa: F401 (registers the Atari games)

    make_cartpole()
    make_atari()
