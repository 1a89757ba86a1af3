"""Our own game, on the real emulator."""

import itertools
import shutil
import subprocess

import numpy as np
import pytest
from support import require_program

from retrorise.tasks.retro import NAMED
from retrorise.tasks.retro.buttons import button_masks
from retrorise.tasks.retro.integration import RAIDERS, RAIDERS_FOLDER, SPACE_INVADERS, Integration

TASK = NAMED["nes-raiders-ram"]
NOOP, LEFT, RIGHT, FIRE, LEFT_FIRE, RIGHT_FIRE = range(6)
AT = {name.partition(": ")[2]: at for at, name in enumerate(TASK.layout().feature_names)}


def skilful(ram):
    """Step out from under a low bomb, or else line up with the nearest column and fire."""
    byte = {name: int(ram[at]) for name, at in AT.items()}
    x = byte["cannon's x"]
    for bomb in "123":
        aim = byte[f"aim of bomb {bomb}"]
        if byte[f"y of bomb {bomb}"] > 150 and abs(aim - x) < 20:
            return LEFT_FIRE if 44 < x < aim or x > 212 else RIGHT_FIRE
    lead = (120 if byte["fleet's direction"] == 4 else -120) // (4 + byte["raiders left"] // 2)
    living = [n for n in range(6) if byte[f"raiders alive in column {n + 1}"]]
    offsets = [(byte["fleet's x"] + 24 * n + 6) % 256 + lead - x for n in living]
    offset = min(offsets, key=abs, default=0)
    return FIRE if abs(offset) < 6 else LEFT if offset < 0 else RIGHT


def play(policy, seed):
    """Each step's RAM, and the score."""
    with TASK.make_env() as env:
        rams, score, over = [env.reset(seed=seed)[0]], 0, False
        while not over:
            ram, reward, over, *_ = env.step(policy(rams[-1]))
            rams.append(ram)
            score += reward
        return np.array(rams), score


@pytest.fixture(scope="module")
def good_game():
    return play(skilful, seed=0)


def test_the_source_builds_the_committed_rom(tmp_path):
    require_program("ca65")
    copy = shutil.copytree(
        RAIDERS_FOLDER, tmp_path / "raiders", ignore=lambda *_: ["rom.nes", "rom.sha"]
    )
    subprocess.run([require_program("make"), "-C", copy], check=True)
    for name in ("rom.nes", "rom.sha"):
        assert (copy / name).read_bytes() == (RAIDERS_FOLDER / name).read_bytes()


@pytest.mark.parametrize("name", ["data.json", "scenario.json"])
def test_it_is_scored_and_ended_as_space_invaders_is(name):
    ours, theirs = (Integration.locate(game).read_json(name) for game in (RAIDERS, SPACE_INVADERS))
    assert ours == theirs


def test_aiming_and_dodging_beat_random_and_held_play(good_game):
    luck = np.random.default_rng(0)
    mindless = [lambda _: luck.integers(6), *(lambda _, held=held: held for held in range(3, 6))]
    best = max(np.mean([play(policy, seed)[1] for seed in range(3)]) for policy in mindless)
    assert good_game[1] > 6 * best > 0


def test_rewards_add_up_to_the_digits_shown(good_game):
    rams, score = good_game
    digits = rams[-1, AT["score digit 1"] : AT["score digit 5"] + 1]
    assert score == int("".join(map(str, digits))) * 10


def test_each_wave_is_a_full_fleet_worth_600_points(good_game):
    rams, _ = good_game
    new_waves = rams[1:][np.diff(rams[:, AT["wave"]]) > 0]
    scores = 10 * np.ascontiguousarray(new_waves[:, 34:36]).view("<u2")[:, 0]
    assert len(new_waves) >= 2
    assert scores.tolist() == [600 * (wave + 1) for wave in range(len(new_waves))]
    assert (new_waves[:, AT["raiders left"]] == 24).all()


def test_the_bytes_declared_constant_stay_zero(good_game):
    rams, _ = good_game
    constant = np.array(TASK.layout().high) == 0
    assert constant.sum() > 1900
    assert not rams[:, constant].any()


def test_standing_still_loses_three_lives_and_then_the_game():
    rams, score = play(lambda _: NOOP, seed=0)
    states = rams[:, [AT["lives"], AT["gameover"]]].view("i1").tolist()
    assert [state for state, _ in itertools.groupby(states)] == [
        [2, 0],
        [1, 0],
        [0, 0],
        [-1, 0],
        [-1, -1],
    ]
    assert score == 0


def test_a_shield_takes_three_shots_to_hole():
    right, fire = button_masks("Nes", ["RIGHT", "FIRE"])
    with TASK.open_console() as console:
        while console.ram()[AT["cannon's x"]] < 124:
            console.press(right)
        strengths = []
        for _ in range(20):
            strengths.append(console.ram()[AT["middle shield, block 2"]])
            console.press(fire)
    assert [strength for strength, _ in itertools.groupby(strengths)] == [3, 2, 1, 0]


def test_a_fleet_that_lands_ends_the_game_with_lives_to_spare(their_env):
    with their_env(RAIDERS) as env:
        env.reset()
        lives = []
        for _ in range(10_000):
            env.data.memory.assign(AT["time to the next bomb"], "|u1", 99)
            env.em.step()
            lives.append(env.data["lives"])
            if env.data["gameover"]:
                break
        assert set(lives) == {2, -1}
        assert env.get_ram()[AT["fleet's line"]] == 15


def test_the_screen_shows_what_the_named_bytes_say(good_game):
    with TASK.make_env() as env:
        ram, _ = env.reset(seed=0)
        for _ in range(60):
            ram, *_ = env.step(skilful(ram))
        for _ in range(8):  # the picture trails the memory by a frame, so hold still
            ram, *_ = env.step(NOOP)
        lit = env.render().any(axis=2)
    overscan = 8
    assert np.flatnonzero(lit[206 - overscan]).mean() + overscan == ram[AT["cannon's x"]] - 0.5
    for row, column in itertools.product(range(4), range(6)):
        y = 8 * (int(ram[AT["fleet's line"]]) + 2 * row) - overscan
        x = (int(ram[AT["fleet's x"]]) + 24 * column) % 256 - overscan
        alive = ram[AT[f"raiders alive in column {column + 1}"]] >> row & 1
        assert (lit[y : y + 8, max(x, 0) : x + 12].sum() > 25) == alive
