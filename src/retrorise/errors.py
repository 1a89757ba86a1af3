"""Errors that a user can mend, and the wording that they share."""

import difflib
import importlib
from collections.abc import Iterable
from types import ModuleType
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError


class RetroriseError(Exception):
    """A problem that the user can mend. The message names the cause."""


def unknown(what: str, name: str, known: Iterable[str]) -> RetroriseError:
    """The error for a misspelt name: it suggests the nearest, or lists a short choice."""
    by_lower_case = {choice.lower(): choice for choice in known}
    message = f"There is no {what} {name!r}."
    if nearest := difflib.get_close_matches(name.lower(), by_lower_case, n=1):
        message += f" Did you mean {by_lower_case[nearest[0]]!r}?"
    elif len(by_lower_case) <= 40:
        message += f" Choose from: {', '.join(by_lower_case.values())}."
    return RetroriseError(message)


def invalid(subject: str, error: "ValidationError") -> RetroriseError:
    """The error for values that pydantic refused, each under its field's name."""
    faults = (
        f"{'.'.join(map(str, fault['loc']))}: {fault['msg'].removeprefix('Value error, ')}"
        for fault in error.errors()
    )
    return RetroriseError(f"{subject}: {'; '.join(fault.lstrip(': ') for fault in faults)}.")


def import_extra(module: str, extra: str) -> ModuleType:
    """Import a library that one of the optional extras brings."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise RetroriseError(
            f"This needs {module}, from the {extra!r} extra. "
            f'In the retrorise folder, run: pip install ".[{extra}]"'
        ) from error
