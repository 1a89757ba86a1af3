"""The library of users' own ROMs, kept outside the Python environment so that they outlive it."""

import difflib
import hashlib
import io
import itertools
import lzma
import re
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import IO

import numpy as np

from retrorise.errors import RetroriseError
from retrorise.paths import PathLike, replacing, user_path, writable_folder
from retrorise.tasks.retro.integration import (
    SPACE_INVADERS,
    Integration,
    installed_games,
    library,
)

MOST_BYTES = 64 * 2**20  # the largest cartridge, on the Nintendo 64
MOST_FILES = 20_000
MOST_NESTED_ZIPS = 2
INES_MARK, INES_HEADER = b"NES\x1a", 16
COPIER_HEADER = 512  # what old backup devices put before a dump
UNREADABLE = (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error, lzma.LZMAError)


@dataclass(frozen=True)
class Finding:
    """What became of one file."""

    file: str
    verdict: str
    game: str | None = None  # the game that it can now be played as

    @property
    def added(self) -> bool:
        return self.game is not None

    def __str__(self) -> str:
        return f"{self.file}: {self.verdict}"


def available(game: str = SPACE_INVADERS) -> bool:
    """Whether this stable-retro game's ROM is at hand."""
    return Integration.locate(game).find_rom() is not None


def add(path: PathLike) -> list[Finding]:
    """Copy every ROM that is recognised in a file, a folder or a zip into the library."""
    files = _files_at(user_path(path))
    shelf = Shelf()
    findings: list[Finding] = []
    for file in files:
        try:
            with file.open("rb") as stream:
                findings += shelf.examine(str(file), stream)
        except OSError as error:
            findings.append(Finding(str(file), f"cannot be read: {error.strerror}."))
    return findings


def _files_at(path: Path) -> list[Path]:
    if path.is_file():
        return [path]
    if not path.is_dir():
        raise RetroriseError(f"There is no file or folder {path}.")
    entries = list(itertools.islice(path.rglob("*"), MOST_FILES + 1))
    if len(entries) > MOST_FILES:
        raise RetroriseError(f"{path} holds over {MOST_FILES:,} files: name a folder inside it.")
    files = [file for file in entries if file.is_file() and not _hidden(file.relative_to(path))]
    if not files:
        raise RetroriseError(f"{path} holds no files.")
    return sorted(files)


def _hidden(path: PurePath) -> bool:
    return any(part.startswith((".", "__MACOSX")) for part in path.parts)


class Shelf:
    """Tells ROMs by their hashes, and keeps those that stable-retro has an integration for."""

    def __init__(self) -> None:
        self._games = [Integration(game, (folder,)) for game, folder in installed_games().items()]
        self._by_hash: dict[str, list[Integration]] = {}
        for game in sorted(self._games, key=lambda game: game.game):
            for sha1 in game.hashes:
                self._by_hash.setdefault(sha1, []).append(game)

    def examine(self, name: str, stream: IO[bytes], depth: int = 0) -> Iterator[Finding]:
        content = stream.read(MOST_BYTES + 1)
        if len(content) <= MOST_BYTES:  # an arcade game's ROM is itself a zip
            for body in _bodies(content):
                if (sha1 := hashlib.sha1(body).hexdigest()) in self._by_hash:
                    yield self._keep(name, sha1, content, body)
                    return
        if content.startswith(b"PK") and depth < MOST_NESTED_ZIPS:
            yield from self._examine_zip(name, stream, depth)
        elif len(content) > MOST_BYTES:
            yield Finding(name, f"skipped: a ROM is at most {MOST_BYTES // 2**20} MB.")
        elif content.startswith((b"7z\xbc\xaf", b"Rar!", b"\x1f\x8b")):
            yield Finding(name, "skipped: only zip archives are opened, so unpack it first.")
        else:
            yield Finding(name, self._why_not(name, content))

    def _examine_zip(self, name: str, stream: IO[bytes], depth: int) -> Iterator[Finding]:
        try:
            archive = zipfile.ZipFile(stream)
        except UNREADABLE as error:
            yield Finding(name, f"cannot be opened as a zip: {error}.")
            return
        members = [
            m for m in archive.infolist() if not (m.is_dir() or _hidden(PurePath(m.filename)))
        ]
        if not 0 < len(members) <= MOST_FILES:
            yield Finding(name, f"skipped: a zip must hold from 1 to {MOST_FILES:,} files.")
            return
        for member in members:
            inner = f"{name}/{member.filename}"
            try:
                with archive.open(member.filename) as unpacked:
                    content = unpacked.read(MOST_BYTES + 1)
            except UNREADABLE as error:
                yield Finding(inner, f"cannot be unpacked: {error}.")
            else:
                yield from self.examine(inner, io.BytesIO(content), depth + 1)

    def _keep(self, name: str, sha1: str, content: bytes, body: bytes) -> Finding:
        game = self._by_hash[sha1][0]
        titles = " and ".join(game.game for game in self._by_hash[sha1])
        rom, note = body, ""
        if game.file_ending == ".nes" and content.startswith(INES_MARK):
            rom = content
        elif game.file_ending == ".nes":
            if (header := _plain_ines_header(body)) is None:
                return Finding(
                    name,
                    f"is {titles}, but without the iNES header that says what hardware its "
                    "cartridge has. Add a copy that has the header.",
                )
            rom, note = header + body, " It had no iNES header, so it got a plain cartridge's."
        kept = library() / sha1 / game.metadata.get("original_rom_name", f"rom{game.file_ending}")
        if note and kept.is_file() and kept.read_bytes()[INES_HEADER:] == body:
            return Finding(name, f"is {titles}, which is already in {library()}.", game.game)
        writable_folder(kept.parent)
        try:
            with replacing(kept) as draft:
                draft.write_bytes(rom)
        except OSError as error:
            raise RetroriseError(f"Cannot write {kept}: {error.strerror}.") from error
        return Finding(name, f"added as {titles}, in {library()}.{note}", game.game)

    def _why_not(self, name: str, content: bytes) -> str:
        is_nes = content.startswith(INES_MARK)
        found = hashlib.sha1(content[INES_HEADER:] if is_nes else content).hexdigest()
        ending = ".nes" if is_nes else PurePath(name).suffix.lower()
        peers = [game for game in self._games if game.file_ending == ending] or self._games
        by_title = {_title(game.game.rpartition("-")[0]): game for game in peers if game.hashes}
        nearest = difflib.get_close_matches(_title(PurePath(name).stem), by_title, 1, cutoff=0.8)
        if not nearest and ending != ".nes":
            return f"not a ROM that stable-retro knows (found SHA-1 {found})."
        game = by_title[nearest[0]] if nearest else Integration.locate(SPACE_INVADERS)
        return (
            f"not recognised: found SHA-1 {found}, and {game.game} expects "
            f"{' or '.join(game.hashes)}. It may be another game, region or revision."
        )


def _title(name: str) -> str:
    """A file's or a game's name without its tags, spaces and case: "Space Invaders (J) [!]"."""
    return re.sub(r"\(.*?\)|\[.*?\]|[\W_]", "", name).lower()


def _bodies(content: bytes) -> Iterator[bytes]:
    """What stable-retro may have hashed: a dump comes with or without a header."""
    yield content[INES_HEADER:] if content.startswith(INES_MARK) else content
    if len(content) % 1024 == COPIER_HEADER:
        body = content[COPIER_HEADER:]
        yield body
        if len(body) % 2**14 == 0:  # a Genesis .smd holds each 16 kB's odd bytes, then its even
            blocks = np.frombuffer(body, np.uint8).reshape(-1, 2, 2**13)
            yield blocks[:, ::-1].transpose(0, 2, 1).tobytes()


def _plain_ines_header(body: bytes) -> bytes | None:
    """The header for one or two 16 kB program chips and 8 kB of tiles, as in Space Invaders.

    Larger cartridges have switching hardware, which their contents do not identify.
    """
    chips = {24 * 1024: 1, 40 * 1024: 2}.get(len(body))
    return None if chips is None else (INES_MARK + bytes([chips, 1])).ljust(INES_HEADER, b"\0")
