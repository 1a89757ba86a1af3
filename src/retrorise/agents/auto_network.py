"""The network that Tensorforce 0.6.5 builds when it is given none."""

from torch import nn


def auto_network(observation_shape: tuple[int, ...], actions: int) -> nn.Sequential:
    """The `auto` network and its Q head, for `(features,)` or `(C, H, W)` input scaled to ±2.

    It starts as Tensorforce starts it: orthogonal weights, larger before a ReLU, and zero biases.
    """
    size = 64
    network = nn.Sequential(*auto_layers(observation_shape, size), nn.Linear(size, actions))
    for layer in network:
        if isinstance(layer, nn.Linear | nn.Conv2d):
            nn.init.orthogonal_(layer.weight, gain=2**0.5 if isinstance(layer, nn.Conv2d) else 1)
            assert layer.bias is not None
            nn.init.zeros_(layer.bias)
    return network


def auto_layers(shape: tuple[int, ...], size: int, depth: int = 2) -> list[nn.Module]:
    """Layers that give `size` features: dense for a vector, or else convolutions and a max-pool."""
    widths = [shape[0], *[size] * depth][:depth]
    if len(shape) == 1:
        return [layer for width in widths for layer in (nn.Linear(width, size), nn.Tanh())]
    convolution = nn.Conv1d if len(shape) == 2 else nn.Conv2d
    pool = nn.AdaptiveMaxPool1d if len(shape) == 2 else nn.AdaptiveMaxPool2d
    pairs = ((convolution(width, size, 3, padding=1), nn.ReLU()) for width in widths)
    return [*(layer for pair in pairs for layer in pair), pool(1), nn.Flatten()]
