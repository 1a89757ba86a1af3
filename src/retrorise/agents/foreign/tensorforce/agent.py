"""Reading `agent.json`: what the agent sees, what it can do, and which network it has."""

import math
from collections import Counter
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import BaseModel, BeforeValidator, Field, PositiveInt

from retrorise.agents.foreign.saved import (
    Saved,
    Unsupported,
    discrete_layout,
    parse_json,
    plain_layout,
    some,
)
from retrorise.agents.foreign.tensorforce.builder import Builder
from retrorise.agents.foreign.tensorforce.files import description_of, read_weights
from retrorise.errors import RetroriseError
from retrorise.tasks.layout import Layout

ALGORITHMS = ("dqn", "ddqn", "double_dqn", "dueling_dqn")

Shape = Annotated[
    tuple[PositiveInt, ...], BeforeValidator(lambda shape: [shape] if type(shape) is int else shape)
]


class Space(BaseModel):
    type: str
    shape: Shape = ()
    num_values: PositiveInt | None = None
    min_value: float | list[Any] | None = None
    max_value: float | list[Any] | None = None


class AutoNetwork(BaseModel):
    size: int = Field(64, gt=0, le=8192)
    depth: int = Field(2, gt=0, le=100)
    rnn: Any = False


def read(path: Path) -> Saved:
    source = description_of(path)
    if not source.is_file():
        raise RetroriseError(f"{path} holds only weights: it needs its {source.name} beside it.")
    described = parse_json(source.read_bytes(), source)
    if "agent" not in described:
        raise Unsupported(
            f"a network or setting that {source.name} does not describe: Tensorforce leaves them "
            "all out if one was a Python object"
        )
    if described["agent"] not in ALGORITHMS:
        raise Unsupported(f"the algorithm {described['agent']!r}, not DQN")
    if path == source:
        raise RetroriseError(
            f"There are no weights beside {source}: it needs {source.stem}.npz, {source.stem}.hdf5 "
            "or a checkpoint. The saved-model format cannot be opened."
        )

    states = _only_space(described, "states")
    layout = _layout(states, _only_space(described, "actions"))
    bounds = (states.min_value, states.max_value)
    builder = Builder(read_weights(path), states.shape, bounds, states.num_values)
    builder.add_list(_preprocessing(described, states), Counter())
    _add_network(builder, described.get("network", "auto"))
    network = builder.finish(layout.actions, dueling=described["agent"] == "dueling_dqn")
    return Saved(library="Tensorforce", network=network, layout=layout)


def _only_space(described: dict[str, Any], key: str) -> Space:
    space = described[key]
    if not isinstance(space, dict):
        raise ValueError(f"{key} should be an object with a type and a shape, not {space!r}")
    if space and all(isinstance(part, dict) for part in space.values()):
        raise Unsupported(f"named {key} ({some(list(space))})")
    return Space.model_validate(space)


def _layout(states: Space, actions: Space) -> Layout:
    if actions.type != "int" or not actions.num_values or math.prod(actions.shape) != 1:
        raise Unsupported(f"{actions.type} actions of shape {actions.shape}, not a single choice")
    if states.type != "float" and not states.num_values:
        raise Unsupported(f"{states.type} states without num_values")
    if len(states.shape) > 3:
        raise Unsupported(f"states of shape {states.shape}, with more than three axes")
    if states.num_values and not states.shape:
        return discrete_layout(states.num_values, actions.num_values)
    of_bytes = states.num_values == 256 or bool(np.all(np.equal(states.max_value or 0, 255)))
    return plain_layout(states.shape, actions.num_values, of_bytes=of_bytes, channel_axis=-1)


def _preprocessing(described: dict[str, Any], states: Space) -> Any:
    steps = described.get("state_preprocessing", "linear_normalization")
    bounded = states.type == "float" and None not in (states.min_value, states.max_value)
    if not steps or (steps == "linear_normalization" and not bounded):
        return []
    return steps


def _add_network(builder: Builder, network: Any) -> None:
    if isinstance(network, list):
        network = {"layers": network}
    elif isinstance(network, str):
        network = {"type": network}
    match network.get("type", "layered"):
        case "auto":
            auto = AutoNetwork.model_validate(network)
            if auto.rnn is not None and auto.rnn is not False:  # a horizon of 0 is still an LSTM
                raise Unsupported("a recurrent layer (the LSTM that rnn= adds)")
            builder.add_auto(auto.size, auto.depth)
        case "layered" | "custom" | "default":
            builder.add_list(network["layers"], Counter())
        case other:
            raise Unsupported(f"a network that is defined elsewhere, {other!r}")
