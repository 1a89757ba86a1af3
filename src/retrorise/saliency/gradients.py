"""Integrated gradients (Sundararajan, Taly and Yan, 2017), from the fill to the observation."""

import numpy as np
import torch
from pydantic import Field

from retrorise.errors import RetroriseError, import_extra
from retrorise.saliency.estimate import Estimate
from retrorise.saliency.method import Method
from retrorise.saliency.subject import Subject


class IntegratedGradients(Method):
    points: int = Field(32, ge=2, le=4096)  # along the path

    def __call__(self, subject: Subject, luck: np.random.Generator) -> Estimate:
        if not subject.function.differentiable:
            raise RetroriseError(
                "Integrated gradients needs a PyTorch network whose inputs are continuous: "
                "not a table, a plain function, or bytes read as bits."
            )
        captum = import_extra("captum.attr", "gradients")
        method = captum.IntegratedGradients(lambda batch: subject.score(subject.q_of(batch)))
        scores = subject.score(subject.q_values()).detach()
        maps = torch.cat(
            [
                method.attribute(
                    subject.observation[None],
                    subject.fills.mean(0, keepdim=True),
                    target=action,
                    n_steps=self.points,
                    internal_batch_size=subject.rows_per_batch,
                ).detach()
                for action in range(len(scores))
            ]
        )
        return Estimate.exact(maps.sum(3) if subject.is_screen else maps, scores, self.points)
