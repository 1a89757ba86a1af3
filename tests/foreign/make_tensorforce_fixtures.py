"""Write fixtures/tensorforce with Tensorforce itself, and record its own Q-values.

Tensorforce needs Python 3.8:

    python3.8 -m venv old && . old/bin/activate
    pip install "pip<24.1" setuptools==65.5.0 "wheel<0.40"
    pip install tensorforce==0.6.5 keras==2.6.0 gym==0.21.0 "protobuf<3.21" ale-py==0.7.5 \
        "importlib-metadata<5"
    ale-import-roms FOLDER    # a folder that holds space_invaders.bin from a current ale-py
    python tests/foreign/make_tensorforce_fixtures.py [NAME...]

Each agent takes a few large updates, so that no bias is zero and the target network is out of date.
A file holds every weight four times and the replay memory too, which is why most are so narrow.
"""

import shutil
import sys
from pathlib import Path

import numpy as np
from tensorforce import Agent, Environment

FIXTURES = Path(__file__).parent / "fixtures" / "tensorforce"
EPISODE_STEPS = 2
OBSERVATIONS = 6


def gym_game(level):
    """A real game's specifications, and observations from random play."""
    game = Environment.create(environment="gym", level=level)
    game.environment.seed(0)
    random = np.random.RandomState(0)
    seen = [game.reset()]
    for _ in range(300):
        observation, ended, _ = game.execute(random.randint(game.actions()["num_values"]))
        seen.append(game.reset() if ended else observation)
    return game.states(), game.actions(), np.array(seen[:: 300 // OBSERVATIONS][1:])


def made_up_game(shape, low, high, actions):
    """Random observations, in blocks so that they compress, for a game that gym 0.21 lacks."""
    coarse = np.random.RandomState(0).uniform(low, high, (OBSERVATIONS, *np.minimum(shape, 13)))
    for axis, length in enumerate(shape, start=1):
        coarse = coarse.take(np.arange(length) * coarse.shape[axis] // length, axis)
    states = {"type": "float", "shape": shape, "min_value": low, "max_value": high}
    observations = coarse.astype(np.uint8 if high == 255 else np.float32)
    return states, {"type": "int", "shape": (), "num_values": actions}, observations


def layer(kind, **arguments):
    return {"type": kind, **arguments}


ACTIVATIONS = "elu leaky-relu none relu selu sigmoid softmax softplus softsign swish tanh"
ALL_FORMATS = ["checkpoint", "numpy", "hdf5"]

# name: (the game, the formats to save, the agent's arguments)
AGENTS = {
    "cartpole": (lambda: gym_game("CartPole-v1"), ALL_FORMATS, {"agent": "dqn"}),
    "cartpole-double": (
        lambda: gym_game("CartPole-v1"),
        ["numpy"],
        {"agent": "double_dqn", "network": layer("auto", size=8, depth=3)},
    ),
    "cartpole-dueling": (
        lambda: gym_game("CartPole-v1"),
        ALL_FORMATS,
        {
            "agent": "dueling_dqn",
            "state_preprocessing": None,
            "network": [
                [layer("dense", size=9, name="first"), layer("dropout", rate=0.5)],
                layer("linear", size=7),
                layer("activation", nonlinearity="relu"),
                layer("dense", size=8, bias=False),
            ],
        },
    ),
    "cartpole-activations": (
        lambda: gym_game("CartPole-v1"),
        ["numpy"],
        {
            "agent": "dqn",
            "state_preprocessing": [
                layer("clipping", lower=-0.5, upper=0.5),
                layer("linear_normalization", min_value=-5.0, max_value=6.0),
            ],
            "network": [
                layer("dense", size=6, activation=name, initialization_scale=3.0)
                for name in ACTIVATIONS.split()
            ],
        },
    ),
    "cartpole-pixels": (
        lambda: made_up_game((40, 90, 3), -1.0, 1.0, actions=2),
        ["numpy"],
        {"agent": "dqn", "network": layer("auto", size=8)},
    ),
    "frozen-lake": (
        lambda: gym_game("FrozenLake-v1"),
        ["numpy"],
        {"agent": "dqn", "network": layer("auto", size=8)},
    ),
    "atari-ram": (lambda: gym_game("SpaceInvaders-ram-v0"), ["hdf5"], {"agent": "dqn"}),
    "atari-ram-1d": (
        lambda: gym_game("SpaceInvaders-ram-v0"),
        ["numpy"],
        {
            "agent": "dqn",
            "network": [
                layer("reshape", shape=[32, 4]),
                layer("conv1d", size=5, window=4, stride=3),
                layer("pool1d", reduction="average", window=3),
                layer("pooling", reduction="sum"),
            ],
        },
    ),
    "atari-screen": (
        lambda: gym_game("SpaceInvaders-v0"),
        ["checkpoint"],
        {
            "agent": "dqn",
            "state_preprocessing": [
                layer("image", height=105, width=80, grayscale=True),
                layer("linear_normalization"),
            ],
        },
    ),
    "atari-screen-layers": (
        lambda: gym_game("SpaceInvaders-v0"),
        ["checkpoint", "numpy"],
        {
            "agent": "dueling_dqn",
            "state_preprocessing": [layer("image", height=37), layer("linear_normalization")],
            "network": [
                layer("conv2d", size=5, dilation=2, vars_trainable=False),  # no CPU gradient
                layer("conv2d", size=4, window=[4, 3], stride=2, activation="tanh"),
                layer("pool2d", reduction="max", window=3),
                layer("pool2d", reduction="average", window=3, stride=2),
                layer("conv2d", size=3, window=2, padding="valid", activation="elu"),
                "flatten",
                layer("dense", size=8),
            ],
        },
    ),
    "nes-ram": (
        lambda: made_up_game((10240,), 0.0, 255.0, actions=3),
        ["numpy"],
        {"agent": "dqn", "network": layer("auto", size=2), "learning_rate": 1e-5},
    ),
    "nes-screen": (
        lambda: made_up_game((224, 240, 3), 0.0, 255.0, actions=6),
        ["hdf5"],
        {
            "agent": "dqn",
            "state_preprocessing": layer("image", height=128, width=120, grayscale=True),
            "network": [
                layer("conv2d", size=4, window=8, stride=4, padding="valid"),
                layer("pooling", reduction="mean"),
            ],
        },
    ),
    "recurrent": (
        lambda: gym_game("CartPole-v1"),
        ["numpy"],
        {"agent": "dqn", "network": layer("auto", size=2, rnn=1)},
    ),
}


def make(folder, game, formats, arguments):
    states, actions, observations = game()
    agent = Agent.create(
        **{"learning_rate": 0.003, **arguments},
        states=states,
        actions=actions,
        max_episode_timesteps=EPISODE_STEPS,
        memory=6,
        batch_size=1,
        update_frequency=1,
        target_sync_frequency=1000,
        tracking="all",
        config={"seed": 0},
    )
    for step, observation in enumerate([*observations, *observations], start=1):
        agent.act(states=observation)
        agent.observe(terminal=step % EPISODE_STEPS == 0, reward=step % 3 - 1.0)

    q_values = []
    for observation in observations:
        agent.act(observation, agent.initial_internals(), independent=True, deterministic=True)
        q_values.append(agent.tracked_tensors()["agent/policy/action-values"])

    shutil.rmtree(folder, ignore_errors=True)
    for file_format in formats:
        agent.save(str(folder / file_format), format=file_format)
    np.savez_compressed(folder / "expected.npz", observations=observations, q_values=q_values)
    agent.close()


if __name__ == "__main__":
    for name in sys.argv[1:] or AGENTS:
        make(FIXTURES / name, *AGENTS[name])
        print("wrote", name, flush=True)
