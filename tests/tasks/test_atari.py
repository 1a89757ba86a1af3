import ale_py
import gymnasium as gym
import numpy as np
import pytest
from probes import finished_run, holder

import retrorise as rr
from retrorise.tasks.catalogue import find_task
from retrorise.tasks.games import RESET

gym.register_envs(ale_py)
NOOP, FIRE = 0, 1


@pytest.mark.parametrize(
    "name",
    [
        "space-invaders",
        "space-invaders-ram",
        "ALE/Pong-v5",
        "ale/pong-v5",
        "PongNoFrameskip-v4",
        "PongDeterministic-v4",
        "Pong-v4",
        "Pong-v0",
        "Pong-ram-v4",
        "ALE/Pong-ram-v5",
        "ms-pacman",
    ],
)
def test_every_id_advances_four_frames_a_step(name):
    env = find_task(name).make_env()
    env.reset(seed=0)
    before = env.ale.getEpisodeFrameNumber()
    for _ in range(10):
        env.step(NOOP)
    assert env.ale.getEpisodeFrameNumber() - before == 40
    assert env.task.observe == ("ram" if "-ram" in name else "screen")


def test_every_registered_atari_id_is_played_by_our_rules():
    ids = [name for name, spec in gym.registry.items() if "ale_py" in str(spec.entry_point)]
    assert len(ids) > 100
    assert {name: find_task(name).rom for name in ids} == {
        name: gym.spec(name).kwargs["game"] for name in ids
    }
    assert find_task("Blackjack-v1").kind == "gym"


@pytest.mark.parametrize("observe", ["ram", "screen"])
def test_frames_and_rewards_are_those_of_gymnasium(observe):
    theirs = gym.make(
        "ALE/SpaceInvaders-v5",
        frameskip=4 if observe == "ram" else 1,
        repeat_action_probability=0,
        obs_type="ram" if observe == "ram" else "grayscale",
    )
    if observe == "screen":
        theirs = gym.wrappers.AtariPreprocessing(theirs, noop_max=0)
    ours = find_task("space-invaders", observe=observe, sticky=0).make_env()
    ours.reset(seed=0), theirs.reset(seed=0)
    total = 0
    for action in np.random.default_rng(0).integers(6, size=200).tolist():
        mine, other = ours.step(action), theirs.step(action)
        np.testing.assert_array_equal(mine[0].squeeze(), other[0])
        assert mine[1:4] == other[1:4]
        total += mine[1]
    assert total > 0


def test_actions_stick_on_a_quarter_of_frames():
    env = find_task("space-invaders-ram").make_env()
    env.reset(seed=0)
    emulator, pressed = env.ale, []

    class Spy:
        def __getattr__(self, name):
            return getattr(emulator, name)

        def act(self, action):
            pressed.append(action)
            return 0

    env.ale = Spy()
    for step in range(4000):
        env.step(step % 2)
    late = [pressed[4 * step] != env.actions[step % 2] for step in range(4000)]
    assert np.mean(late) == pytest.approx(0.25, abs=0.03)


def test_a_lost_life_does_not_restart_the_game():
    game = rr.play(holder("space-invaders-ram", FIRE))
    deaths = np.flatnonzero(game.lives_lost)
    assert len(deaths) >= 2
    aliens_left, lives = game.observations[deaths[0] + 20][[17, 73]]
    assert aliens_left < 36
    assert lives == 2


def test_the_logged_score_is_the_raw_total_over_all_lives():
    run = finished_run("space-invaders-ram", 1500, envs=1, epsilon_end=1, workers=0)
    replay, (_, _, score, length, _) = run.learner.replay, run.log.rows[0]
    last_ram = replay.frames[int(length), 0]
    on_screen = int(f"{last_ram[102]:x}{last_ram[104]:02x}")  # the game counts in decimal digits
    assert score == on_screen > 0
    assert replay.terminal[: int(length), 0].sum() == 3


def test_an_agent_that_never_fires_stops_at_the_frame_cap():
    assert find_task("ALE/Breakout-v5").frame_cap == 108_000
    result = rr.evaluate(holder("ALE/Breakout-v5", NOOP, frame_cap=2000), episodes=1)
    assert result.lengths.tolist() == [500]
    with find_task("ALE/Breakout-v5", frame_cap=8).games([0]) as games:
        last = [games.step(np.array([order])) for order in (RESET, NOOP, NOOP)][-1]
    assert last.truncated[0] and not last.terminated[0]
