"""Telling one of a user's own environments from another, though both may be called <lambda>."""

import inspect
from contextlib import closing

from retrorise.tasks.gym import GymTask

PLAIN = (bool, int, float, str, type(None))


def fingerprint(task: GymTask) -> str:
    """Text that changes with the function, its wrappers, their code or their plain parameters."""
    with closing(task.raw_env()) as env:
        layers = [env]
        while layers[-1] is not env.unwrapped:
            layers.append(layers[-1].env)  # type: ignore[attr-defined]
        options = env.unwrapped.spec.kwargs if env.unwrapped.spec else {}
        parts = [task.factory, options, *map(vars, layers), *(vars(type(one)) for one in layers)]
        return "\n".join(map(_describe, parts))


def _describe(value: object) -> str:
    """Leaves out whatever differs from one process to the next, such as addresses."""
    if inspect.isfunction(value):
        return _describe(value.__code__)
    if inspect.iscode(value):
        return f"{value.co_code.hex()} {value.co_names} {_describe(value.co_consts)}"
    if isinstance(value, tuple | list):
        return " ".join(map(_describe, value))
    if hasattr(value, "items") and not isinstance(value, type):
        return _describe([pair for pair in value.items() if not str(pair[0]).startswith("_")])
    return repr(value) if isinstance(value, PLAIN) else type(value).__name__
