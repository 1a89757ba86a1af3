"""Agents made of the user's own PyTorch module or Python function."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor, nn

from retrorise.agents.agent import Agent, NetworkAgent
from retrorise.agents.foreign.saved import plain_layout
from retrorise.errors import RetroriseError
from retrorise.tasks.conventions.task import likely_channel_axis
from retrorise.tasks.layout import Layout
from retrorise.tasks.task import Task


class Policy(nn.Module):
    """The user's module, in evaluation mode for each call and left as it was afterwards."""

    def __init__(self, module: nn.Module) -> None:
        super().__init__()
        self.module = module

    def forward(self, x: Tensor) -> Tensor:
        floats = (weight for weight in self.parameters() if weight.is_floating_point())
        dtype = torch.int64 if x.ndim == 1 else next(floats, x).dtype  # a bare number is an index
        with _evaluating(self.module):
            return _scores(self.module(x.to(dtype)), len(x)).to(x.dtype)


@dataclass(kw_only=True, repr=False, eq=False)
class FunctionAgent(Agent):
    function: Callable[[np.ndarray], Any]

    def _q_values(self, batch: np.ndarray) -> np.ndarray:
        dtype = np.int64 if batch.ndim == 1 else np.float32
        scores = _scores(self.function(batch.astype(dtype)), len(batch))
        return scores.detach().float().cpu().numpy()


class Unshaped(Agent):
    """A module or function with no game. It takes its layout from the observations that it gets."""

    def __init__(self, source: Callable[..., Any], about: dict[str, Any]) -> None:
        self._source, self.task, self.about = source, None, about
        self._shaped: Agent | None = None

    @property
    def layout(self) -> Layout:  # type: ignore[override]
        if self._shaped is None:
            raise RetroriseError(
                "A module or function does not say what it observes. Name its game with task=, "
                "or give the shape of one observation with shape=."
            )
        return self._shaped.layout

    def seeing(self, shape: tuple[int, ...]) -> Agent:
        if self._shaped is None or self.layout.observation_shape != shape:
            self._shaped = shaped(self._source, shape, self.about)
        return self._shaped

    def q_values(self, observations: ArrayLike) -> np.ndarray:
        return self._q_values(np.asarray(observations))

    def _q_values(self, batch: np.ndarray) -> np.ndarray:
        return self.seeing(batch.shape[1:]).q_values(batch)

    def __repr__(self) -> str:
        return repr(self._shaped) if self._shaped else "<Agent for an unnamed game>"


def shaped(source: Callable[..., Any], shape: tuple[int, ...], about: dict[str, Any]) -> Agent:
    """An agent with no game, for observations of this shape."""
    axis = likely_channel_axis(shape)
    actions = count_actions(source, shape, f"observations of shape {shape}")
    return live_agent(source, plain_layout(shape, actions, channel_axis=axis), None, about)


def live_agent(
    source: Callable[..., Any], layout: Layout, task: Task | None, about: dict[str, Any]
) -> Agent:
    if isinstance(source, nn.Module):
        return NetworkAgent(layout=layout, task=task, about=about, network=Policy(source))
    return FunctionAgent(layout=layout, task=task, about=about, function=source)


def count_actions(source: Callable[..., Any], shape: tuple[int, ...], described: str) -> int:
    """Try the module or function on two blank observations."""
    blanks = np.zeros((2, *shape), np.float32)
    try:
        if isinstance(source, nn.Module):
            device = next(source.parameters(), torch.empty(0)).device
            with torch.no_grad():
                return Policy(source)(torch.from_numpy(blanks).to(device)).shape[1]
        return _scores(source(blanks if shape else blanks.astype(np.int64)), 2).shape[1]
    except RetroriseError:
        raise
    except Exception as error:
        raise RetroriseError(
            f"This agent failed on a batch of {described}. {type(error).__name__}: {error}"
        ) from error


def _scores(answer: Any, rows: int) -> Tensor:
    """Q-values or logits, perhaps first in a tuple or inside a distribution."""
    if isinstance(answer, tuple):
        answer = answer[0]
    answer = getattr(answer, "logits", answer)
    scores = answer if torch.is_tensor(answer) else torch.tensor(np.asarray(answer, np.float32))
    if scores.ndim != 2 or len(scores) != rows:
        raise RetroriseError(
            f"An agent must give a Q-value or logit for each action, shape ({rows}, actions) for "
            f"{rows} observations, but this one gave shape {tuple(scores.shape)}."
        )
    return scores


@contextmanager
def _evaluating(module: nn.Module) -> Iterator[None]:
    training = [part for part in module.modules() if part.training]
    module.eval()
    try:
        yield
    finally:
        for part in training:
            part.training = True
