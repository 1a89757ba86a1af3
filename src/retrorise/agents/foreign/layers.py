"""Pieces of network that more than one library uses."""

from collections.abc import Callable, Mapping

import torch
from torch import Tensor, nn

from retrorise.errors import RetroriseError

NATURE_STRIDES = (4, 2, 1)


class Apply(nn.Module):
    """A function without weights, as a layer."""

    def __init__(self, function: Callable[[Tensor], Tensor]) -> None:
        super().__init__()
        self.function = function

    def forward(self, x: Tensor) -> Tensor:
        return self.function(x)


class OneHot(nn.Module):
    def __init__(self, values: int) -> None:
        super().__init__()
        self.values = values

    def forward(self, x: Tensor) -> Tensor:
        if not ((x >= 0) & (x < self.values)).all():
            raise RetroriseError(f"This agent's observations run from 0 to {self.values - 1}.")
        return nn.functional.one_hot(x.long(), self.values).to(x.dtype)


def bytes_to_unit() -> nn.Module:
    return Apply(lambda x: x / 255)


def dense_like(weight: Tensor) -> nn.Linear:
    return nn.Linear(weight.shape[1], weight.shape[0])


def nature_convolutions(weights: Mapping[str, Tensor], prefix: str) -> list[nn.Module]:
    """The convolutions of Mnih et al. (2015), as wide as the weights under `prefix`, flattened."""
    layers: list[nn.Module] = []
    for stride in NATURE_STRIDES:
        outputs, inputs, window, _ = weights[f"{prefix}.{len(layers)}.weight"].shape
        layers += [nn.Conv2d(inputs, outputs, window, stride), nn.ReLU()]
    return [*layers, nn.Flatten()]


def dense_stack(
    weights: Mapping[str, Tensor], prefix: str, first: int, activation: Callable[[], nn.Module]
) -> list[nn.Module]:
    """A dense layer for every second place from `first`, with an activation between each two."""
    layers: list[nn.Module] = []
    while (
        weight := weights.get(f"{prefix}.{first + len(layers)}.weight", torch.empty(0))
    ).ndim == 2:
        layers += [dense_like(weight), activation()]
    return layers[:-1]
