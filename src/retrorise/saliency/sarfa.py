"""SARFA (Puri et al., 2020): patches that lower one action's softmax and leave the rest alone."""

import numpy as np
import torch
from torch import Tensor

from retrorise.saliency.estimate import Estimate
from retrorise.saliency.occlusion import Occlusion
from retrorise.saliency.subject import Subject


class Sarfa(Occlusion):
    def __call__(self, subject: Subject, luck: np.random.Generator) -> Estimate:
        return self.by_patch(subject, sarfa_scores)


def sarfa_scores(before: Tensor, after: Tensor) -> Tensor:
    """The harmonic mean of ΔP and K = 1 / (1 + KL), from Q `(actions,)` and `(n, actions)`."""
    actions = len(before)
    drop = (before.softmax(-1) - after.softmax(-1)).clamp(min=0)
    others = torch.stack([torch.arange(1, actions).add(a) % actions for a in range(actions)])
    old, new = before[others].log_softmax(-1), after[:, others].log_softmax(-1)
    relevance = 1 / (1 + (new.exp() * (new - old)).sum(-1))
    return 2 * drop * relevance / (drop + relevance)
