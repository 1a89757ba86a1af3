"""The optimiser against PyTorch's Adam, and on a problem whose answer is known."""

import copy

import pytest
import torch
from torch import nn

from retrorise.learning.optimiser import Optimiser


def network_and_inputs(kind):
    torch.manual_seed(0)
    if kind == "dense":
        return nn.Linear(12, 3), torch.randn(256, 12)
    layer = nn.Conv2d(3, 3, 2).to(memory_format=torch.channels_last)
    return layer, torch.randn(64, 3, 3, 3)


def fit(network, inputs, wanted, soap, updates=300):
    optimiser = Optimiser(network, network if soap else None)
    for update in range(updates):
        optimiser.rate = 0.02 * min(1, 2 * (1 - update / updates))
        (network(inputs) - wanted).square().mean().backward()
        optimiser.step(update)


def test_with_nothing_rotated_it_is_adam():
    mine, inputs = network_and_inputs("dense")
    theirs = copy.deepcopy(mine)
    optimiser, adam = Optimiser(mine), torch.optim.Adam(theirs.parameters(), 0.01, eps=1e-6)
    optimiser.rate = 0.01
    for update in range(20):
        for network in (mine, theirs):
            network(inputs).sin().mean().backward()
        optimiser.step(update)
        adam.step()
        adam.zero_grad()
    torch.testing.assert_close(mine.state_dict(), theirs.state_dict())


@pytest.mark.parametrize("kind", ["dense", "convolution"])
def test_soap_finds_weights_that_nearly_equal_inputs_hide_from_adam(kind):
    truth, noise = network_and_inputs(kind)
    shared = torch.randn(len(noise), *[1] * (noise.ndim - 1))
    inputs = shared + noise / 100
    errors = {}
    for soap in (False, True):
        network = copy.deepcopy(truth)
        network.reset_parameters()
        fit(network, inputs, truth(inputs).detach(), soap)
        errors[soap] = (network.weight - truth.weight).abs().max()
    assert errors[True] < 0.01 < 0.1 < errors[False]
