"""The first layer for RAM: it finds what the player steers, and measures from there."""

import numpy as np
import pytest
import torch
from probes import finished_run

from retrorise.agents.ram import Offsets


# The places of cannon and paddle, from AtariARI (Anand et al., 2019). Some are kept twice.
@pytest.mark.parametrize(
    ("task", "places"),
    [("space-invaders-ram", {28}), ("Pong-ram", {51, 60}), ("Breakout-ram", {70, 72})],
)
def test_the_warm_up_finds_the_steered_byte(task, places):
    settings = {"envs": 4, "workers": 0, "warmup_steps": 1500, "exploration_share": 1}
    learner = finished_run(task, 1700, epsilon_end=1, batch_size=32, **settings).learner
    assert learner.online[0].steered.item() in places
    assert learner.target[0].steered == learner.online[0].steered


def test_an_echo_of_the_joystick_is_not_taken_for_a_place():
    luck = np.random.default_rng(0)
    actions, before = luck.integers(2, size=500), luck.integers(10, 200, (500, 3))
    after = before + luck.integers(-1, 2, before.shape)
    before[:, 0], after[:, 0] = 1, 2 * actions
    after[:, 2] = before[:, 2] + (2 * actions - 1) * (luck.random(500) < 0.7)
    layer = Offsets([0, 1, 2])
    layer.fit(torch.tensor(before).float(), torch.tensor(actions), torch.tensor(after).float())
    assert layer.steered.item() == 2


def test_distances_are_the_same_wherever_the_player_stands():
    layer = Offsets([0, 1])
    ram = torch.tensor([[10.0, 15], [100, 105], [253, 2], [10, 16]])
    bits, distances = layer(ram).split([18, 24], dim=1)
    assert len(bits.unique(dim=0)) == 4
    assert torch.equal(distances[0], distances[1]) and torch.equal(distances[0], distances[2])
    assert not torch.equal(distances[0], distances[3])


def test_a_closed_gate_hides_its_byte():
    layer = Offsets([0, 1, 2])
    layer.gates.data.view(2, 3)[:, 1] = -100
    features = layer(torch.tensor([[7.0, 20, 30], [7, 99, 30], [7, 20, 31]]))
    assert torch.equal(features[0], features[1]) and not torch.equal(features[0], features[2])
