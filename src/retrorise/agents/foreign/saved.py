"""What another library's files hold, and the reading that every format needs."""

import json
import math
import pickle
import re
import warnings
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

import torch
from torch import nn

from retrorise.errors import RetroriseError
from retrorise.tasks.conventions import Library
from retrorise.tasks.layout import Kind, Layout

MOST_OBSERVED_VALUES = 2**24
MOST_ACTIONS = 2**16


@dataclass(kw_only=True)
class Saved:
    library: Library
    network: nn.Module  # takes observations as the library took them
    layout: Layout  # its actions are only numbered
    caveat: str = ""  # what the Q-values take on trust
    # Only an RL Zoo folder says anything of the game.
    game: str | None = None
    conventions: dict[str, Any] = field(default_factory=dict)
    own_wrappers: list[str] = field(default_factory=list)  # changes to the game that we cannot make


class Unsupported(Exception):
    """Names the part of an agent that cannot be reproduced exactly."""


def parse_json(text: bytes, source: object) -> dict[str, Any]:
    try:
        content = json.loads(text)
    except json.JSONDecodeError as error:
        raise RetroriseError(
            f"{source} is not valid JSON at line {error.lineno}, column {error.colno}: {error.msg}."
        ) from error
    except UnicodeDecodeError as error:
        raise RetroriseError(f"{source} is not valid JSON: save it as UTF-8.") from error
    if not isinstance(content, dict):
        raise RetroriseError(f"{source} should hold a JSON object that describes the agent.")
    return content


def read_tensors(file: IO[bytes], source: Path) -> Any:
    """What `torch.save` wrote, provided that it is only tensors and plain values."""
    try:
        with warnings.catch_warnings(action="ignore"):  # about formats that are then refused
            return torch.load(file, map_location="cpu", weights_only=True)
    except Exception as error:
        named = re.search(r"GLOBAL (\S+)", str(error))
        if named and isinstance(error, pickle.UnpicklingError):
            raise Unsupported(f"a pickled {named[1]}, and opening that would run code") from error
        if "TorchScript" in str(error):
            raise Unsupported("TorchScript, and opening that would run code") from error
        raise RetroriseError(f"{source} is damaged, or is not a PyTorch file.") from error


def fill(network: nn.Module, weights: dict[str, torch.Tensor]) -> None:
    """Load weights, having checked that they and the network are of one design."""
    wanted = {name: tuple(tensor.shape) for name, tensor in network.state_dict().items()}
    found = {name: tuple(tensor.shape) for name, tensor in weights.items()}
    if extra := [name for name in found if name not in wanted]:
        raise Unsupported(f"layers that its library's DQN does not have ({some(extra)})")
    for name, shape in wanted.items():
        if found.get(name) != shape:
            raise ValueError(
                f"{name} should have shape {shape}, but is {found.get(name, 'missing')}"
            )
    network.load_state_dict(weights)


def some(names: list[str]) -> str:
    return ", ".join(names[:4]) + (", …" if len(names) > 4 else "")


def plain_layout(
    shape: tuple[int, ...], actions: int, *, of_bytes: bool = False, channel_axis: Any = 0
) -> Layout:
    """The layout of an agent whose game is unknown."""
    check_size(shape, actions)
    kind: Kind = "screen" if len(shape) > 1 else "ram" if of_bytes else "state"
    return Layout(
        kind=kind,
        frame_shape=shape,
        dtype="uint8" if of_bytes else "float32",
        action_names=numbered(actions),
        channel_axis=channel_axis if len(shape) == 3 else 0,
    )


def discrete_layout(states: int, actions: int) -> Layout:
    check_size((states,), actions)
    return Layout(
        kind="discrete",
        frame_shape=(),
        dtype="int64",
        action_names=numbered(actions),
        low=(0,),
        high=(states - 1,),
    )


def numbered(actions: int) -> tuple[str, ...]:
    return tuple(f"action {number}" for number in range(actions))


def check_size(shape: tuple[int, ...], actions: int) -> None:
    if math.prod(shape) > MOST_OBSERVED_VALUES:
        raise Unsupported(f"observations of shape {shape}, over {MOST_OBSERVED_VALUES:,} values")
    if actions > MOST_ACTIONS:
        raise Unsupported(f"{actions:,} actions, more than {MOST_ACTIONS:,}")
