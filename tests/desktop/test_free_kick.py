import random

import numpy as np
import pytest
from support import require_program

from retrorise.tasks.desktop import NAMED
from retrorise.tasks.desktop.games.free_kick import Kick

LOW, HIGH, LEFT, RIGHT = range(4)


@pytest.mark.parametrize(
    ("across", "low", "high"),
    [
        (-0.8, "BLOCKED", "GOAL"),
        (-0.1, "GOAL", "SAVED"),
        (0.6, "SAVED", "SAVED"),
        (1.05, "WIDE", "WIDE"),
    ],
)
def test_the_wall_stops_low_shots_and_the_keeper_reaches_further_for_high_ones(across, low, high):
    kick = Kick(aim=0, widest_aim=2, keeper=0.6, wall=-0.7, distance=20)
    assert (kick.outcome(across, high=False), kick.outcome(across, high=True)) == (low, high)


def test_rewards_read_from_the_screen_are_what_the_rules_give():
    """The same seed, played blind through the screen and worked out from the rules."""
    require_program("Xvfb")
    spots = random.Random(int(np.random.default_rng(3).integers(2**31)))
    luck, player = random.Random(spots.random()), random.Random(0)
    outcomes = []
    with NAMED["free-kick"].make_env() as env:
        for episode in range(25):
            env.reset(seed=None if episode else 3)
            kick = Kick.from_random_spot(spots)
            while (action := player.randrange(4)) in (LEFT, RIGHT):
                kick = kick.turned(1 if action == RIGHT else -1)
                assert env.step(action)[1:4] == (0, False, False)
            outcomes.append(kick.outcome(kick.strike(luck), high=action == HIGH))
            assert env.step(action)[1:3] == (1 if outcomes[-1] == "GOAL" else -1, True)
    assert set(outcomes) == {"GOAL", "SAVED", "BLOCKED", "WIDE"}
