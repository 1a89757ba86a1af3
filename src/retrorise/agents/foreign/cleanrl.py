"""CleanRL's DQN agents: a bare state dict, whose names and shapes tell which script wrote it."""

from pathlib import Path
from typing import Any

import torch
from torch import nn

from retrorise.agents.foreign.layers import bytes_to_unit, dense_stack, nature_convolutions
from retrorise.agents.foreign.saved import (
    Saved,
    Unsupported,
    fill,
    plain_layout,
    read_tensors,
    some,
)

SUFFIXES = (".cleanrl_model", ".pt", ".pth")
SCREEN = (84, 84)


def find(path: Path) -> list[Path]:
    if path.is_dir():
        return sorted(path.glob("*.cleanrl_model"))
    return [path] if path.suffix.lower() in SUFFIXES and path.is_file() else []


def read(path: Path) -> Saved:
    with path.open("rb") as file:
        if b"\xa6params" in file.read(16):  # how Flax's MessagePack files begin
            raise Unsupported("a JAX (Flax) agent")
        file.seek(0)
        weights = _dqn_weights(read_tensors(file, path))

    first = weights["network.0.weight"]
    sees_screens = first.ndim == 4
    layers = nature_convolutions(weights, "network") if sees_screens else []
    layers += dense_stack(weights, "network", len(layers), nn.ReLU)
    network = nn.Sequential(*layers)
    fill(nn.ModuleDict({"network": network}), weights)

    shape = (first.shape[1], *SCREEN) if sees_screens else (first.shape[1],)
    try:
        actions = network(torch.zeros(1, *shape)).shape[1]
    except RuntimeError as error:
        raise Unsupported(f"layers that do not fit observations of shape {shape}") from error
    if sees_screens:
        network.insert(0, bytes_to_unit())
    script = "dqn_atari.py" if sees_screens else "dqn.py"
    return Saved(
        library="CleanRL",
        network=network,
        layout=plain_layout(shape, actions, of_bytes=sees_screens),
        caveat=f"The file holds only weights, so the network is taken to be that of {script}.",
    )


def _dqn_weights(content: Any) -> dict[str, torch.Tensor]:
    if isinstance(content, tuple | list):
        raise Unsupported("an actor and its critics, as DDPG and TD3 save them")
    if not isinstance(content, dict):
        raise Unsupported(f"a bare {type(content).__name__}, not a network's weights")
    names = list(map(str, content))
    if "model_weights" in names or "atoms" in names:
        raise Unsupported("a C51 agent")
    if any(name.startswith(("actor", "critic")) for name in names):
        raise Unsupported("an actor-critic agent, such as PPO")
    if "network.0.weight" not in names or not all(map(torch.is_tensor, content.values())):
        raise Unsupported(f"the weights of a network that it does not describe ({some(names)})")
    return content
