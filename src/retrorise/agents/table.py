"""A Q-table, over discrete states or over a grid of bins."""

import math
from dataclasses import dataclass
from typing import Annotated, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, model_validator

from retrorise.agents.agent import Agent
from retrorise.errors import RetroriseError
from retrorise.tasks.layout import Layout


class Grid(BaseModel):
    """Equal bins for each state variable, between its two limits. The outer bins are open."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    bins: tuple[Annotated[int, Field(ge=1)], ...] = ()
    limits: tuple[tuple[float, float], ...] = ()

    @model_validator(mode="after")
    def _limits_match_bins(self) -> Self:
        if len(self.limits) != len(self.bins) or any(low >= high for low, high in self.limits):
            raise ValueError("limits needs one (low, high) pair for each entry of bins")
        return self

    def rows(self, layout: Layout) -> int:
        if layout.kind == "discrete":
            return int(layout.high[0]) + 1
        if layout.observation_shape != (len(self.bins),):
            raise RetroriseError(
                f"A table over observations of shape {layout.observation_shape} needs the settings "
                f"bins and limits, with an entry for each variable; bins has {len(self.bins)}."
            )
        return math.prod(self.bins)

    def rows_of(self, observations: np.ndarray) -> np.ndarray:
        if observations.ndim == 1:
            return observations.astype(np.int64)
        low, high = np.transpose(self.limits)
        cells = np.floor((observations - low) * (self.bins / (high - low))).astype(np.int64)
        return np.ravel_multi_index(tuple(cells.T), self.bins, mode="clip")


@dataclass(kw_only=True, repr=False, eq=False)
class TableAgent(Agent):
    table: np.ndarray  # (rows, actions)
    grid: Grid

    def _q_values(self, batch: np.ndarray) -> np.ndarray:
        if not np.isfinite(batch).all():
            raise RetroriseError("The observations hold NaN or infinity.")
        rows = self.grid.rows_of(batch)
        if ((rows < 0) | (rows >= len(self.table))).any():
            raise RetroriseError(f"This agent's states are numbered 0 to {len(self.table) - 1}.")
        return self.table[rows].astype(np.float32)
