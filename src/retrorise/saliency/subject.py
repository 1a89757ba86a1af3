"""What every method explains: an observation, a fill for its hidden parts, and a Q-function."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import torch
from torch import Tensor

from retrorise.errors import RetroriseError

VALUES_PER_BATCH = 2**22  # small enough to stay in the processor's cache
FILLS_AVERAGED = 16


@dataclass(frozen=True)
class SplitNetwork:
    """A network cut after its first convolution, before the activation."""

    first: Callable[[Tensor], Tensor]
    weights: Tensor  # of that convolution, for raw pixels
    stride: int
    padding: int
    rest: Callable[[Tensor], Tensor]
    dtype: torch.dtype  # that `rest` takes


@dataclass(frozen=True)
class QFunction:
    call: Callable[[Tensor], Tensor]  # on a float32 batch
    split: SplitNetwork | None = None
    device: torch.device = field(default_factory=lambda: torch.device("cpu"))
    differentiable: bool = False

    @classmethod
    def from_numpy(cls, function: Callable[[np.ndarray], object]) -> "QFunction":
        def call(batch: Tensor) -> Tensor:
            answer = function(batch.contiguous().numpy())
            return torch.as_tensor(answer, dtype=torch.float32).detach().cpu().clone()

        return cls(call)


@dataclass(frozen=True)
class Subject:
    """A screen is held as `(H, W, channels)` and a vector as `(features,)`.

    `fills` has one such array for a screen. For a vector it may have many: real states, from which
    a hidden variable takes its value.
    """

    function: QFunction
    observation: Tensor
    fills: Tensor
    as_given: Callable[[Tensor], Tensor]  # turns a batch back into the form that `function` takes
    score: Callable[[Tensor], Tensor]  # the explained quantity, from Q-values
    batch_size: int | None = None

    @property
    def is_screen(self) -> bool:
        return self.observation.ndim == 3

    @property
    def map_shape(self) -> tuple[int, ...]:
        return tuple(self.observation.shape[:2])

    @property
    def foreground(self) -> Tensor:
        """Where hiding changes anything, in the shape of a map."""
        differs = (self.fills != self.observation).any(0)
        return differs.any(2) if self.is_screen else differs

    @property
    def rows_per_batch(self) -> int:
        return self.batch_size or min(2048, max(1, VALUES_PER_BATCH // self.observation.numel()))

    def some_fills(self) -> range:
        """The rows of `fills` to average over, for a method that draws none at random."""
        return range(0, len(self.fills), math.ceil(len(self.fills) / FILLS_AVERAGED))

    def q_values(self) -> Tensor:
        with torch.no_grad():
            return self.q_of(self.observation[None].clone())[0]

    def q_of(self, batch: Tensor) -> Tensor:
        return checked(self.function.call(self.as_given(batch)), len(batch))

    @torch.no_grad()
    def q_masked(
        self, count: int, masks: Callable[[slice], Tensor], fill_rows: Tensor | None = None
    ) -> Tensor:
        """Q-values under `count` masks, made a batch at a time: 1 keeps a value and 0 fills it.

        `masks` gives tensors that broadcast to the batch, and that may be written over. Mask i uses
        `fills[fill_rows[i]]`, or the only fill.
        """
        answers = []
        for start in range(0, count, self.rows_per_batch):
            rows = slice(start, min(start + self.rows_per_batch, count))
            batch = masks(rows).expand(-1, *self.observation.shape).contiguous()
            fill = self.fills[0 if fill_rows is None else fill_rows[rows]]
            answers.append(self.q_of(torch.lerp(fill, self.observation, batch, out=batch)))
        return torch.cat(answers)


def checked(q_values: Tensor, rows: int) -> Tensor:
    if q_values.ndim != 2 or len(q_values) != rows:
        raise RetroriseError(
            f"The Q-function must give (n, actions) for a batch of n = {rows}, "
            f"but gave {tuple(q_values.shape)}."
        )
    if not q_values.isfinite().all():
        raise RetroriseError("The Q-function returned NaN or infinity.")
    return q_values
