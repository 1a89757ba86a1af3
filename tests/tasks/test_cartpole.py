import cv2
import gymnasium as gym
import numpy as np
import pytest

from retrorise.tasks.cartpole_drawing import draw_strips
from retrorise.tasks.catalogue import find_task
from retrorise.tasks.games import RESET


@pytest.mark.parametrize("skill", [0.0, 1.0])
def test_the_batch_plays_as_gymnasium_does(skill):
    seeds, luck = [3, 4, 5], np.random.default_rng(0)
    envs = [gym.make("CartPole-v1") for _ in seeds]
    games = find_task("cartpole").games(seeds)
    step = games.step(np.full(3, RESET))
    np.testing.assert_allclose(
        step.frames, [e.reset(seed=s)[0] for e, s in zip(envs, seeds, strict=True)]
    )
    ends = np.zeros(2, int)
    for _ in range(510):
        balancing = step.frames @ [0.1, 0.5, 10, 2] > 0
        actions = np.where(luck.random(3) < skill, balancing, luck.integers(2, size=3))
        actions[step.ended] = RESET
        step = games.step(actions)
        for i, env in enumerate(envs):
            theirs = (env.reset()[0], 0, False, False) if actions[i] < 0 else env.step(actions[i])
            np.testing.assert_allclose(step.frames[i], theirs[0], atol=1e-5)
            assert (step.rewards[i], step.terminated[i], step.truncated[i]) == theirs[1:4]
        ends += step.terminated.sum(), step.truncated.sum()
    assert ends[int(skill)] >= 3


def test_strips_match_gymnasiums_frames_scaled_down():
    env = gym.make("CartPole-v1", render_mode="rgb_array").unwrapped
    states = np.random.default_rng(0).uniform([-2.45, 0, -0.25, 0], [2.45, 0, 0.25, 0], (60, 4))
    for state, strip in zip(states, draw_strips(states[:, 0], states[:, 2]), strict=True):
        env.state = state
        grey = cv2.cvtColor(env.render(), cv2.COLOR_RGB2GRAY)
        assert (grey[:160] == 255).all() and (grey[320:] == 255).all()
        theirs = cv2.resize(grey[160:320], (120, 32), interpolation=cv2.INTER_AREA)
        error = np.abs(strip[0].astype(int) - theirs)
        # Gymnasium snaps corners to whole pixels, each a fifth of ours.
        assert error.max() <= 0.3 * 255
        assert error.mean() < 0.3


def test_a_movement_smaller_than_a_pixel_shows():
    still, moved = draw_strips(np.array([0.0, 0.002]), np.zeros(2))
    assert (still != moved).any()
