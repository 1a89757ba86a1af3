"""The Q-networks that retrorise trains. Each takes raw observations and scales them itself."""

import torch
from torch import Tensor, nn

from retrorise.agents.architecture import Architecture
from retrorise.agents.auto_network import auto_network
from retrorise.agents.eye import Eye
from retrorise.agents.ram import Bits, Offsets
from retrorise.errors import RetroriseError
from retrorise.tasks.layout import Layout


class QNetwork(nn.Module):
    """A frozen `backbone`, whose output replay keeps in place of frames, then what learns."""

    def __init__(self, layout: Layout, architecture: Architecture) -> None:
        super().__init__()
        self.architecture = architecture
        self.stack = layout.stack
        self.backbone: nn.Module | None = None
        if architecture.network in ("conv", "mobilenet") and layout.kind != "screen":
            raise RetroriseError(f"network={architecture.network!r} needs a task with a screen.")
        if architecture.network == "auto":
            self.learned = _classic_layers(layout, architecture)
            return
        if architecture.network == "mobilenet":
            from retrorise.agents.backbone import Backbone

            self.backbone = Backbone(layout.frame_shape)
            width = layout.stack * self.backbone.features
            layers: list[nn.Module] = []
        elif layout.kind == "screen":
            eye = Eye(layout, architecture)
            layers, width = [eye], eye.features
        else:
            layers, width = _vector_layers(layout, architecture)
        for units in architecture.hidden:
            layers += [nn.Linear(width, units), nn.LayerNorm(units), nn.ReLU(inplace=True)]
            width = units
        self.learned = nn.Sequential(*layers, DuelingHead(width, layout.actions))

    def forward(self, observations: Tensor) -> Tensor:
        if self.backbone is not None:
            frames = observations.unflatten(1, (self.stack, -1)).flatten(0, 1)
            observations = self.backbone(frames).reshape(len(observations), -1)
        return self.learned(observations)


def _vector_layers(layout: Layout, architecture: Architecture) -> tuple[list[nn.Module], int]:
    if layout.kind == "discrete":
        states = int(layout.high[0]) + 1
        return [OneHot(states)], states
    (features,) = layout.observation_shape
    if layout.kind == "ram":
        bits = (Offsets if architecture.offsets else Bits)(layout.live_features)
        return [bits], bits.features
    return [Standardise(features)], features


def _classic_layers(layout: Layout, architecture: Architecture) -> nn.Sequential:
    shape = layout.observation_shape
    if layout.kind == "discrete":
        layers, states = _vector_layers(layout, architecture)
        return nn.Sequential(*layers, auto_network((states,), layout.actions))
    if architecture.differences:
        shape = (shape[0] - layout.frame_shape[0], *shape[1:])
    return nn.Sequential(
        ClassicScale(layout, architecture.differences), auto_network(shape, layout.actions)
    )


class OneHot(nn.Module):
    def __init__(self, states: int) -> None:
        super().__init__()
        self.states = states

    def forward(self, states: Tensor) -> Tensor:
        return (states[:, None] == torch.arange(self.states, device=states.device)).float()


class Standardise(nn.Module):
    """Scales each variable by its spread in the warm-up. asinh tames what later strays far."""

    def __init__(self, features: int) -> None:
        super().__init__()
        self.mean: Tensor
        self.spread: Tensor
        self.register_buffer("mean", torch.zeros(features))
        self.register_buffer("spread", torch.ones(features))

    def fit(self, states: Tensor) -> None:
        spread = states.std(0, correction=0)
        self.mean, self.spread = states.mean(0), torch.where(spread > 1e-6, spread, 1)

    def forward(self, states: Tensor) -> Tensor:
        return torch.asinh((states - self.mean) / self.spread)


class ClassicScale(nn.Module):
    """Maps each bounded input to ±2 and leaves the others alone, as Tensorforce does."""

    def __init__(self, layout: Layout, differences: bool) -> None:
        super().__init__()
        self.lag = layout.frame_shape[0] if differences else 0
        bounds = (layout.low, layout.high) if layout.kind == "state" else ([0.0], [255.0])
        low, high = torch.tensor(bounds)
        bounded = (high - low).isfinite() & (high > low)
        self.middle: Tensor
        self.gain: Tensor
        self.register_buffer("middle", torch.where(bounded, (low + high) / 2, 0))
        self.register_buffer("gain", torch.where(bounded, 4 / (high - low), 1))

    def forward(self, inputs: Tensor) -> Tensor:
        if self.lag:  # a difference has twice the range
            return (inputs[:, self.lag :] - inputs[:, : -self.lag]) * self.gain / 2
        return (inputs - self.middle) * self.gain


class DuelingHead(nn.Module):
    """Q = value + advantage − mean advantage, in float32: bfloat16 would blur the actions."""

    def __init__(self, features: int, actions: int) -> None:
        super().__init__()
        self.linear = nn.Linear(features, 1 + actions)
        with torch.no_grad():
            self.linear.weight *= 0.1
            self.linear.bias.zero_()

    def forward(self, features: Tensor) -> Tensor:
        with torch.autocast(features.device.type, enabled=False):
            outputs = self.linear(features.float())
        value, advantages = outputs[:, :1], outputs[:, 1:]
        return value + advantages - advantages.mean(1, keepdim=True)
