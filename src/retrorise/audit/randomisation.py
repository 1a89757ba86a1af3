"""The check of Adebayo et al. (2018): a map of the network must change when the network does."""

import copy
import dataclasses
from collections.abc import Iterator

import numpy as np
import torch
from torch import nn

from retrorise.agents.agent import NetworkAgent


def scrambled_agents(agent: NetworkAgent, seed: int) -> Iterator[NetworkAgent]:
    """The agent with its last layer's weights drawn again, then its last two, and so on.

    Each is the same object, changed in place.
    """
    scrambled = dataclasses.replace(agent, network=copy.deepcopy(agent.network))
    learned = getattr(scrambled.network, "learned", scrambled.network)
    layers = [layer for layer in learned.modules() if isinstance(layer, nn.Linear | nn.Conv2d)]
    luck = torch.Generator().manual_seed(seed)
    for layer in reversed(layers):
        with torch.no_grad():
            spread = layer.weight.std(correction=0).cpu()
            layer.weight.copy_(spread * torch.randn(layer.weight.shape, generator=luck))
        yield scrambled


def similarity(first: np.ndarray, second: np.ndarray, foreground: np.ndarray) -> float:
    """Pearson's correlation over the foreground. A flat map is like nothing."""
    a, b = first[foreground], second[foreground]
    return float(np.corrcoef(a, b)[0, 1]) if a.size and np.ptp(a) and np.ptp(b) else 0.0
