"""An integration: stable-retro's folder of files that turn a ROM into a game with a score."""

import gzip
import json
import os
import re
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from types import ModuleType
from typing import Any, Self

from pydantic import ValidationError

from retrorise.errors import RetroriseError, import_extra, invalid, unknown
from retrorise.paths import home
from retrorise.tasks.retro.rules import Rules

SPACE_INVADERS = "SpaceInvaders-Nes"
RAIDERS = "Raiders-Nes"
RAIDERS_FOLDER = Path(__file__).with_name("raiders")
ALLOW_LUA = "RETRORISE_ALLOW_LUA"


def stable_retro() -> ModuleType:
    return import_extra("stable_retro", "retro")


def library() -> Path:
    """Where users' ROMs are kept, each in a folder named after its hash."""
    return (home() or Path.home() / ".retrorise") / "roms"


def without_version(game: str) -> str:
    return re.sub(r"-v0$", "", game, flags=re.IGNORECASE)


@cache
def installed_games() -> dict[str, Path]:
    """Every integration that needs no custom folder. A stable one wins over its namesakes."""
    root = Path(stable_retro().data.path())
    return {RAIDERS: RAIDERS_FOLDER} | {
        without_version(hashes.parent.name): hashes.parent
        for tier in ("experimental", "contrib", "stable")
        for hashes in (root / tier).glob("*/rom.sha")
    }


@dataclass(frozen=True)
class Integration:
    game: str
    folders: tuple[Path, ...]  # a custom folder comes first, and may hold only what it changes

    @classmethod
    def locate(cls, game: str, custom: Path | None = None) -> Self:
        """`custom` is the game's own folder, or one that holds it under the game's name."""
        installed, game = installed_games(), without_version(game)
        game = next((name for name in installed if name.lower() == game.lower()), game)
        folders = [installed[game]] if game in installed else []
        if custom is not None:
            if not custom.is_dir():
                raise RetroriseError(f"The integration folder {custom} does not exist.")
            inside = (sub for sub in custom.iterdir() if without_version(sub.name) == game)
            folders.insert(0, next(inside, custom))
        if not folders:
            raise unknown("stable-retro game", game, installed)
        return cls(game, tuple(folders))

    @cached_property
    def files(self) -> dict[str, Path]:
        return {path.name: path for folder in reversed(self.folders) for path in folder.glob("*")}

    def file(self, name: str) -> Path:
        if name not in self.files:
            raise RetroriseError(
                f"The integration of {self.game} in {self.folders[0]} has no {name}."
            )
        return self.files[name]

    def read_json(self, name: str) -> dict[str, Any]:
        path = self.file(name)
        try:
            content = json.loads(path.read_bytes())
        except (OSError, ValueError) as error:
            raise RetroriseError(f"Cannot read {path} as JSON: {error}.") from error
        if not isinstance(content, dict):
            raise RetroriseError(f"{path} must hold a JSON object.")
        return content

    @cached_property
    def metadata(self) -> Mapping[str, Any]:
        return self.read_json("metadata.json") if "metadata.json" in self.files else {}

    def rules(self, scenario: str) -> Rules:
        path = self.file(f"{scenario}.json")
        try:
            rules = Rules.model_validate(self.read_json(path.name))
        except ValidationError as error:
            raise invalid(f"Cannot use {path}", error) from error
        for script in (path.parent / name for name in rules.scripts):
            if not script.is_file():
                raise RetroriseError(f"{path} needs {script}, which does not exist.")
            # An agent file can name any folder, and must not be able to run code by doing so.
            if path.parent != installed_games().get(self.game) and os.getenv(ALLOW_LUA) != "1":
                raise RetroriseError(
                    f"{path} runs the script {script.name}. "
                    f"If you trust it, set the environment variable {ALLOW_LUA} to 1."
                )
        return rules

    @cached_property
    def hashes(self) -> list[str]:
        """The SHA-1 of each version of the ROM that the integration was made for."""
        listed = self.files["rom.sha"].read_text(errors="ignore") if "rom.sha" in self.files else ""
        return re.findall("[0-9a-f]{40}", listed.lower())

    @cached_property
    def file_ending(self) -> str:
        """Of an installed game's ROM, going by the console that its name ends in."""
        system = self.game.rpartition("-")[2].replace("Arcade", "FBNeo")
        return "." + stable_retro().get_system_info(system)["ext"][0]

    def find_rom(self) -> Path | None:
        """The ROM in the integration's own folder, or else in the library."""
        endings = stable_retro().data.EMU_EXTENSIONS
        for name in (self.metadata.get("original_rom_name"), *(f"rom{end}" for end in endings)):
            if name in self.files:
                return self.files[name]
        kept = (path for sha1 in self.hashes for path in (library() / sha1).glob("[!.]*"))
        return next((path for path in kept if path.suffix in endings), None)

    def rom(self) -> Path:
        if path := self.find_rom():
            return path
        if not self.hashes:
            raise RetroriseError(
                f"{self.folders[0]} holds no ROM. Put it there as rom.nes, rom.md or the like."
            )
        raise RetroriseError(
            f"{self.game} needs its ROM, which retrorise cannot ship. Add your own copy with: "
            f"retrorise roms add PATH (its SHA-1 must be {' or '.join(self.hashes)}). "
            "Or play nes-raiders or nes-raiders-ram, a free NES game that comes with retrorise."
        )

    def system(self) -> str:
        """stable-retro's name for the console, such as "Nes"."""
        return stable_retro().get_romfile_system(str(self.rom()))

    def start_state(self, name: str | None) -> bytes | None:
        """The named or the default save state. None means that the game starts at power-on."""
        name = name or self.metadata.get("default_state")
        if not name:
            return None
        states = {path.stem: path for path in self.files.values() if path.suffix == ".state"}
        wanted = str(name).removesuffix(".state")
        if wanted not in states:
            if not states:
                raise RetroriseError(f"{self.game} has no start states, so none called {name!r}.")
            raise unknown(f"{self.game} start state", wanted, sorted(states))
        try:
            return gzip.decompress(states[wanted].read_bytes())
        except (OSError, EOFError, zlib.error) as error:
            raise RetroriseError(f"{states[wanted]} is not a save state: {error}.") from error
