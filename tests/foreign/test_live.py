"""The user's own modules and functions."""

import gymnasium as gym
import numpy as np
import pytest
import torch
from stable_baselines3 import DQN
from torch import nn

import retrorise as rr


def balance(states):
    lean = states[:, 2] + states[:, 3]
    return np.stack([-lean, lean], axis=1)


def test_a_function_plays():
    assert rr.evaluate(rr.load(balance, task="cartpole"), episodes=3).mean > 400


def test_a_function_gets_a_discrete_state_as_an_index():
    path = {0: 1, 4: 1, 8: 2, 9: 1, 13: 2, 14: 2}
    table = np.eye(4)[[path.get(state, 0) for state in range(16)]]
    assert rr.play(rr.load(lambda states: table[states], task="frozen-lake")).score == 1


def test_a_module_is_evaluated_without_being_changed():
    module = nn.Sequential(nn.Linear(4, 8), nn.BatchNorm1d(8), nn.Dropout(), nn.Linear(8, 2))
    module.double()[1].eval()
    states = np.random.default_rng(0).normal(size=(5, 4))
    q_values = rr.load(module, task="cartpole").q_values(states)
    assert [layer.training for layer in module] == [True, False, True, True]
    np.testing.assert_allclose(q_values, module.eval()(torch.tensor(states)).detach(), atol=1e-6)


@pytest.mark.parametrize(
    "wrap",
    [
        lambda logits: (logits, None),
        lambda logits: torch.distributions.Categorical(logits=logits),
        lambda logits: logits.tolist(),
    ],
)
def test_logits_may_come_wrapped(wrap):
    agent = rr.load(lambda states: wrap(torch.tensor(balance(states))), task="cartpole")
    np.testing.assert_allclose(np.diff(agent.q_values([[0, 0, 0.25, 0.25]])), [[1]], atol=1e-6)


@pytest.mark.parametrize("source", [balance, nn.Linear(4, 2)])
def test_q_values_need_no_task(source):
    agent = rr.load(source)
    assert agent.q_values(np.ones((3, 4))).shape == (3, 2)
    assert agent.action_names == rr.load(source, shape=4).action_names == ["action 0", "action 1"]
    with pytest.raises(rr.RetroriseError, match="task="):
        rr.play(agent)


def test_a_live_policy_plays_like_its_library(saved):
    model = DQN.load(saved / "sb3/space-invaders/SpaceInvadersNoFrameskip-v4.zip", buffer_size=1)
    live = rr.play(rr.load(model.q_net, task="space-invaders", like="sb3"), max_steps=30)
    from_file = rr.play(rr.load(saved / "sb3/space-invaders"), max_steps=30)
    np.testing.assert_allclose(live.q_values, from_file.q_values, rtol=1e-5)
    with pytest.raises(rr.RetroriseError, match=r"model\.q_net"):
        rr.load(model, task="space-invaders")


def test_a_module_takes_an_environments_own_pictures():
    def make_env():
        return gym.wrappers.AddRenderObservation(gym.make("CartPole-v1", render_mode="rgb_array"))

    agent = rr.load(lambda pictures: pictures.mean((1, 2))[:, :2], task=make_env)
    episode = rr.play(agent, max_steps=2)
    assert agent.layout.channel_axis == -1
    np.testing.assert_array_equal(episode.observations, episode.frames)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (nn.Linear(5, 2), r"cartpole's observations, of shape \(4,\).*2x4 and 5x2"),
        (nn.Linear(4, 3), "3 values .* 2 actions"),
        (lambda states: balance(states).argmax(1), r"gave shape \(2,\)"),
    ],
)
def test_one_that_does_not_fit_is_told_why(source, message):
    with pytest.raises(rr.RetroriseError, match=message):
        rr.load(source, task="cartpole")


def test_a_module_with_no_task_is_explained():
    left_and_right = nn.Sequential(nn.AdaptiveAvgPool2d((1, 2)), nn.Flatten())
    saliency = rr.explain(rr.load(left_and_right), np.ones((1, 16, 16)), fill=0, grid=4, masks=256)
    assert saliency.maps[0, :, :8].mean() > 0 > saliency.maps[0, :, 8:].mean()
