"""Telling which library wrote a file, and opening it."""

import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path

from pydantic import ValidationError

from retrorise.agents.foreign import cleanrl, sb3, tensorforce
from retrorise.agents.foreign.saved import Saved, Unsupported, some
from retrorise.errors import RetroriseError, invalid

# How a file that was cut short, or edited into something that its library never writes, shows.
DAMAGE = (
    *(OSError, EOFError, zipfile.BadZipFile, zlib.error),
    *(LookupError, AttributeError, TypeError, ValueError, ArithmeticError, RuntimeError),
)


def looks_foreign(path: Path) -> bool:
    """Whether this seems to be one agent's folder or weights. Nothing is loaded."""
    files = [file for file, _ in _candidates(path)]
    return len(files) == 1 if path.is_dir() else files == [path]


def read_saved(path: Path) -> Saved:
    file, read = _only_candidate(path)
    try:
        saved = read(file)
    except Unsupported as thing:
        raise RetroriseError(
            f"Cannot open {path}: it holds {thing}. Only Q-values that can be reproduced exactly "
            "are given. Load it with its own library, and pass rr.load a module or a function."
        ) from None
    except ValidationError as error:
        raise invalid(f"Cannot open {path}", error) from error
    except DAMAGE as error:
        fault = f"{error} is missing or unknown" if isinstance(error, KeyError) else error
        raise RetroriseError(
            f"{file} is damaged, or does not fit its description: {fault}"
        ) from error
    saved.network.eval()
    return saved


def _candidates(path: Path) -> list[tuple[Path, Callable[[Path], Saved]]]:
    readers = (tensorforce, cleanrl, sb3)
    return [(file, reader.read) for reader in readers for file in reader.find(path)]


def _only_candidate(path: Path) -> tuple[Path, Callable[[Path], Saved]]:
    match _candidates(path):
        case [only]:
            return only
        case [] if not path.exists():
            raise RetroriseError(f"There is no file or folder {path}.")
        case []:
            raise RetroriseError(
                f"{path} is not an agent that can be opened: one of ours, a Stable-Baselines3 zip, "
                "a .cleanrl_model, or Tensorforce's agent.json beside its weights."
            )
        case several:
            names = some([file.name for file, _ in several])
            raise RetroriseError(f"{path} holds several agents ({names}). Name one of them.")
