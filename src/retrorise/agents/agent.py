"""An agent: something that gives each action a Q-value."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import nn

from retrorise.errors import RetroriseError
from retrorise.tasks.layout import Layout
from retrorise.tasks.task import Task

VALUES_PER_PASS = 2**23  # bounds the memory that a large batch of observations takes


@dataclass(kw_only=True, repr=False, eq=False)
class Agent(ABC):
    layout: Layout
    task: Task | None  # another library's file does not say what it plays
    about: dict[str, Any] = field(default_factory=dict)  # how it was made, as JSON values
    folder: Path | None = None  # of the run that it came from

    @property
    def action_names(self) -> list[str]:
        return list(self.layout.action_names)

    @property
    def q_label(self) -> str:
        """What its values are in. Only our own training says how it scaled the rewards."""
        return "Q (scaled reward)" if "settings" in self.about else "Q-value or logit"

    def q_values(self, observations: ArrayLike) -> np.ndarray:
        """A batch of observations, of any numeric dtype, to `(n, actions)` float32."""
        batch, shape = np.asarray(observations), self.layout.observation_shape
        if batch.ndim == 0 or batch.shape[1:] != shape:
            raise RetroriseError(
                f"This agent takes a batch of observations of shape {('n', *shape)}, "
                f"but got {batch.shape}.".replace("'", "")
            )
        if batch.dtype.kind not in "buif":
            raise RetroriseError(f"Observations must be numbers, but these are {batch.dtype}.")
        q_values = self._q_values(batch)
        if not np.isfinite(q_values).all():
            culprit = "agent" if np.isfinite(batch).all() else "observations"
            raise RetroriseError(f"The Q-values hold NaN or infinity: check the {culprit}.")
        return q_values

    @abstractmethod
    def _q_values(self, batch: np.ndarray) -> np.ndarray: ...

    def seeing(self, shape: tuple[int, ...]) -> "Agent":
        """The agent for observations of this shape. Only a bare module or function varies."""
        return self

    def playable_task(self) -> Task:
        if self.task is None:
            raise RetroriseError(
                "This agent's file does not say which game it plays. "
                "Name it with rr.load(path, task=...) or --task."
            )
        return self.task

    def __repr__(self) -> str:
        game = self.task.name if self.task else "an unnamed game"
        return f"<{type(self).__name__} for {game}: {', '.join(self.action_names)}>"


@dataclass(kw_only=True, repr=False, eq=False)
class NetworkAgent(Agent):
    """`network` takes a float32 batch of raw observations, and does all its own scaling."""

    network: nn.Module

    @property
    def device(self) -> torch.device:
        return next(self.network.parameters(), torch.empty(0)).device

    @torch.inference_mode()
    def _q_values(self, batch: np.ndarray) -> np.ndarray:
        q_values = np.empty((len(batch), self.layout.actions), np.float32)
        rows = max(1, VALUES_PER_PASS // max(1, batch[:1].size))
        for start in range(0, len(batch), rows):
            part = torch.from_numpy(np.array(batch[start : start + rows], np.float32, order="C"))
            q_values[start : start + rows] = self.network(part.to(self.device)).cpu().numpy()
        return q_values
