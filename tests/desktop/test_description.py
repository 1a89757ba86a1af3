import subprocess
import sys

import pytest

from retrorise.errors import RetroriseError
from retrorise.tasks.desktop import DESCRIPTIONS, from_file


@pytest.mark.parametrize("name", ["free-kick", "xgalaga", "fifa-free-kick"])
def test_each_shipped_description_gives_a_task(name):
    task = from_file(DESCRIPTIONS / f"{name}.toml")
    assert task.name == name
    assert task.layout().frame_shape == task.make_env().observation_space.shape


def test_a_file_as_notepad_saves_it_with_keys_as_people_spell_them(probe):
    plain = from_file(probe.path)
    text = probe.path.read_text().replace('["left", "a"]', '["Left", "A"]')
    probe.path.write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert from_file(probe.path) == plain


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("[score]", "[score", "not valid TOML.*line"),
        ("[score]", "[scores]", "score: Field required"),
        ('"left"', '"lefft"', "actions.chord.keys.0: .*Did you mean 'left'"),
        ("hold = 60", "hold = -1", "actions.lean.hold"),
        ("hold = 60", "hold = nan", "actions.lean.hold"),
        ("hold = 60", "held = 60", "actions.lean.held"),
        ("[0, 0, 120, 40]", "[0, 0, 120]", "score.region"),
        ("[0, 0, 120, 40]", "[0, 0, 0, 40]", "score.region"),
        ("width = 40", "width = 40000", "screen.width"),
        ('window = "Probe"', 'window = "*"', "must name the game's window"),
        ('keys = "u"', 'keys = "F8"', "choose another stop_key"),
        ("ends_episode = true", "", "prompts.over: .*needs an answer"),
        ('"continue"', '"?"', "needs a letter or a digit"),
    ],
)
def test_a_mistake_is_named(probe, old, new, message):
    probe.path.write_text(probe.path.read_text().replace(old, new))
    with pytest.raises(RetroriseError, match=message):
        from_file(probe.path)


@pytest.mark.parametrize(
    ("content", "message"),
    [(None, "Cannot read"), ("a = 1".encode("utf-16"), "UTF-8"), (b"#" * 2**21, "too large")],
    ids=["missing", "utf-16", "huge"],
)
def test_a_file_that_is_no_description_is_refused(tmp_path, content, message):
    if content:
        (tmp_path / "game.toml").write_bytes(content)
    with pytest.raises(RetroriseError, match=message):
        from_file(tmp_path / "game.toml")


@pytest.mark.parametrize(
    ("window", "title", "matches"),
    [
        ("Probe", "probe ", True),
        ("Probe", "probe.toml - Editor", False),
        ("Probe [x64] *", "Probe [x64] 60 fps", True),
        ("Probe (1.0)", "Probe (100)", False),
    ],
)
def test_the_window_is_known_by_its_whole_title(probe, window, title, matches):
    game = from_file(probe.path).game.model_copy(update={"window": window})
    assert game.is_title(title) == matches


def test_the_package_imports_without_its_extra():
    heavy = "{'mss', 'pynput', 'Xlib', 'rapidocr', 'timm', 'torch', 'pygame'}"
    code = f"import sys, retrorise.tasks.desktop; print(*{heavy} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == []
