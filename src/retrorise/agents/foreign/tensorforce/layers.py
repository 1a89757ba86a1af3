"""TensorFlow's operations in PyTorch. As there, tensors keep their channels last."""

import math
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn

ACTIVATIONS: dict[str, Callable[[], nn.Module]] = {
    "elu": nn.ELU,
    "leaky-relu": partial(nn.LeakyReLU, 0.2),
    "none": nn.Identity,
    "relu": nn.ReLU,
    "selu": nn.SELU,
    "sigmoid": nn.Sigmoid,
    "softmax": partial(nn.Softmax, -1),
    "softplus": nn.Softplus,
    "softsign": nn.Softsign,
    "swish": nn.SiLU,
    "tanh": nn.Tanh,
}
REDUCTIONS: dict[str, Callable[[Tensor, int], Tensor]] = {
    "max": torch.amax,
    "mean": torch.mean,
    "product": torch.prod,
    "sum": torch.sum,
}
VALUES_PER_PIECE = 2**22


class InPieces(nn.Sequential):
    """Takes a batch a few rows at a time: `auto` makes 64 maps, each as large as the screen."""

    def __init__(self, *layers: nn.Module, widest: int = 1) -> None:
        super().__init__(*layers)
        self.rows = max(1, VALUES_PER_PIECE // widest)

    def forward(self, x: Tensor) -> Tensor:
        return torch.cat([nn.Sequential.forward(self, piece) for piece in x.split(self.rows)])


class ChannelsFirst(nn.Sequential):
    """Runs PyTorch layers on a channel-last tensor. Only its strides change."""

    def forward(self, x: Tensor) -> Tensor:
        return super().forward(x.movedim(-1, 1)).movedim(1, -1)


class LinearNormalization(nn.Module):
    """Maps each bounded value to ±2, and leaves the others alone."""

    scale: Tensor
    shift: Tensor

    def __init__(self, low: np.ndarray, high: np.ndarray) -> None:
        super().__init__()
        bounded = np.isfinite(low) & np.isfinite(high)
        low, high = np.where(bounded, low, -2), np.where(bounded, high, 2)
        if (low >= high).any():
            raise ValueError("min_value must be less than max_value")
        self.register_buffer("scale", torch.tensor(4 / (high - low)).float())
        self.register_buffer("shift", torch.tensor(-4 * low / (high - low) - 2).float())

    def forward(self, x: Tensor) -> Tensor:
        return torch.addcmul(self.shift, x, self.scale)


class Grey(nn.Module):
    weights: Tensor

    def __init__(self, weights: Sequence[float] = (0.2989, 0.5870, 0.1140)) -> None:
        super().__init__()
        self.register_buffer("weights", torch.tensor(weights).float()[:, None])

    def forward(self, x: Tensor) -> Tensor:
        return x @ self.weights


class Pool(nn.Module):
    """A sliding maximum or average, in which the padding takes no part. Channel-first."""

    def __init__(
        self, reduction: str, window: tuple[int, ...], stride: tuple[int, ...], padding: list[int]
    ) -> None:
        super().__init__()
        pools = {"max": (nn.MaxPool1d, nn.MaxPool2d), "average": (nn.AvgPool1d, nn.AvgPool2d)}
        self.pool = pools[reduction][len(window) - 1](window, stride)
        self.averages = reduction == "average"
        self.padding = padding

    def forward(self, x: Tensor) -> Tensor:
        pad = partial(nn.functional.pad, pad=self.padding)
        if self.averages:
            return self.pool(pad(x)) / self.pool(pad(torch.ones_like(x[:1, :1])))
        return self.pool(pad(x, value=-math.inf))


class Dueling(nn.Module):
    def __init__(self, value: nn.Module, advantage: nn.Module) -> None:
        super().__init__()
        self.value, self.advantage = value, advantage

    def forward(self, x: Tensor) -> Tensor:
        advantage = self.advantage(x)
        return self.value(x) + (advantage - advantage.mean(1, keepdim=True))


def edge_padding(
    mode: str, lengths: Sequence[int], spans: Sequence[int], strides: Sequence[int]
) -> list[int]:
    """TensorFlow's padding, in the order that PyTorch takes it. An odd cell goes at the far end."""
    if mode.lower() not in ("same", "valid"):
        raise ValueError(f"padding must be 'same' or 'valid', not {mode!r}")
    edges: list[int] = []
    for length, span, stride in zip(lengths, spans, strides, strict=True):
        last_start = (math.ceil(length / stride) - 1) * stride
        total = max(last_start + span - length, 0) if mode.lower() == "same" else 0
        edges = [total // 2, total - total // 2, *edges]
    return edges
