"""Agents that Stable-Baselines3 writes here and now, and the folders that the RL Zoo leaves."""

import base64
import functools
import json
import pickle
import shutil
import zipfile
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
import torch
from gymnasium import spaces
from stable_baselines3 import A2C, DQN, PPO, SAC
from stable_baselines3.common.torch_layers import FlattenExtractor
from stable_baselines3.dqn.policies import DQNPolicy
from torch import nn

import retrorise as rr

STATE = spaces.Box(-3, 3, (5,))
PICTURE = spaces.Box(0, 255, (40, 44, 3), np.uint8)


class Still(gym.Env):
    def __init__(self, observations, actions=None):
        self.observation_space, self.action_space = observations, actions or spaces.Discrete(3)


class Doubling(FlattenExtractor):
    def forward(self, observations):
        return 2 * super().forward(observations)


class Cube(nn.Module):
    def forward(self, x):
        return x**3


class OwnPolicy(DQNPolicy):
    def forward(self, observations, deterministic=True):
        return super().forward(-observations)


def dqn(space, policy="MlpPolicy", **options):
    return DQN(policy, Still(space), buffer_size=1, policy_kwargs=options, seed=0)


@pytest.mark.parametrize(
    ("space", "policy", "options"),
    [
        (STATE, "MlpPolicy", {"net_arch": []}),
        (STATE, "MlpPolicy", {"net_arch": [3] * 7, "activation_fn": nn.GELU}),
        (STATE, "MlpPolicy", {"activation_fn": nn.PReLU}),
        (STATE, "MlpPolicy", {"activation_fn": nn.RReLU}),
        (
            STATE,
            "MlpPolicy",
            {"activation_fn": functools.partial(nn.LeakyReLU, negative_slope=0.3)},
        ),
        (spaces.Discrete(16), "MlpPolicy", {}),
        (spaces.MultiDiscrete([3, 5]), "MlpPolicy", {}),
        (spaces.MultiBinary(6), "MlpPolicy", {}),
        (spaces.Box(0, 255, (128,), np.uint8), "MlpPolicy", {}),
        (spaces.Box(0, 9, (5, 5, 2), np.uint8), "MlpPolicy", {}),
        (PICTURE, "MlpPolicy", {}),
        (PICTURE, "CnnPolicy", {"net_arch": [9], "activation_fn": nn.ELU}),
        (spaces.Box(0, 1, (2, 40, 40)), "CnnPolicy", {"normalize_images": False}),
    ],
)
def test_any_sizes_activation_and_space(tmp_path, space, policy, options):
    model = dqn(space, policy, **options)
    for weight in model.q_net.parameters():  # so that they differ from the target network's
        weight.data += 0.01 * torch.randn_like(weight)
    model.save(tmp_path / "agent.zip")
    model.policy.set_training_mode(False)
    space.seed(0)
    observations = np.array([space.sample() for _ in range(5)])
    theirs = model.q_net(model.policy.obs_to_tensor(observations)[0]).detach().numpy()
    ours = rr.load(tmp_path / "agent.zip").q_values(observations)
    np.testing.assert_allclose(ours, theirs, rtol=1e-4, atol=1e-6)


@pytest.mark.parametrize(
    ("make", "named"),
    [
        (lambda: PPO("MlpPolicy", Still(STATE)), "PPO"),
        (lambda: A2C("MlpPolicy", Still(STATE)), "A2C"),
        (lambda: SAC("MlpPolicy", Still(STATE, STATE), buffer_size=1), "SAC"),
        (lambda: dqn(STATE, features_extractor_class=Doubling), "extractor.*Doubling"),
        (lambda: dqn(STATE, activation_fn=Cube), "activation.*Cube"),
        (lambda: dqn(STATE, activation_fn=lambda: nn.ELU(2)), "activation.*lambda"),
        (lambda: dqn(STATE, OwnPolicy), "policy class, OwnPolicy"),
        (lambda: dqn(spaces.Dict(a=STATE), "MultiInputPolicy"), "Dict observations"),
    ],
)
def test_what_cannot_be_reproduced_is_refused_by_name(tmp_path, make, named):
    make().save(tmp_path / "agent.zip")
    with pytest.raises(rr.RetroriseError, match=named):
        rr.load(tmp_path / "agent.zip")


class Touch:
    """Makes a file if it is ever unpickled."""

    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def test_no_pickle_is_opened(saved, tmp_path):
    folder, touched = tmp_path / "unpacked", tmp_path / "touched"
    zipfile.ZipFile(saved / "sb3/cartpole/CartPole-v1.zip").extractall(folder)
    data = json.loads((folder / "data").read_text())
    for entry in data.values():
        if isinstance(entry, dict) and ":serialized:" in entry:
            entry[":serialized:"] = base64.b64encode(pickle.dumps(Touch(touched))).decode()
    (folder / "data").write_text(json.dumps(data))
    assert rr.load(folder).layout.actions == 2
    torch.save(Touch(touched), folder / "policy.pth")
    with pytest.raises(rr.RetroriseError, match="a pickled"):
        rr.load(folder)
    assert not touched.exists()


def test_statistics_beside_a_zip_are_refused(saved, tmp_path):
    path = shutil.copy(saved / "sb3/cartpole/CartPole-v1.zip", tmp_path)
    assert "VecNormalize" in rr.load(path).about["assumed"]
    (tmp_path / "vec_normalize.pkl").touch()
    with pytest.raises(rr.RetroriseError, match=r"VecNormalize in vec_normalize\.pkl"):
        rr.load(path)


def add_setting(run, text):
    (config,) = run.glob("*/config.yml")
    config.write_text(f"{config.read_text()}  - - {text}\n")


def test_a_zoo_folder_gives_its_final_agent_and_its_game(copy_of):
    run = copy_of("sb3/cartpole")
    dqn(spaces.Box(-1, 1, (4,))).save(run / "best_model.zip")
    (run / "rl_model_500_steps.zip").touch()
    assert rr.load(run).task.name == "CartPole-v1"
    with pytest.raises(rr.RetroriseError, match="3 actions, but CartPole-v1"):
        rr.load(run / "best_model.zip")


def test_a_folder_from_a_model_hub_has_its_records_beside_the_zip(copy_of):
    run = copy_of("sb3/cartpole")
    for record in (run / "CartPole-v1").iterdir():
        record.rename(run / record.name)
    (run / "CartPole-v1.zip").rename(run / "dqn-CartPole-v1.zip")
    assert rr.load(run).action_names == ["LEFT", "RIGHT"]


@pytest.mark.parametrize(
    ("setting", "opens"),
    [
        ("true", False),
        ("'{''norm_obs'': True, ''norm_reward'': False}'", False),
        ("norm_reward: false", False),
        ("false", True),
        ("'{''norm_obs'': False, ''norm_reward'': True}'", True),
        ("dict(norm_obs=False)", True),
        ("norm_obs: false", True),
    ],
)
def test_the_zoos_normalisation_is_refused_unless_it_is_of_rewards(copy_of, setting, opens):
    run = copy_of("sb3/cartpole")
    add_setting(run, f"normalize\n    - {setting}")
    if opens:
        assert rr.load(run).task
    else:
        with pytest.raises(rr.RetroriseError, match="VecNormalize"):
            rr.load(run)


def test_the_zoos_atari_options_are_followed(copy_of):
    run = copy_of("sb3/space-invaders")
    (config,) = run.glob("*/config.yml")
    options = "AtariWrapper: {frame_skip: 3, terminal_on_life_loss: false}"
    config.write_text(config.read_text().replace("AtariWrapper", options))
    task = rr.load(run, noops=5).task
    assert (task.frame_skip, task.restart_on_life_loss, task.noops) == ((3, 3), False, 5)


def test_the_zoos_other_wrappers_need_the_users_own_environment(copy_of):
    run = copy_of("sb3/cartpole")
    add_setting(run, "env_wrapper\n    - rl_zoo3.wrappers.MaskVelocityWrapper")
    assert rr.load(run).task is None
    with pytest.raises(rr.RetroriseError, match="MaskVelocityWrapper"):
        rr.load(run, task="cartpole")
    assert rr.load(run, task=lambda: gym.make("CartPole-v1")).task
