"""The layers that turn a screen into features."""

import math
from typing import cast

import torch
from torch import Tensor, nn
from torch.nn import functional

from retrorise.agents.architecture import Architecture
from retrorise.errors import RetroriseError
from retrorise.tasks.layout import Layout

GAIN = 4  # changes between frames are faint, and so are a few sprites on black


class Eye(nn.Module):
    """Convolutions, flattened; and beside all but the first, lanes along the columns and rows."""

    def __init__(self, layout: Layout, architecture: Architecture) -> None:
        super().__init__()
        if not architecture.convolutions:
            raise RetroriseError("convolutions needs at least one (filters, kernel, stride).")
        self.on_white = architecture.differences
        self.lag = layout.frame_shape[0] if self.on_white or architecture.motion else 0
        self.convolutions, self.lanes = nn.ModuleList(), nn.ModuleList()
        self.finishes = nn.ModuleList()  # what follows each convolution
        channels, *sides = layout.observation_shape
        for filters, kernel, stride in architecture.convolutions:
            # Odd kernels keep the map's size, and so do any that would not otherwise fit.
            padding = kernel // 2 if kernel % 2 or kernel > min(sides) else 0
            self.convolutions.append(nn.Conv2d(channels, filters, kernel, stride, padding))
            self.finishes.append(_finish(filters, architecture.residual_blocks))
            channels = filters
            sides = [(side + 2 * padding - kernel) // stride + 1 for side in sides]
            if architecture.residual_blocks:
                sides = [math.ceil(side / 2) for side in sides]
            if architecture.lanes and not self.lanes:
                self.lanes.extend(Lanes(channels * side, architecture.lanes) for side in sides)
        self.features = channels * math.prod(sides) + 2 * architecture.lanes * len(self.lanes)
        if architecture.motion:
            self._start_strong()

    @torch.no_grad()
    def _start_strong(self) -> None:
        """As PyTorch starts them, the biases would drown a screen that is mostly black."""
        for layer in [*self.convolutions, *self.lanes.modules()]:
            if isinstance(layer, nn.Conv2d | nn.Linear):
                layer.weight *= 2
                layer.get_parameter("bias").zero_()

    @property
    def first_layer(self) -> nn.Conv2d:
        return cast(nn.Conv2d, self.convolutions[0])

    def pixel_weights(self) -> Tensor:
        """Scaling and differencing are linear, so a few weights take them in the pixels' place."""
        weights = self.first_layer.weight / 255
        if not self.lag:
            return weights
        changes, last = GAIN * weights[:, : -self.lag], weights[:, -self.lag :]
        return -_for_frames(changes, last) if self.on_white else _for_frames(changes, GAIN * last)

    def forward(self, screens: Tensor) -> Tensor:
        return self.rest(self.first(screens))

    def first(self, screens: Tensor) -> Tensor:
        # White becomes 0, which bfloat16's rounded weights cannot turn into noise.
        if self.on_white:
            screens = screens - 255
        layer = self.first_layer
        return functional.conv2d(
            screens, self.pixel_weights(), layer.bias, layer.stride, layer.padding
        )

    def rest(self, maps: Tensor) -> Tensor:
        maps = self.finishes[0](maps)
        rows = maps.permute(0, 2, 3, 1)  # the order in which channels-last maps already lie
        views = (rows.transpose(1, 2), rows)
        features = [lanes(view) for lanes, view in zip(self.lanes, views, strict=False)]
        for convolution, finish in list(zip(self.convolutions, self.finishes, strict=True))[1:]:
            maps = finish(convolution(maps))
        return torch.cat([maps.permute(0, 2, 3, 1).flatten(1), *features], dim=1)


def _for_frames(changes: Tensor, last: Tensor) -> Tensor:
    """Weights for a stack's changes and for its last frame, as weights for its frames."""
    nothing = torch.zeros_like(last)
    folded = torch.cat([nothing, changes], dim=1) + torch.cat([-changes, last], dim=1)
    return folded.contiguous(memory_format=torch.channels_last)


def _finish(channels: int, blocks: int) -> nn.Module:
    """With residual blocks, a convolution becomes a stage of Impala (Espeholt et al., 2018)."""
    if not blocks:
        return nn.ReLU(inplace=True)
    residuals = (Residual(channels) for _ in range(blocks))
    return nn.Sequential(nn.MaxPool2d(3, 2, padding=1), *residuals, nn.ReLU())


class Residual(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.inner = nn.Conv2d(channels, channels, 3, padding=1)
        self.outer = nn.Conv2d(channels, channels, 3, padding=1)

    def forward(self, maps: Tensor) -> Tensor:
        return maps + self.outer(self.inner(maps.relu()).relu_())


class Lanes(nn.Module):
    """Reads each column (or row) whole, compares neighbours, and keeps the strongest answers.

    So "a shot is above the cannon" is learned once, and not again for every place on the screen.
    """

    def __init__(self, lane_features: int, width: int) -> None:
        super().__init__()
        self.read = nn.Linear(lane_features, width)
        self.near = nn.Conv2d(width, width, (1, 5), padding=(0, 2))
        self.far = nn.Conv2d(width, 2 * width, (1, 5), padding=(0, 2))

    def forward(self, lanes: Tensor) -> Tensor:
        """`(n, lanes, length, channels)` to `(n, 2 * width)`."""
        line = self.read(lanes.flatten(2)).relu_()[:, None].permute(0, 3, 1, 2)
        line = self.far(self.near(line).relu_())
        return functional.max_pool2d(line, (1, line.shape[3])).flatten(1)
