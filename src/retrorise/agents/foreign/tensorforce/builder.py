"""Rebuilding a network from Tensorforce's description, one layer at a time."""

import inspect
import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import nn

from retrorise.agents.auto_network import auto_layers
from retrorise.agents.foreign.layers import Apply, OneHot
from retrorise.agents.foreign.saved import Unsupported, check_size, some
from retrorise.agents.foreign.tensorforce import layers

Size = int | Sequence[int]
Weighted = nn.Linear | nn.Conv1d | nn.Conv2d

# Each is a method of `Builder`, with the arguments and defaults of Tensorforce's layer.
LAYER_TYPES = {
    *("activation", "clipping", "conv1d", "conv2d", "dense", "dropout", "embedding", "flatten"),
    *("image", "linear", "linear_normalization", "pool1d", "pool2d", "pooling", "reshape"),
}
RECURRENT_TYPES = {"gru", "lstm", "rnn", "input_gru", "input_lstm", "input_rnn"}
TRAINING_ARGUMENTS = {
    *("device", "dropout", "initialization_scale", "l2_regularization", "rate", "vars_trainable"),
}


class Builder:
    """Passes a blank observation through each layer that it adds, to know what the next gets."""

    def __init__(
        self,
        weights: dict[str, np.ndarray],
        shape: tuple[int, ...],
        bounds: tuple[ArrayLike | None, ArrayLike | None],
        values: int | None,
    ) -> None:
        # An embedding is a dense layer on a one-hot state.
        self._unused = {re.sub("/embeddings$", "/weights", name): w for name, w in weights.items()}
        self._layers: list[nn.Module] = []
        self._sample = torch.zeros(1, *shape)
        self._widest = 1
        self._bounds = bounds
        self._values = values  # how many an integer state can take
        self._scope = ""  # of the weights of the layer that is being built

    def add_list(self, described: Any, counts: Counter[str]) -> None:
        """Add a layer, or lists of them. `counts` numbers those that have no name."""
        if isinstance(described, list):
            for part in described:
                self.add_list(part, counts)
            return
        arguments = {"type": described} if isinstance(described, str) else dict(described)
        kind = arguments.pop("type", "function")
        if kind not in LAYER_TYPES:
            recurrent = "recurrent " if kind in RECURRENT_TYPES else ""
            raise Unsupported(f"a {recurrent}layer of type {kind!r}")
        if "name" not in arguments:
            arguments["name"] = f"{kind}{counts[kind]}"
            counts[kind] += 1
        self._scope = f"network/{arguments.pop('name')}"
        build = getattr(self, kind)
        for name in arguments.keys() - inspect.signature(build).parameters.keys():
            if arguments.pop(name) is not None and name not in TRAINING_ARGUMENTS:
                raise Unsupported(f"a {kind} layer with the argument {name!r}")
        build(**arguments)

    def add_auto(self, size: int, depth: int) -> None:
        if self._values:
            self.add_list({"type": "embedding", "name": "embedding", "size": size}, Counter())
            depth -= 1
        elif not self._shape:
            self.flatten()
        *extent, channels = self._shape
        kind = f"conv{len(extent)}d" if extent else "dense"
        stack = auto_layers((channels, *extent), size, depth)
        for number, layer in enumerate(each for each in stack if isinstance(each, Weighted)):
            self._filled(layer, f"network/{kind}{number}")
        self._widest = max(self._widest, self._sample.numel() // channels * size)
        self._add(layers.ChannelsFirst(*stack))

    def finish(self, actions: int, dueling: bool) -> nn.Module:
        """Add the Q head, and check that every weight in the file has found its place."""
        head: nn.Module = self._dense(actions, "action_value/linear")
        if dueling:
            head = layers.Dueling(self._dense(1, "value/linear"), head)
        if self._unused:
            raise ValueError(f"no layer is described for {some(sorted(self._unused))}")
        return layers.InPieces(*self._layers, head, widest=self._widest)

    def dense(self, size: int, bias: bool = True, activation: str | None = "tanh") -> None:
        self._add(self._dense(size, self._scope, bias))
        self._activate(activation)

    def linear(self, size: int, bias: bool = True) -> None:
        self._scope += "/linear"
        if len(self._shape) > 1:
            self.conv2d(size, window=1, bias=bias, activation=None)
        else:
            self.dense(size, bias, activation=None)

    def embedding(
        self,
        size: int,
        num_embeddings: int | None = None,
        bias: bool = True,
        activation: str | None = "tanh",
    ) -> None:
        values = num_embeddings or self._values
        if not values:
            raise Unsupported("an embedding of a state without num_values")
        check_size((*self._shape, values), 0)
        self._add(OneHot(values))
        self._add(self._dense(size, self._scope, bias))
        self._activate(activation)

    def conv2d(
        self,
        size: int,
        window: Size = 3,
        stride: Size = 1,
        padding: str = "same",
        dilation: Size = 1,
        bias: bool = True,
        activation: str | None = "relu",
    ) -> None:
        *extent, channels = self._shape
        windows, strides, dilations = map(self._per_axis, (window, stride, dilation))
        self._check(self._scope, (*windows, channels, size))
        spans = [(cells - 1) * gap + 1 for cells, gap in zip(windows, dilations, strict=True)]
        edges = layers.edge_padding(padding, extent, spans, strides)
        kind: Any = nn.Conv1d if len(extent) == 1 else nn.Conv2d
        convolution = kind(channels, size, windows, strides, dilation=dilations, bias=bias)
        pad = Apply(lambda x: nn.functional.pad(x, edges))
        self._add(layers.ChannelsFirst(pad, self._filled(convolution, self._scope)))
        self._activate(activation)

    def pool2d(
        self, reduction: str, window: Size = 2, stride: Size = 2, padding: str = "same"
    ) -> None:
        windows, strides = self._per_axis(window), self._per_axis(stride)
        edges = layers.edge_padding(padding, self._shape[:-1], windows, strides)
        self._add(layers.ChannelsFirst(layers.Pool(reduction, windows, strides, edges)))

    conv1d, pool1d = conv2d, pool2d

    def pooling(self, reduction: str) -> None:
        if reduction == "concat":
            self.flatten()
        else:
            reduce, channels = layers.REDUCTIONS[reduction], self._shape[-1]
            self._add(Apply(lambda x: reduce(x.reshape(len(x), -1, channels), 1)))

    def flatten(self) -> None:
        self.reshape(self._sample.numel())

    def reshape(self, shape: Size) -> None:
        lengths = np.atleast_1d(shape).tolist()
        self._add(Apply(lambda x: x.reshape(len(x), *lengths)))

    def activation(self, nonlinearity: str) -> None:
        if nonlinearity not in layers.ACTIVATIONS:
            raise Unsupported(f"the activation {nonlinearity!r}")
        self._add(layers.ACTIVATIONS[nonlinearity]())

    def dropout(self) -> None:
        """It acts only in training."""

    def clipping(self, lower: float | None = None, upper: float | None = None) -> None:
        if isinstance(lower, dict) or isinstance(upper, dict):
            raise Unsupported("clipping to a bound that changes during training")
        self._add(Apply(lambda x: x.clamp(lower, upper)))

    def linear_normalization(
        self, min_value: ArrayLike | None = None, max_value: ArrayLike | None = None
    ) -> None:
        low = self._bounds[0] if min_value is None else min_value
        high = self._bounds[1] if max_value is None else max_value
        if low is None or high is None:
            raise ValueError("linear_normalization needs a min_value and a max_value")
        low, high = np.asarray(low, float), np.asarray(high, float)
        self._add(layers.LinearNormalization(low, high))
        unbounded = np.isinf(low) | np.isinf(high)
        self._bounds = np.where(unbounded, low, -2), np.where(unbounded, high, 2)

    def image(
        self,
        height: int | None = None,
        width: int | None = None,
        grayscale: bool | Sequence[float] = False,
    ) -> None:
        rows, columns, _ = self._shape
        if height or width:
            height = height or round((width or 0) * rows / columns)
            size = (height, width or round(height * columns / rows))
            check_size(size, 0)
            self._add(layers.ChannelsFirst(nn.Upsample(size, mode="bilinear")))
        if grayscale:
            self._add(layers.Grey() if grayscale is True else layers.Grey(grayscale))

    @property
    def _shape(self) -> tuple[int, ...]:
        return tuple(self._sample.shape[1:])

    def _per_axis(self, size: Size) -> tuple[int, ...]:
        return tuple(np.broadcast_to(size, len(self._shape) - 1).tolist())

    @torch.no_grad()
    def _add(self, layer: nn.Module) -> None:
        self._sample = layer(self._sample)
        self._widest = max(self._widest, self._sample.numel())
        self._layers.append(layer)

    def _activate(self, activation: str | None) -> None:
        self._bounds = None, None
        self.activation(activation or "none")

    def _dense(self, size: int, scope: str, bias: bool = True) -> nn.Module:
        self._check(scope, (self._shape[-1], size))
        return self._filled(nn.Linear(self._shape[-1], size, bias), scope)

    def _check(self, scope: str, shape: tuple[int, ...], part: str = "weights") -> None:
        found = getattr(self._unused.get(f"{scope}/{part}"), "shape", "missing")
        if found != shape:
            raise ValueError(f"{scope}/{part} should have shape {shape}, but is {found}")

    @torch.no_grad()
    def _filled(self, layer: Weighted, scope: str) -> nn.Module:
        """TensorFlow orders a kernel (..., inputs, outputs), and PyTorch (outputs, inputs, ...)."""
        kernel = layer.weight.movedim((0, 1), (-1, -2))
        for part, tensor in (("weights", kernel), ("bias", layer.bias)):
            if tensor is not None:
                self._check(scope, tuple(tensor.shape), part)
                tensor.copy_(torch.tensor(self._unused.pop(f"{scope}/{part}")))
        return layer
