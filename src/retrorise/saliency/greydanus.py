"""Greydanus et al. (2018): how far all Q-values move when one spot is blurred. It has no sign."""

import dataclasses

import numpy as np
import torch
from pydantic import PositiveFloat, PositiveInt
from torch import Tensor

from retrorise.errors import RetroriseError
from retrorise.saliency.estimate import Estimate
from retrorise.saliency.method import Method
from retrorise.saliency.preparation import named_fill
from retrorise.saliency.subject import Subject


class Greydanus(Method):
    stride: PositiveInt = 5
    radius: PositiveFloat = 5  # σ of the Gaussian spot, in pixels

    def __call__(self, subject: Subject, luck: np.random.Generator) -> Estimate:
        if not subject.is_screen:
            raise RetroriseError("The greydanus method blurs a screen; this is a vector.")
        blurred = torch.from_numpy(named_fill("blur", subject.observation.cpu().numpy()))
        subject = dataclasses.replace(subject, fills=blurred[None].to(subject.observation))
        down, across = (self._distances(side).to(subject.observation) for side in subject.map_shape)
        centres = torch.cartesian_prod(torch.arange(len(down)), torch.arange(len(across)))

        def masks(rows: slice) -> Tensor:
            row, column = centres[rows].T
            squared = down[row, :, None] ** 2 + across[column, None, :] ** 2
            return 1 - torch.exp(-squared / (2 * self.radius**2))[..., None]

        before = subject.q_values()
        moved = (subject.q_masked(len(centres), masks) - before).square().sum(1) / 2
        tall, wide = ((1 - side.abs() / self.stride).clamp(min=0) for side in (down, across))
        spread = (tall / tall.sum(0)).T @ moved.view(len(down), -1) @ (wide / wide.sum(0))
        maps = spread.expand(len(before), -1, -1).clone()
        return Estimate.exact(maps, torch.zeros_like(before), len(centres))

    def _distances(self, side: int) -> Tensor:
        """From each spot's centre to each pixel, along one axis."""
        return torch.arange(side) - torch.arange(0, side, self.stride)[:, None]
