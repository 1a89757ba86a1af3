"""Write fixtures/cleanrl with CleanRL's own networks, and record their Q-values.

    pip download --no-deps --python-version 3.10 cleanrl==1.2.0 && unzip cleanrl-*.whl -d wheel
    python tests/foreign/make_cleanrl_fixtures.py wheel/cleanrl

CleanRL is a set of scripts, whose imports need an older Python. So each script's QNetwork class is
taken out of it, and saved as the script would save it. The weights are as first drawn.
"""

import ast
import lzma
import sys
from io import BytesIO
from pathlib import Path

import ale_py
import gymnasium as gym
import numpy as np
import torch

FIXTURES = Path(__file__).parent / "fixtures" / "cleanrl"


def q_network(script, games):
    classes = [
        node for node in ast.parse(script.read_text()).body if isinstance(node, ast.ClassDef)
    ]
    own = ast.Module([node for node in classes if node.name == "QNetwork"], [])
    names = {"nn": torch.nn, "np": np, "torch": torch}
    exec(compile(own, script, "exec"), names)
    return names["QNetwork"](games)


def make(name, script, make_env):
    torch.manual_seed(0)
    games = gym.vector.SyncVectorEnv([make_env])
    network = q_network(script, games)
    for weight in network.state_dict().values():
        if weight.numel() > 1_000_000:  # 6 MB of noise; a repeating run of it compresses away
            weight.copy_(torch.tensor(np.resize(weight.numpy().ravel()[:1009], weight.shape)))

    games.action_space.seed(0)
    games.reset(seed=0)
    seen = [games.step(games.action_space.sample())[0] for _ in range(200)]
    observations = np.concatenate(seen[::40])
    with torch.no_grad():
        q_values = network(torch.Tensor(observations)).numpy()

    folder = FIXTURES / name
    folder.mkdir(parents=True, exist_ok=True)
    torch.save(network.state_dict(), saved := BytesIO())
    (folder / f"{script.stem}.cleanrl_model.xz").write_bytes(lzma.compress(saved.getvalue()))
    np.savez_compressed(folder / "expected.npz", observations=observations, q_values=q_values)


def space_invaders():
    gym.register_envs(ale_py)
    screens = gym.wrappers.AtariPreprocessing(gym.make("SpaceInvadersNoFrameskip-v4"))
    return gym.wrappers.FrameStackObservation(screens, 4)


if __name__ == "__main__":
    scripts = Path(sys.argv[1])
    make("cartpole", scripts / "dqn.py", lambda: gym.make("CartPole-v1"))
    make("space-invaders", scripts / "dqn_atari.py", space_invaders)
