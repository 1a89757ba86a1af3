"""Console games as tasks: their names, their rules of play, and the one emulator."""

import gzip
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import ale_py
import cv2
import numpy as np
import psutil
import pytest

import retrorise as rr
from retrorise.errors import RetroriseError
from retrorise.tasks.catalogue import find_task
from retrorise.tasks.games import RESET
from retrorise.tasks.retro import NAMED, find, roms
from retrorise.tasks.retro.buttons import button_masks, default_actions
from retrorise.tasks.retro.integration import ALLOW_LUA, RAIDERS

SCREEN, RAM = NAMED["nes-raiders"], NAMED["nes-raiders-ram"]
ACTIONS = np.random.default_rng(0).integers(6, size=60).tolist()


def record(games, count=1, actions=ACTIONS):
    """Each game's frames and rewards, when all take the same actions."""
    steps = [games.step(np.full(count, action)) for action in [RESET, *actions]]
    return [[(hash(s.frames[i].tobytes()), s.rewards[i]) for s in steps] for i in range(count)]


def alone(task, seed):
    with task.games([seed]) as games:
        return record(games)[0]


@pytest.mark.parametrize("name", ["Airstriker-Genesis", "airstriker-genesis-V0"])
def test_an_id_is_found_with_or_without_its_version(name):
    assert find_task(name) == find("Airstriker-Genesis-v0")
    assert find(name).name == "Airstriker-Genesis"


@pytest.mark.parametrize("name", ["CartPole-v1", "nes", "Genesis", "ALE/Pong-v5"])
def test_other_names_are_not_claimed(name):
    assert find(name) is None


@pytest.mark.parametrize(
    ("name", "fields", "message"),
    [
        ("Airstrikr-Genesis", {}, "Did you mean 'Airstriker-Genesis'"),
        ("Airstriker-Genesis", {"state": "Level2"}, "Did you mean 'Level1'"),
        ("Airstriker-Genesis", {"scenario": "contest"}, "has no contest.json"),
        ("Airstriker-Genesis", {"sticky": 2}, "sticky"),
        ("Mine-Nes", {"integration": "no/such/folder"}, "does not exist"),
        ("nes-raiders", {"state": "Level1"}, "has no start states"),
        ("nes-raiders", {"buttons": "LEFT,JUMP"}, "no Nes button 'JUMP'"),
        ("nes-raiders-ram", {"addresses": [5000]}, "no RAM at address 5000"),
        ("nes-space-invaders", {}, "retrorise roms add PATH.*f663d004.*nes-raiders"),
        ("SpaceInvaders-Nes-v0", {"observe": "ram"}, "retrorise roms add PATH"),
    ],
)
def test_a_mistake_is_named(name, fields, message):
    with pytest.raises(RetroriseError, match=message):
        find_task(name, **fields).games([0])


def test_without_stable_retro_the_package_imports_and_an_id_names_the_extra():
    script = (
        "import sys; sys.modules['stable_retro'] = None\n"
        "from retrorise.tasks.retro import find\n"
        "assert find('Pong') is None and 'torch' not in sys.modules\n"
        "find('Airstriker-Genesis')"
    )
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert 'pip install ".[retro]"' in result.stderr.splitlines()[-1]


def test_the_nes_games_have_six_actions_and_name_their_bytes():
    layout = RAM.layout()
    pressed = [np.flatnonzero(mask).tolist() for mask in button_masks("Nes", layout.action_names)]
    assert pressed == [[], [6], [7], [8], [6, 8], [7, 8]]
    assert layout.frame_shape == (2048,)
    assert layout.feature_names[83:85] == ("83: gameover", "byte 84")
    assert SCREEN.layout().observation_shape == (4, 84, 84)


def test_buttons_and_addresses_are_taken_as_typed():
    layout = find_task(RAM, buttons="noop, left + a", addresses="41, 0").layout()
    assert layout.action_names == ("NOOP", "LEFT+A")
    assert layout.feature_names == ("41: lives", "0: cannon's x")
    with find_task(RAM, addresses=[41, 0]).make_env() as env:
        assert env.reset(seed=0)[0].tolist() == [2, 96]


def test_every_console_has_default_actions():
    import stable_retro

    for system in stable_retro.data.EMU_INFO:
        masks = button_masks(system, default_actions(system, []))
        assert 8 <= len({mask.tobytes() for mask in masks}) == len(masks) <= 17


def test_a_scenario_that_lists_its_buttons_decides_the_default_actions(custom_game):
    folder = custom_game(scenario={"actions": [[[], ["LEFT"]], [[], ["START"]]]})
    assert find(str(folder)).buttons[5:] == ("START", "LEFT+START", "RIGHT+START")


def test_a_large_ram_is_cut_to_its_busiest_bytes_and_the_known_ones(their_env):
    with their_env(RAIDERS):  # even choosing them must not need this process's emulator
        task = find("Airstriker-Genesis", observe="ram")
    lives = task.layout().feature_names.index("16712283: lives, byte 2")
    with task.games([0]) as games:
        frames = np.array([games.step(np.array([a])).frames[0] for a in [RESET, *ACTIONS]])
    assert frames.shape[1] == len(task.addresses) == 2048
    assert frames[0, lives] == 3
    assert np.ptp(frames, axis=0).astype(bool).sum() > 50


def test_2_kb_of_ram_get_a_narrow_first_layer(tmp_path):
    settings = {"steps": 4, "envs": 1, "validation_games": 0, "progress": False}
    wide = rr.train("Airstriker-Genesis", tmp_path, observe="ram", **settings)
    assert sum(weights.numel() for weights in wide.network.parameters()) < 5e6


def test_steps_match_stable_retro_under_a_frame_skip(their_env):
    masks = button_masks("Nes", SCREEN.buttons)
    with their_env(RAIDERS) as env:
        env.reset()
        expected = []
        for action in ACTIONS:
            screens, rewards, *_ = zip(*(env.step(masks[action]) for _ in range(4)), strict=True)
            expected.append((np.maximum(*screens[2:]), sum(rewards)))
    assert sum(reward for _, reward in expected) > 0

    with find_task(SCREEN, sticky=0, random_start=0).games([0]) as games:
        games.step(np.array([RESET]))
        for action, (picture, reward) in zip(ACTIONS, expected, strict=True):
            step = games.step(np.array([action]))
            grey = cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)
            small = cv2.resize(grey, (84, 84), interpolation=cv2.INTER_AREA)
            np.testing.assert_array_equal(games.picture(), picture)
            np.testing.assert_array_equal(step.frames[0, 0], small)
            assert step.rewards[0] == reward


@pytest.mark.parametrize("chance", [{"sticky": 0}, {"random_start": 0}])
def test_games_differ_by_seed_and_repeat_from_one(chance):
    task = find_task(RAM, **chance)
    with task.games([1, 2, 1]) as games:
        first, second, again = record(games, 3)
    assert first == again == alone(task, 1) != second


def test_lost_lives_and_the_frame_cap_are_reported():
    with RAM.games([0]) as games:
        steps = [games.step(np.array([RESET]))]
        while not steps[-1].ended:
            steps.append(games.step(np.array([0])))
    assert sum(step.life_lost[0] for step in steps) == 3 and steps[-1].terminated
    with find_task(RAM, frame_cap=12).games([0]) as games:
        capped = [games.step(np.array([action])).truncated[0] for action in (RESET, 0, 0, 0)]
    assert capped == [False, False, False, True]


def test_a_custom_folder_can_add_a_start_state_to_an_installed_game(tmp_path, their_env):
    with their_env(RAIDERS) as env:
        env.data["lives"] = 0
        (tmp_path / "Raiders-Nes-v0").mkdir()
        (tmp_path / "Raiders-Nes-v0/Last.state").write_bytes(gzip.compress(env.em.get_state()))
    with find(RAIDERS, integration=tmp_path, state="Last").make_env() as env:
        assert env.reset(seed=0)[1]["lives"] == 0


def test_two_different_games_can_be_open_at_once_and_leave_no_process():
    airstriker, before = find("Airstriker-Genesis"), set(psutil.Process().children())
    with SCREEN.games([1]) as nes, airstriker.games([1]) as genesis:
        together = record(genesis)[0], record(nes)[0]
    assert together == (alone(airstriker, 1), alone(SCREEN, 1))
    assert set(psutil.Process().children()) <= before


def test_games_open_beside_the_users_own_environment(their_env):
    with their_env("Airstriker-Genesis"):
        beside = alone(SCREEN, 1)
    assert beside == alone(SCREEN, 1)


def test_threads_can_share_the_emulator():
    with ThreadPoolExecutor(3) as pool:
        threaded = list(pool.map(alone, [SCREEN] * 3, range(3)))
    assert threaded == [alone(SCREEN, seed) for seed in range(3)]


def test_a_lua_script_needs_consent_and_each_game_keeps_its_own(custom_game, monkeypatch):
    folder = custom_game(scenario={"scripts": ["count.lua"], "reward": {"script": "lua:count"}})
    (folder / "count.lua").write_text("n = 0\nfunction count() n = n + 1 return n end")
    with pytest.raises(RetroriseError, match=ALLOW_LUA):
        find(str(folder))
    monkeypatch.setenv(ALLOW_LUA, "1")
    with find(str(folder), random_start=0).games([0, 1]) as games:
        played = record(games, 2, [0, 0])
    assert [[reward for _, reward in game] for game in played] == [[0, 14, 30]] * 2


def test_a_console_without_exact_states_plays_from_the_library():
    [finding] = roms.add(Path(ale_py.roms.get_rom_path("asterix")))
    task = find(finding.game, observe="ram")
    with task.games([1, 1]) as games:
        first, second = record(games, 2)
    assert first == second and len(set(first)) > 50
    assert task.layout().frame_shape == (128,)
    assert task.suggested_settings()["envs"] <= 16


def test_an_agent_trains_reopens_and_is_evaluated_while_it_trains(tmp_path):
    scores = []

    def evaluate_meanwhile(_):
        if len(scores) < 3:
            scores.append(alone(RAM, 1))

    small = {"envs": 4, "warmup_steps": 100, "replay_size": 1000, "validation_games": 0}
    run = tmp_path / "run"
    rr.train("nes-raiders-ram", run, steps=400, workers=0, progress=evaluate_meanwhile, **small)
    assert scores and all(score == alone(RAM, 1) for score in scores)
    agent = rr.load(run)
    episode = rr.play(agent, seed=1, max_steps=50)
    assert agent.task == RAM
    assert episode.frames.shape == (len(episode), 224, 240, 3)
    assert episode.score == rr.evaluate(agent, 1, seed=1, max_steps=50).mean
