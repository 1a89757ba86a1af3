"""Occlusion (Zeiler and Fergus, 2014): what the score loses when one patch is hidden."""

from collections.abc import Callable

import numpy as np
import torch
from pydantic import PositiveInt
from torch import Tensor

from retrorise.saliency.estimate import Estimate
from retrorise.saliency.method import Method
from retrorise.saliency.subject import Subject


class Occlusion(Method):
    patch: PositiveInt = 4  # pixels a side; a vector is hidden one variable at a time

    def __call__(self, subject: Subject, luck: np.random.Generator) -> Estimate:
        return self.by_patch(
            subject, lambda before, after: subject.score(before) - subject.score(after)
        )

    def by_patch(self, subject: Subject, compare: Callable[[Tensor, Tensor], Tensor]) -> Estimate:
        """Map `compare(Q, Q with a patch hidden)`. Patches that hide nothing are not tried."""
        patches = self._patch_numbers(subject)
        live = patches[subject.foreground].unique()
        before = subject.q_values()
        effects = before.new_zeros(int(patches.max()) + 1, len(before))
        fills = subject.some_fills()
        numbers = patches[..., None] if subject.is_screen else patches
        hidden = live.reshape(-1, *[1] * numbers.ndim)
        for fill in fills if len(live) else ():
            after = subject.q_masked(
                len(live),
                lambda rows: (numbers != hidden[rows]).float(),
                torch.full_like(live, fill),
            )
            effects[live] += compare(before, after) / len(fills)
        return Estimate.exact(effects.T[:, patches], subject.score(before), len(live) * len(fills))

    def _patch_numbers(self, subject: Subject) -> Tensor:
        places = [torch.arange(side, device=subject.function.device) for side in subject.map_shape]
        if not subject.is_screen:
            return places[0]
        down, across = (place // self.patch for place in places)
        return down[:, None] * (across[-1] + 1) + across
