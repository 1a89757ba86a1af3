"""What a method finds, and how sure it is."""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtr
from torch import Tensor

FALSE_DISCOVERY_RATE = 0.02
ROUNDING = 1e-5  # an effect this small beside the score itself is float32's noise


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Estimate:
    maps: np.ndarray  # (actions, H, W) or (actions, features); above 0 speaks for the action
    stderr: np.ndarray  # of each value in `maps`; 0 for a method that draws nothing at random
    baseline: np.ndarray  # each action's mean score, shaped to add to `maps`
    masks: int  # how many altered observations the Q-function was asked about
    blocks: int = 0  # how many independent estimates `maps` is the mean of

    @classmethod
    def exact(cls, maps: Tensor, scores: Tensor, masks: int) -> "Estimate":
        values = maps.float().cpu().numpy()
        baseline = scores.cpu().numpy().reshape(-1, *[1] * (values.ndim - 1))
        return cls(maps=values, stderr=np.zeros_like(values), baseline=baseline, masks=masks)

    def significant(self, action: int) -> np.ndarray:
        """Where the action's map stands out from its noise (t-tests, Benjamini–Hochberg)."""
        size, stderr = np.abs(self.maps[action]), self.stderr[action]
        tested = size > ROUNDING * np.abs(self.baseline[action])
        if not self.blocks or not tested.any():
            return tested
        p_values = 2 * stdtr(self.blocks - 1, -size[tested] / np.maximum(stderr[tested], 1e-30))
        ranked = np.sort(p_values)
        passing = ranked[
            ranked <= FALSE_DISCOVERY_RATE * np.arange(1, len(ranked) + 1) / len(ranked)
        ]
        tested[tested] = p_values <= passing.max(initial=-1)
        return tested

    def noise_share(self, action: int) -> float:
        """The share of the action's map, as a sum of squares, that is sampling noise."""
        total = float(np.square(self.maps[action], dtype=float).sum())
        noise = float(np.square(self.stderr[action], dtype=float).sum())
        return min(1.0, noise / total) if total else 0.0
