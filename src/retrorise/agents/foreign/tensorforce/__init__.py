"""Tensorforce 0.6.5's DQN agents: `agent.json` describes a network, and a second file fills it."""

from retrorise.agents.foreign.tensorforce.agent import read
from retrorise.agents.foreign.tensorforce.files import find

__all__ = ["find", "read"]
