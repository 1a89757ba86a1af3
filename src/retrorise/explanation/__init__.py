"""Explaining agents: saliency methods joined to real agents, their games and their frames."""
