"""A saliency method is its options, and a way to turn a subject into an estimate."""

import numpy as np
from pydantic import BaseModel, ConfigDict

from retrorise.saliency.estimate import Estimate
from retrorise.saliency.subject import Subject


class Method(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    def __call__(self, subject: Subject, luck: np.random.Generator) -> Estimate:
        raise NotImplementedError
