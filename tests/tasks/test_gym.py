import gymnasium as gym
import numpy as np
import pytest
from probes import Pictures, Probe, holder

import retrorise as rr
from retrorise.tasks.catalogue import NAMED, find_task
from retrorise.tasks.summaries import SUMMARIES


@pytest.mark.parametrize("form", ["channel-last", "channel-first", "grey", "float"])
def test_images_keep_their_orientation(form, tmp_path):
    picture = np.zeros((60, 168, 3), np.uint8)
    picture[:10, -20:, 0] = 255  # red, at the top right
    given, high = {
        "channel-last": (picture, 255),
        "channel-first": (picture.transpose(2, 0, 1), 255),
        "grey": (picture[..., 0], 255),
        "float": (picture / np.float32(255), 1),
    }[form]
    few = {"envs": 2, "warmup_steps": 8, "batch_size": 8, "validation_games": 0}
    agent = rr.train(lambda: Pictures(given, high), tmp_path, steps=16, progress=False, **few)
    game = rr.play(agent)
    seen = game.observations[0]
    assert seen.shape == (4 if form == "grey" else 12, 30, 84)
    assert (seen[0, :5, -10:] == 255).all()
    assert seen[0].sum() == 255 * 50
    np.testing.assert_array_equal(game.frames[0][..., 0], picture[..., 0])


def test_continuous_actions_are_refused(tmp_path):
    with pytest.raises(rr.RetroriseError, match=r"Pendulum-v1.*Box.*Discrete"):
        rr.train("Pendulum-v1", tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_actions_need_not_start_at_zero():
    def make():
        env = Probe(lambda state, action: (0, action, True, False))
        env.action_space = gym.spaces.Discrete(3, start=-1)
        return env

    assert rr.play(holder(make, 0)).score == -1


@pytest.mark.parametrize(
    ("name", "kind", "shape"),
    [
        ("Blackjack-v1", "discrete", ()),
        ("acrobot-v1", "state", (6,)),
        ("Frozen_Lake", "discrete", ()),
    ],
)
def test_observation_spaces_choose_the_kind(name, kind, shape):
    layout = find_task(name).layout()
    assert (layout.kind, layout.observation_shape) == (kind, shape)


def test_a_state_game_can_be_seen_through_its_screen():
    assert find_task("MountainCar-v0", observe="screen").layout().observation_shape == (12, 56, 84)


def test_a_game_with_no_time_limit_still_ends():
    assert rr.evaluate(holder("CliffWalking-v1", 0, step_cap=50), 1).lengths.tolist() == [50]


def test_every_named_task_is_listed():
    assert set(SUMMARIES) == set(NAMED)
