"""The bare console against stable-retro's own environment."""

import gzip

import numpy as np
import pytest
import stable_retro
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from retrorise.errors import RetroriseError
from retrorise.tasks.retro import NAMED, find
from retrorise.tasks.retro.buttons import button_masks
from retrorise.tasks.retro.integration import (
    RAIDERS,
    SPACE_INVADERS,
    Integration,
    installed_games,
)
from retrorise.tasks.retro.memory import all_addresses, known_bytes
from retrorise.tasks.retro.rules import OPERATIONS


def random_presses(task, frames, seed=0):
    masks = button_masks(task.locate().system(), task.buttons)
    choices = np.random.default_rng(seed).integers(len(masks), size=frames // 5)
    return [masks[choice] for choice in choices.repeat(5)]


@pytest.mark.parametrize("game", [RAIDERS, "Airstriker-Genesis"])
def test_games_that_take_turns_match_stable_retro_frame_for_frame(game, their_env):
    task = find(game)
    own_ram = slice(2048 if game == RAIDERS else None)  # stable-retro leaves junk in the rest
    presses, others = random_presses(task, 900), random_presses(task, 900, seed=1)
    with their_env(game) as env:
        env.reset()
        expected = []
        for mask in presses:
            screen, reward, over, *_ = env.step(mask)
            ram = env.get_ram()[own_ram]
            expected.append((hash(screen.tobytes()), hash(ram.tobytes()), reward, over))
    assert any(reward for _, _, reward, _ in expected)

    with task.open_console() as console, task.open_console() as other:
        for mask, other_mask, frame in zip(presses, others, expected, strict=True):
            reward, over = console.press(mask)
            other.press(other_mask)
            screen, ram = console.screen(), console.ram()[own_ram]
            assert (hash(screen.tobytes()), hash(ram.tobytes()), reward, over) == frame


def test_the_nes_gives_its_whole_screen_and_all_its_memory():
    with NAMED["nes-raiders"].open_console() as console:
        assert console.screen().shape == (224, 240, 3)
        assert console.ram().shape == (10_240,)
        assert not console.ram()[2048:].any()


def test_genesis_addresses_are_those_that_stable_retro_reads(their_env):
    with find("Airstriker-Genesis").open_console() as console:
        addresses, ram = all_addresses(console)[:2000].tolist(), console.ram()[:2000].tolist()
    with their_env("Airstriker-Genesis") as env:
        env.reset()
        assert [env.data.memory.extract(address, "|u1") for address in addresses] == ram


VARIABLES = {
    "x": {"address": 0, "type": "|u1"},
    "clock": {"address": 31, "type": "|i1", "mask": 3},
    "luck": {"address": 32, "type": "|i1"},
}
MEASURE = {
    "measurement": st.sampled_from(["absolute", "delta"]),
    "op": st.sampled_from(sorted(filter(None, OPERATIONS))),
    "reference": st.integers(-3, 3),
}
WEIGHT = st.sampled_from([-2.0, 0.5, 10.0])
PAYMENT = st.fixed_dictionaries({}, optional=MEASURE | {"reward": WEIGHT, "penalty": WEIGHT})
NAME = st.sampled_from(sorted(VARIABLES))
REWARD = st.fixed_dictionaries(
    {"variables": st.dictionaries(NAME, PAYMENT, min_size=1)}, optional={"time": PAYMENT}
)
END = {
    "variables": st.dictionaries(NAME, st.fixed_dictionaries({}, optional=MEASURE)),
    "condition": st.sampled_from(["any", "all"]),
}
NODES = st.dictionaries(st.sampled_from("ab"), st.fixed_dictionaries({}, optional=END))


@settings(
    max_examples=40,
    derandomize=True,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(reward=REWARD, done=st.fixed_dictionaries({}, optional=END | {"nodes": NODES}))
def test_any_scenario_is_judged_as_stable_retro_judges_it(
    custom_game, monkeypatch, reward, done, their_env
):
    monkeypatch.setattr(stable_retro.retro_env.gc, "collect", lambda: 0)  # most of the time here
    folder = custom_game(data={"info": VARIABLES}, scenario={"reward": reward, "done": done})
    task = find(str(folder))
    presses = random_presses(task, 30)
    with their_env(folder) as env:
        env.reset()
        expected = [env.step(mask)[1:3] for mask in presses]
    with task.open_console() as console:
        assert [console.press(mask) for mask in presses] == expected


def test_a_scenario_can_crop_the_screen(custom_game, their_env):
    folder = custom_game(scenario={"crop": [16, 32, 100, 0]})
    with their_env(folder) as env:
        expected, _ = env.reset()
    with find(str(folder)).open_console() as console:
        np.testing.assert_array_equal(console.screen(), expected)
    assert expected.shape == (192, 100, 3)


def test_every_integration_that_stable_retro_ships_can_be_read():
    for game, folder in installed_games().items():
        integration = Integration(game, (folder,))
        rules = integration.rules("scenario")
        assert rules.names() <= set(integration.read_json("data.json")["info"])
        assert integration.file_ending in stable_retro.data.EMU_EXTENSIONS
        assert all(known_bytes(integration).values())
    assert len(installed_games()) > 1000


def test_the_emulator_takes_the_space_invaders_start_state(custom_game):
    folder = custom_game()
    state = Integration.locate(SPACE_INVADERS).start_state(None)
    (folder / "Borrowed.state").write_bytes(gzip.compress(state))
    with find(str(folder), state="Borrowed").open_console() as console:
        assert console.variables["gameover"] != -1


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("rom.nes", b"not a cartridge", "cannot load"),
        ("data.json", b"{", "data.json"),
        ("data.json", b'{"info": {"score": {"address": 34}}}', "an address and a type"),
        ("data.json", b'{"info": {}}', "reads gameover, lives, score"),
        ("scenario.json", b"[]", "JSON object"),
        ("scenario.json", b'{"done": {"variables": {"lives": {"op": "nil"}}}}', "must be one of"),
        ("scenario.json", b'{"scripts": ["lost.lua"]}', "lost.lua, which does not exist"),
        ("metadata.json", b'{"default_state": "Lost"}', "start state 'Lost'"),
        ("Start.state", b"not zipped", "not a save state"),
        ("Start.state", gzip.compress(b"short"), "not saved from this ROM"),
    ],
)
def test_a_broken_integration_says_why_and_frees_the_emulator(
    custom_game, their_env, file, content, message
):
    folder = custom_game()
    (folder / "Start.state").touch()
    (folder / file).write_bytes(content)
    with pytest.raises(RetroriseError, match=message) as kept_traceback:
        find(str(folder), state="Start" if file == "Start.state" else None).open_console()
    with their_env(RAIDERS) as env:
        assert kept_traceback.value and env.reset()[0].any()


def test_json_saved_with_a_byte_order_mark_is_read(custom_game):
    folder = custom_game()
    for path in folder.glob("*.json"):
        path.write_text(path.read_text(), encoding="utf-8-sig", newline="\r\n")
    with find(str(folder)).open_console() as console:
        assert console.variables == {"score": 0, "lives": 2, "gameover": 0}
