"""Real states of an agent's game, whose values stand in for hidden variables."""

import weakref

import numpy as np

from retrorise.agents.agent import Agent
from retrorise.rollout.playing import turns
from retrorise.rollout.seeds import Purpose

STATES = 512
GAMES, LONGEST_GAME = 2, 500
STUMBLE = 0.1  # a perfect player's states all look alike, so it sometimes acts at random

_known: weakref.WeakKeyDictionary[Agent, np.ndarray] = weakref.WeakKeyDictionary()


def reference_states(agent: Agent) -> np.ndarray:
    """The same for every call on one agent, so that its maps can be compared."""
    if agent not in _known:
        played = turns(
            agent, GAMES, 0, purpose=Purpose.REFERENCE, max_steps=LONGEST_GAME, epsilon=STUMBLE
        )
        states = np.concatenate([turn.observations[turn.actions >= 0] for turn in played])
        _known[agent] = np.random.default_rng(0).permutation(states)[:STATES]
    return _known[agent]
