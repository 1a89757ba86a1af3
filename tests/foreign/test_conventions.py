"""Each library's way of playing, observation for observation against the real wrappers."""

import ale_py
import cv2
import gymnasium as gym
import numpy as np
import pytest
from PIL import Image
from stable_baselines3 import DQN
from stable_baselines3.common import atari_wrappers as wrappers
from stable_baselines3.common.env_util import make_atari_env, make_vec_env
from stable_baselines3.common.vec_env import VecFrameStack, VecTransposeImage

import retrorise as rr
from retrorise.tasks.catalogue import find_task
from retrorise.tasks.conventions import played_like

gym.register_envs(ale_py)
SEED = 7


def like(library, name, **overrides):
    return played_like(library, find_task(name), None, overrides).make_env()


def random_actions(env, count=5000):
    return np.random.default_rng(0).integers(env.action_space.n, size=count).tolist()


@pytest.mark.parametrize("game", ["SpaceInvaders", "Breakout"])
def test_a_whole_atari_game_is_what_stable_baselines3_sees(game):
    theirs = VecTransposeImage(VecFrameStack(make_atari_env(f"{game}NoFrameskip-v4", seed=SEED), 4))
    ours = like("Stable-Baselines3", game)
    np.testing.assert_array_equal(ours.reset(seed=SEED)[0], theirs.reset()[0])
    score, lives_lost = 0, 0
    for action in random_actions(ours):
        observation, reward, over, _, _ = ours.step(action)
        expected, _, (life_lost,), (info,) = theirs.step([action])
        score, lives_lost = score + reward, lives_lost + life_lost
        if over:
            break
        np.testing.assert_array_equal(observation, expected[0])
    assert lives_lost >= 3
    assert score == info["episode"]["r"]


def test_atari_is_what_cleanrl_sees():
    theirs = gym.make("SpaceInvadersNoFrameskip-v4")
    theirs = wrappers.MaxAndSkipEnv(wrappers.NoopResetEnv(theirs))
    theirs = wrappers.FireResetEnv(wrappers.EpisodicLifeEnv(theirs))
    theirs = gym.wrappers.ResizeObservation(theirs, (84, 84))
    # CleanRL pins Gymnasium 0.29, which greys with OpenCV.
    grey = gym.spaces.Box(0, 255, (84, 84), np.uint8)
    theirs = gym.wrappers.TransformObservation(
        theirs, lambda frame: cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY), grey
    )
    theirs = gym.wrappers.FrameStackObservation(theirs, 4)
    ours = like("CleanRL", "space-invaders")
    np.testing.assert_array_equal(ours.reset(seed=SEED)[0], theirs.reset(seed=SEED)[0])
    lives_lost = 0
    for action in random_actions(ours, 250):
        expected, _, life_lost, _, _ = theirs.step(action)
        lives_lost += life_lost
        np.testing.assert_array_equal(
            ours.step(action)[0], theirs.reset()[0] if life_lost else expected
        )
    assert lives_lost


@pytest.mark.parametrize(
    ("library", "name", "env_id", "seen"),
    [
        ("Tensorforce", "space-invaders", "SpaceInvaders-v0", "rgb"),
        ("Tensorforce", "space-invaders-ram", "SpaceInvaders-v0", "ram"),
        ("Stable-Baselines3", "space-invaders-ram", "ALE/SpaceInvaders-v5", "ram"),
    ],
)
@pytest.mark.filterwarnings("ignore:.*out of date")
def test_unwrapped_atari_is_gymnasiums(library, name, env_id, seen):
    ours, theirs = like(library, name), gym.make(env_id, obs_type=seen)
    np.testing.assert_array_equal(ours.reset(seed=SEED)[0], theirs.reset(seed=SEED)[0])
    for action in random_actions(ours, 250):
        np.testing.assert_equal(ours.step(action)[:3], theirs.step(action)[:3])
    np.testing.assert_array_equal(ours.render(), theirs.unwrapped.ale.getScreenRGB())


def test_a_stack_of_states_is_vec_frame_stacks():
    theirs = VecFrameStack(make_vec_env("CartPole-v1", seed=SEED), 3)
    ours = like("Stable-Baselines3", "cartpole", stack=3)
    np.testing.assert_array_equal(ours.reset(seed=SEED)[0], theirs.reset()[0])
    for action in (0, 1, 1, 0):
        np.testing.assert_array_equal(ours.step(action)[0], theirs.step([action])[0][0])
    assert ours.layout.feature_names[::4] == tuple(
        f"cart position{age}" for age in (" (t−2)", " (t−1)", "")
    )


@pytest.mark.parametrize(("position", "left"), [(0.2, 145), (-2.0, 0), (2.0, 240)])
def test_cartpole_pixels_are_differences_of_crops(position, left):
    def crop(state):
        painter.state = state
        window = painter.render()[160:320, left : left + 360]
        return window, np.asarray(Image.fromarray(window).resize((90, 40), Image.BICUBIC)) / 255

    painter = gym.make("CartPole-v1", render_mode="rgb_array").unwrapped
    ours = like("Tensorforce", "cartpole-pixels")
    assert not ours.reset(seed=SEED)[0].any()
    ours.unwrapped.state = np.array([position, 0, 0, 1])
    ours.step(0)
    _, before = crop(ours.unwrapped.state)
    ours.unwrapped.state[:2] = position, 0  # only the pole moves
    observation = ours.step(0)[0]
    window, after = crop(ours.unwrapped.state)
    assert observation.any()
    np.testing.assert_allclose(observation, after - before, atol=1e-6)
    np.testing.assert_array_equal(ours.render(), window)


@pytest.mark.parametrize(
    ("fixture", "name", "actions"),
    [
        ("nes-ram/numpy", "nes-raiders-ram", ["LEFT", "RIGHT", "FIRE"]),
        (
            "nes-screen/hdf5",
            "nes-raiders",
            ["NOOP", "LEFT", "RIGHT", "FIRE", "LEFT+FIRE", "RIGHT+FIRE"],
        ),
    ],
)
def test_the_nes_is_seen_raw_on_every_frame(saved, fixture, name, actions):
    agent = rr.load(saved / "tensorforce" / fixture, task=name)
    assert agent.action_names == actions
    pad = ["B", None, "SELECT", "START", "UP", "DOWN", "LEFT", "RIGHT", "FIRE"]
    with agent.task.make_env() as ours, find_task(name).open_console() as theirs:
        ours.reset(seed=SEED)
        for action in random_actions(ours, 120):
            theirs.press(np.array([b in actions[action].split("+") for b in pad], np.uint8))
            expected = theirs.ram() if "ram" in name else theirs.screen()
            np.testing.assert_array_equal(ours.step(action)[0], expected)
    assert expected.shape in [(10_240,), (224, 240, 3)]


def test_the_zoos_cartpole_agent_chooses_as_it_does_at_home(saved):
    agent = rr.load(saved / "sb3/cartpole")
    episode = rr.play(agent, seed=SEED)
    model = DQN.load(saved / "sb3/cartpole/CartPole-v1.zip")
    chosen, _ = model.predict(np.asarray(episode.observations), deterministic=True)
    np.testing.assert_array_equal(episode.actions, chosen)
    assert set(chosen) == {0, 1}


def test_overrides_change_the_game_and_what_is_said(saved):
    path = saved / "tensorforce/atari-ram/hdf5"
    usual = rr.load(path, task="space-invaders-ram")
    assert "2 to 4 frames a step, sticky actions 0.25" in usual.about["assumed"]
    agent = rr.load(path, task="Pong", observe="ram", frame_skip=5, sticky=0, frame_cap=50)
    assert "5 frames a step, no sticky actions" in agent.about["assumed"]
    assert len(rr.play(agent)) == 10


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"frameskip": 2}, "Did you mean 'frame_skip'"),
        ({"sticky": 2}, "sticky: Input should be less than or equal to 1"),
        ({"frame_skip": [1, "x"]}, "frame_skip"),
        ({"task": None, "sticky": 0}, "To set sticky, also name the game"),
    ],
)
def test_bad_overrides_are_named(saved, settings, message):
    with pytest.raises(rr.RetroriseError, match=message):
        rr.load(saved / "tensorforce/atari-ram/hdf5", **{"task": "space-invaders-ram", **settings})


@pytest.mark.parametrize(
    ("fixture", "task", "shapes"),
    [
        ("tensorforce/cartpole/numpy", "space-invaders", r"\(4,\) and 2 .*\(210, 160, 3\) and 6"),
        ("tensorforce/atari-ram/hdf5", "space-invaders", r"\(128,\).*\(210, 160, 3\).*observe=ram"),
        ("tensorforce/frozen-lake/numpy", "FrozenLake8x8-v1", "16 states.*64 states"),
        ("sb3/space-invaders", "cartpole", r"\(4, 84, 84\).*\(4,\)"),
        ("cleanrl/space-invaders", "Breakout", "6 actions.*4 actions"),
    ],
)
def test_an_agent_and_a_task_that_do_not_fit_get_both_shapes(saved, fixture, task, shapes):
    with pytest.raises(rr.RetroriseError, match=shapes):
        rr.load(saved / fixture, task=task)


def test_the_users_own_environment_is_left_untouched(saved):
    def make_env():
        env = gym.make("CartPole-v1")
        return gym.wrappers.TransformObservation(env, lambda state: state * 0 + [1, 2, 3, 4], None)

    episode = rr.play(rr.load(saved / "cleanrl/cartpole", task=make_env), max_steps=3)
    np.testing.assert_array_equal(episode.observations, [[1, 2, 3, 4]] * 3)
    assert episode.frames.shape == (3, 400, 600, 3)


def test_the_users_own_pictures_are_turned_as_stable_baselines3_turns_them(saved):
    def make_env():
        return wrappers.AtariWrapper(gym.make("SpaceInvadersNoFrameskip-v4"))

    own = rr.load(saved / "sb3/space-invaders", task=make_env, stack=4)
    named = rr.load(saved / "sb3/space-invaders")
    np.testing.assert_array_equal(*(rr.play(a, max_steps=20).observations for a in (own, named)))
