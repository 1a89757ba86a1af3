"""A TOML file that a user wrote, as a checked model."""

import tomllib
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from retrorise.errors import RetroriseError, invalid

LARGEST_FILE = 2**20

Model = TypeVar("Model", bound=BaseModel)


def read_toml(path: Path, model: type[Model]) -> Model:
    try:
        with path.open("rb") as file:
            content = file.read(LARGEST_FILE + 1)
    except OSError as error:
        raise RetroriseError(f"Cannot read {path}: {error.strerror}.") from error
    if len(content) > LARGEST_FILE:
        raise RetroriseError(f"{path} is over 1 MB, too large to be a description.")
    try:
        return model.model_validate(tomllib.loads(content.decode("utf-8-sig")))
    except UnicodeDecodeError as error:
        raise RetroriseError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    except tomllib.TOMLDecodeError as error:
        raise RetroriseError(f"{path} is not valid TOML: {error}.") from error
    except ValidationError as error:
        raise invalid(str(path), error) from error
