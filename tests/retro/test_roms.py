"""The ROM library. Raiders stands in for the commercial game, under its integration."""

import hashlib
import io
import shutil
import zipfile

import numpy as np
import pytest

from retrorise.errors import RetroriseError
from retrorise.tasks.retro import NAMED, roms
from retrorise.tasks.retro.integration import (
    RAIDERS,
    RAIDERS_FOLDER,
    SPACE_INVADERS,
    installed_games,
)

ROM = (RAIDERS_FOLDER / "rom.nes").read_bytes()
SPACE_INVADERS_HASH = "f663d004bea0fe0518fb8b2e3a9070e1ef1d39f4"


def sha1(content):
    return hashlib.sha1(content).hexdigest()


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


@pytest.fixture
def add(tmp_path):
    def add_file(name, content):
        (tmp_path / name).write_bytes(content)
        return roms.add(tmp_path / name)

    return add_file


@pytest.fixture
def expect(tmp_path, monkeypatch):
    """Makes an installed game's integration expect another ROM."""

    def expect_body(game, body):
        folder = shutil.copytree(installed_games()[game], tmp_path / game)
        (folder / "rom.sha").write_text(sha1(body))
        (folder / "metadata.json").write_text("{}")  # its start state is the real ROM's
        monkeypatch.setitem(installed_games(), game, folder)
        monkeypatch.delitem(installed_games(), RAIDERS, raising=False)

    return expect_body


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("game.nes", ROM),
        ("GAME.NES", ROM),
        ("no ending", ROM),
        ("headerless.nes", ROM[16:]),
        ("GAME.ZIP", zipped({"roms/Game (J).NES": ROM, "__MACOSX/._Game": b"junk"})),
        ("nested.zip", zipped({"inner.zip": zipped({"game.bin": ROM[16:]})})),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_rom_is_added_in_any_form_and_then_plays(add, expect, library, name, content):
    expect(SPACE_INVADERS, ROM[16:])
    assert not roms.available()
    [finding] = add(name, content)
    assert finding.added and SPACE_INVADERS in str(finding) and roms.available()
    assert [path.read_bytes() for path in library.glob("*/*")] == [ROM]
    task = NAMED["nes-space-invaders-ram"]
    with task.make_env() as env:
        assert env.reset(seed=0)[0][41] == 2
    assert len(task.layout().live_features) == 2048
    assert task.layout().feature_names[34] == "34: score, byte 1"


def test_a_folder_gets_a_line_for_each_file(tmp_path):
    folder = tmp_path / "downloads"
    (folder / "deeper").mkdir(parents=True)
    (folder / "deeper/raiders.nes").write_bytes(ROM)
    (folder / "readme.txt").write_text("hello")
    (folder / ".DS_Store").write_text("junk")
    rom, readme = roms.add(folder)
    assert rom.game == RAIDERS
    assert not readme.added and sha1(b"hello") in str(readme)


@pytest.mark.parametrize("name", ["Space Invaders (Japan) [b1].nes", "si.nes"])
def test_a_wrong_dump_is_shown_with_both_hashes(add, library, name):
    [finding] = add(name, ROM[:-1] + b"\1")
    assert not finding.added and not library.exists()
    assert sha1(ROM[16:-1] + b"\1") in str(finding) and SPACE_INVADERS_HASH in str(finding)


def test_the_expected_hash_is_that_of_the_game_in_the_files_name(add):
    [finding] = add("Sonic The Hedgehog (USA, Europe).md", b"wrong")
    assert "SonicTheHedgehog-Genesis expects" in str(finding)


def test_a_headerless_copy_does_not_replace_a_real_header(add, library):
    mirrored = ROM[:6] + b"\1" + ROM[7:]
    add("first.nes", mirrored)
    [finding] = add("second.nes", ROM[16:])
    assert finding.added and "already" in str(finding)
    assert [path.read_bytes() for path in library.glob("*/*")] == [mirrored]


def test_no_header_is_guessed_for_a_large_cartridge(add, expect):
    expect("Contra-Nes", bytes(2**17))
    [finding] = add("contra.nes", bytes(2**17))
    assert not finding.added and "is Contra-Nes, but without the iNES header" in str(finding)


def test_copier_formats_are_undone(add, expect, library):
    body = np.random.default_rng(0).bytes(2**15)
    blocks = (body[: 2**14], body[2**14 :])
    expect("SonicTheHedgehog-Genesis", body)
    assert add("plain.gen", body)[0].added
    assert add("headed.bin", bytes(512) + body)[0].added
    assert add("woven.smd", bytes(512) + b"".join(b[1::2] + b[::2] for b in blocks))[0].added
    assert (library / sha1(body) / "rom.md").read_bytes() == body


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("cut.zip", zipped({"game.nes": ROM})[:200], "cannot be opened as a zip"),
        ("spoilt.zip", zipped({"a": ROM})[:40] + bytes(9) + zipped({"a": ROM})[49:], "unpacked"),
        ("empty.zip", zipped({}), "must hold from 1"),
        ("game.7z", b"7z\xbc\xaf\x27\x1c", "unpack it first"),
        ("huge.nes", bytes(2**20 + 1), "at most 1 MB"),
        ("huge.zip", zipped({"huge.nes": bytes(2**21)}), "at most 1 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_used_says_why(add, monkeypatch, name, content, message):
    monkeypatch.setattr(roms, "MOST_BYTES", 2**20)
    [finding] = add(name, content)
    assert not finding.added and message in str(finding)


def test_a_path_with_nothing_to_read_is_refused(tmp_path):
    with pytest.raises(RetroriseError, match="holds no files"):
        roms.add(tmp_path)
    with pytest.raises(RetroriseError, match="no file or folder"):
        roms.add(tmp_path / "missing.nes")


def test_a_library_that_cannot_be_written_is_named(add, library):
    library.parent.write_text("a file in the way")
    with pytest.raises(RetroriseError, match="Cannot write"):
        add("game.nes", ROM)
