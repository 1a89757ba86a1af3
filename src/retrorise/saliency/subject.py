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
class QFunction:
    """`exact` takes float32 batches. `quick`, if given, takes bfloat16 and is nearly exact."""

    exact: Callable[[Tensor], Tensor]
    quick: Callable[[Tensor], Tensor] | None = None
    device: torch.device = field(default_factory=lambda: torch.device("cpu"))
    differentiable: bool = False

    @classmethod
    def from_numpy(cls, function: Callable[[np.ndarray], object]) -> "QFunction":
        def exact(batch: Tensor) -> Tensor:
            answer = function(batch.contiguous().numpy())
            return torch.as_tensor(answer, dtype=torch.float32).detach().cpu().clone()

        return cls(exact)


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
        quick = self.function.quick if batch.dtype == torch.bfloat16 else None
        q_values = (quick or self.function.exact)(self.as_given(batch))
        if q_values.ndim != 2 or len(q_values) != len(batch):
            raise RetroriseError(
                f"The Q-function must give (n, actions) for a batch of n = {len(batch)}, "
                f"but gave {tuple(q_values.shape)}."
            )
        if not q_values.isfinite().all():
            raise RetroriseError("The Q-function returned NaN or infinity.")
        return q_values

    @torch.no_grad()
    def q_masked(
        self, count: int, masks: Callable[[slice], Tensor], fill_rows: Tensor | None = None
    ) -> Tensor:
        """Q-values under `count` masks, made a batch at a time: 1 keeps a value and 0 fills it.

        `masks` gives tensors that broadcast to the batch, and that may be written over. Their dtype
        sets the precision. Mask i uses `fills[fill_rows[i]]`, or the only fill.
        """
        answers = []
        for start in range(0, count, self.rows_per_batch):
            rows = slice(start, min(start + self.rows_per_batch, count))
            kept = masks(rows)
            if start == 0:
                observation, fills = self.observation.to(kept.dtype), self.fills.to(kept.dtype)
                black = not fills.any()
            batch = kept.expand(-1, *observation.shape).contiguous()
            fill = fills[0] if fill_rows is None else fills[fill_rows[rows]]
            if black:
                batch *= observation
            else:
                torch.lerp(fill, observation, batch, out=batch)
            answers.append(self.q_of(batch))
        return torch.cat(answers)
