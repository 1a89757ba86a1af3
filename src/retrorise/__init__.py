"""Train Q-learning agents on classic games, and see what they look at."""

import importlib
from typing import TYPE_CHECKING, Any

from retrorise.errors import RetroriseError

if TYPE_CHECKING:
    from retrorise.api import (
        audit_maps,
        audit_snapshots,
        evaluate,
        explain,
        explain_game,
        play,
        sweep,
        train,
    )
    from retrorise.loading import load, saved_agents
    from retrorise.plotting import plot

__all__ = [
    "RetroriseError",
    "audit_maps",
    "audit_snapshots",
    "evaluate",
    "explain",
    "explain_game",
    "load",
    "play",
    "plot",
    "saved_agents",
    "sweep",
    "train",
]


def __getattr__(name: str) -> Any:
    # PyTorch takes seconds to import, and the command line's help and the workers do without it.
    if name not in __all__:
        raise AttributeError(f"module 'retrorise' has no attribute {name!r}")
    module = {"load": "loading", "saved_agents": "loading", "plot": "plotting"}.get(name, "api")
    return getattr(importlib.import_module(f"retrorise.{module}"), name)


def __dir__() -> list[str]:
    return __all__
