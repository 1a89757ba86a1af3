import logging

import numpy as np
import pytest
import torch
from probes import Probe, finished_run, new_run

import retrorise as rr
from retrorise.agents.file import weights_of
from retrorise.learning import training
from retrorise.rollout.seeds import Purpose, game_seeds

SMALL = {"envs": 4, "warmup_steps": 100, "batch_size": 16, "samples_per_step": 1}


def weights(agent):
    return np.concatenate([array.ravel() for array in weights_of(agent.network).values()])


def test_the_lake_is_crossed_every_time(lake):
    assert rr.evaluate(lake, 20).mean == 1


def test_cartpole_is_learned(cartpole):
    assert rr.evaluate(cartpole, 20).mean > 5 * rr.evaluate(cartpole, 20, epsilon=1).mean


def test_a_game_with_no_preset_is_learned(tmp_path):
    agent = rr.train("Acrobot-v1", tmp_path, steps=60_000, progress=False, validation_games=0)
    assert rr.evaluate(agent, 10).mean > -150  # random play scores -500


@pytest.mark.parametrize("task", ["cartpole", "cartpole-pixels", "space-invaders"])
def test_a_step_budget_repeats_exactly(task, tmp_path):
    def run(name, seed, **more):
        settings = SMALL | {"validation_games": 0} | more
        return rr.train(task, tmp_path / name, steps=403, seed=seed, progress=False, **settings)

    first, again, other = run("a", 1), run("b", 1, save_seconds=0.2), run("c", 2)
    np.testing.assert_array_equal(weights(first), weights(again))
    assert (weights(first) != weights(other)).any()
    assert first.about["steps"] == 403


def test_a_time_budget_ends_the_run(tmp_path):
    agent = rr.train("cartpole", tmp_path, minutes=0.005, progress=False, validation_games=0)
    assert agent.about["seconds"] >= 0.3


def test_training_leaves_the_users_generator_and_threads_alone(tmp_path):
    before, threads = torch.get_rng_state(), torch.get_num_threads()
    rr.train("cartpole", tmp_path, steps=300, progress=False, **SMALL)
    assert torch.equal(before, torch.get_rng_state())
    assert torch.get_num_threads() == threads


def test_a_late_collapse_does_not_cost_the_agent(tmp_path, monkeypatch, caplog):
    train = training.Run.train

    def collapsing(run):
        yield from train(run)
        run.learner.agent.table[:] = 0

    monkeypatch.setattr(training.Run, "train", collapsing)
    with caplog.at_level(logging.WARNING):
        agent = rr.train("frozen-lake", tmp_path, steps=40_000, progress=False)
    assert rr.evaluate(agent, 5).mean == rr.evaluate(tmp_path, 5).mean == 1
    assert agent.about["steps"] < 40_000
    assert "Keeping the agent of step" in caplog.text


def test_a_sound_last_agent_is_kept(lake):
    assert lake.about["steps"] == 40_000
    assert len(list((lake.folder / "snapshots").iterdir())) == 7


def test_no_two_purposes_share_a_game():
    seeds = [game_seeds(purpose, seed, 64) for purpose in Purpose for seed in range(20)]
    assert len(np.unique(seeds)) == np.size(seeds)


@pytest.mark.parametrize(
    ("task", "shape", "replay_size", "epsilon"),
    [
        ("cartpole", (4,), 50_000, 0),
        ("cartpole-pixels", (6, 40, 90), 10_000, 0.05),
        ("space-invaders-ram", (128,), 10_000, 0),
        ("space-invaders", (1, 105, 80), 10_000, 0),
        ("nes-raiders", (1, 128, 120), 1_000, 0.05),
    ],
)
def test_the_classic_preset_runs_the_published_settings(task, shape, replay_size, epsilon):
    run = finished_run(task, 42, "classic", workers=0)
    assert run.plan.layout.observation_shape == shape
    assert (run.settings.replay_size, run.epsilon, run.learning_rate) == (
        replay_size,
        epsilon,
        1e-3,
    )
    assert run.learner.updates == 1  # one batch of 32 to begin with, then every 8 steps
    assert 64 in [len(weight) for weight in run.learner.online.parameters()]


def test_the_classic_table_decays_epsilon_by_episode():
    run = finished_run("cartpole-table", 30_000, "classic")
    assert run.agent().table.shape == (30 * 30 * 50 * 50, 2)
    assert run.epsilon == pytest.approx(0.99995 ** len(run.log)) != 1


def test_the_users_own_environment_is_named_again_to_play(tmp_path):
    def coin():
        return Probe(lambda state, action: (0, action == state, True, False), (0, 1), discrete=True)

    rr.train(coin, tmp_path, steps=2000, progress=False)
    reopened = rr.load(tmp_path)
    assert reopened.q_values([0, 1]).argmax(1).tolist() == [0, 1]
    with pytest.raises(rr.RetroriseError, match="task=make_env"):
        rr.evaluate(reopened)
    assert rr.evaluate(rr.load(tmp_path, task=coin)).mean == 1


def test_bfloat16_gives_nearly_the_q_values_of_float32():
    dqn = new_run("cartpole-pixels", 100, precision="bfloat16").learner
    screens = np.random.default_rng(0).integers(256, size=(4, 4, 32, 120), dtype=np.uint8)
    quick = dqn._q(dqn.online, torch.from_numpy(screens)).detach().cpu().numpy()
    np.testing.assert_allclose(quick, dqn.agent.q_values(screens), atol=5e-3)
