"""Each learner against environments whose Q-values can be worked out by hand."""

import gymnasium as gym
import numpy as np
import pytest
import torch
from probes import Probe, finished_run, new_run

import retrorise as rr

DQN = {"reward_scale": 1, "warmup_steps": 200, "hidden": (32,), "learning_rate": 5e-3}
QUICK = {"discount": 0.5, "envs": 16, "epsilon_end": 1}
PROBES = {
    "value": (lambda s, a: (0, 1, True, False), (0,), {0: [1, 1]}),
    "observation": (lambda s, a: (0, 2 * s - 1, True, False), (0, 1), {0: [-1, -1], 1: [1, 1]}),
    "discount": (
        lambda s, a: (s + 1, s == 2, s == 2, False),
        (0,),
        {0: [0.25, 0.25], 1: [0.5, 0.5], 2: [1, 1]},
    ),
    "action": (lambda s, a: (0, 2 * a - 1, True, False), (0,), {0: [-1, 1]}),
    "action and observation": (
        lambda s, a: (0, a == s, True, False),
        (0, 1),
        {0: [1, 0], 1: [0, 1]},
    ),
    "a time limit bootstraps": (lambda s, a: (0, 1, False, True), (0,), {0: [2, 2]}),
    "a terminal at the time limit does not": (lambda s, a: (0, 1, True, True), (0,), {0: [1, 1]}),
    "a time limit bootstraps from the last state, not the next game's first": (
        lambda s, a: (1, 0, False, True) if s == 0 else (0, 1, True, False),
        (0, 0, 0, 1),
        {0: [0.5, 0.5], 1: [1, 1]},
    ),
}


@pytest.mark.parametrize("learner", ["table", "dqn"])
@pytest.mark.parametrize("probe", PROBES)
def test_q_values_are_those_worked_out_by_hand(probe, learner):
    rule, starts, expected = PROBES[probe]
    settings = QUICK | (DQN | {"batch_size": 64, "target_interval": 10} if learner == "dqn" else {})
    run = finished_run(lambda: Probe(rule, starts, learner == "table"), 6000, **settings)
    states = np.array(list(expected))
    q_values = run.agent().q_values(states if learner == "table" else states[:, None])
    np.testing.assert_allclose(q_values, list(expected.values()), atol=0.06)


def value_iteration(slippery):
    model = gym.make("FrozenLake-v1", is_slippery=slippery).unwrapped.P
    q = np.zeros((16, 4))
    for _ in range(1500):
        future = 0.99 * q.max(1)
        for state, action in np.ndindex(16, 4):
            outcomes = model[state][action]
            q[state, action] = sum(p * (r + future[to] * (not end)) for p, to, r, end in outcomes)
    return q


@pytest.mark.parametrize(
    ("task", "tolerance"), [("frozen-lake", 1e-3), ("frozen-lake-slippery", 0.05)]
)
def test_the_lakes_table_matches_value_iteration(task, tolerance):
    gentle = {"learning_rate": 0.03, "envs": 128} if "slippery" in task else {}
    learned = (
        finished_run(task, 700_000 if "slippery" in task else 200_000, epsilon_end=0.5, **gentle)
        .agent()
        .q_values(np.arange(16))
    )
    np.testing.assert_allclose(learned, value_iteration("slippery" in task), atol=tolerance)


@pytest.mark.parametrize("envs", [1, 7, 64])
def test_the_target_syncs_at_the_stated_interval(envs):
    run = new_run("cartpole", 1200, envs=envs, warmup_steps=100, batch_size=32, target_interval=25)
    dqn, in_step, update = run.learner, [], run.learner._update

    def spy(batch):
        pairs = zip(dqn.online.parameters(), dqn.target.parameters(), strict=True)
        in_step.append(all(torch.equal(*pair) for pair in pairs))
        update(batch)

    dqn._update = spy
    for _ in run.train():
        pass
    assert np.flatnonzero(in_step).tolist() == list(range(0, len(in_step), 25))
    assert len(in_step) == pytest.approx(1100 * 4 / 32, abs=2 * envs * 4 / 32 + 1)


@pytest.mark.parametrize("task", ["cartpole-pixels", "space-invaders", "space-invaders-ram"])
def test_training_evaluation_and_play_see_the_same(task, monkeypatch):
    monkeypatch.setattr("retrorise.learning.run.game_seeds", lambda *_: [5])
    monkeypatch.setattr("retrorise.rollout.playing.game_seeds", lambda *_: [5])
    run = new_run(task, 60, envs=1, epsilon_start=0, epsilon_end=0, precision="float32")
    in_training = [run.learner.replay.newest()[0].numpy() for _ in run.train()]
    agent = run.agent()
    game = rr.play(agent, max_steps=60)
    np.testing.assert_array_equal(game.observations, in_training[: len(game)])

    in_evaluation, q_values = [], agent.q_values
    monkeypatch.setattr(
        agent, "q_values", lambda batch: in_evaluation.extend(batch) or q_values(batch)
    )
    assert rr.evaluate(agent, 1, max_steps=60).scores.tolist() == [game.score]
    np.testing.assert_array_equal(game.observations, in_evaluation)
