"""The layers that turn a screen into features."""

import math
from typing import cast

import torch
from torch import Tensor, nn
from torch.nn import functional

from retrorise.errors import RetroriseError
from retrorise.tasks.layout import Layout

MOTION_GAIN = 4  # frame differences are faint beside the frame itself


class Eye(nn.Module):
    """Convolutions, flattened; and beside all but the first, lanes along the columns and rows."""

    def __init__(
        self,
        layout: Layout,
        convolutions: tuple[tuple[int, int, int], ...],
        lanes: int,
        differences: bool,
    ) -> None:
        super().__init__()
        if not convolutions:
            raise RetroriseError("convolutions needs at least one (filters, kernel, stride).")
        self.lag = layout.frame_shape[0] if differences else 0
        self.convolutions, self.lanes = nn.ModuleList(), nn.ModuleList()
        channels, *sides = layout.observation_shape
        for filters, kernel, stride in convolutions:
            # Odd kernels keep the map's size, and so do any that would not otherwise fit.
            padding = kernel // 2 if kernel % 2 or kernel > min(sides) else 0
            self.convolutions.append(nn.Conv2d(channels, filters, kernel, stride, padding))
            channels = filters
            sides = [(side + 2 * padding - kernel) // stride + 1 for side in sides]
            if lanes and not self.lanes:
                self.lanes.extend(Lanes(channels * side, lanes) for side in sides)
        self.features = channels * math.prod(sides) + 2 * lanes * len(self.lanes)

    @property
    def first_layer(self) -> nn.Conv2d:
        return cast(nn.Conv2d, self.convolutions[0])

    def pixel_weights(self) -> Tensor:
        """Scaling and differencing are linear, so a few weights take them in the pixels' place."""
        weights = self.first_layer.weight / 255
        return -_reading_changes(weights, self.lag) if self.lag else weights

    def forward(self, screens: Tensor) -> Tensor:
        return self.rest(self.first(screens))

    def first(self, screens: Tensor) -> Tensor:
        if self.lag:  # white becomes 0, which bfloat16's rounded weights cannot turn into noise
            screens = screens - 255
        layer = self.first_layer
        return functional.conv2d(
            screens, self.pixel_weights(), layer.bias, layer.stride, layer.padding
        )

    def rest(self, maps: Tensor) -> Tensor:
        maps = maps.relu_()
        rows = maps.permute(0, 2, 3, 1)  # the order in which channels-last maps already lie
        views = (rows.transpose(1, 2), rows)
        features = [lanes(view) for lanes, view in zip(self.lanes, views, strict=False)]
        for convolution in list(self.convolutions)[1:]:
            maps = convolution(maps).relu_()
        return torch.cat([maps.permute(0, 2, 3, 1).flatten(1), *features], dim=1)


def _reading_changes(weights: Tensor, lag: int) -> Tensor:
    """Weights for a stack's changes and then its last frame, as weights for its frames."""
    changes, last = MOTION_GAIN * weights[:, :-lag], weights[:, -lag:]
    nothing = torch.zeros_like(last)
    folded = torch.cat([nothing, changes], dim=1) + torch.cat([-changes, last], dim=1)
    return folded.contiguous(memory_format=torch.channels_last)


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
