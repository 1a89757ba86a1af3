"""The test in play: how much score is lost when the agent cannot see what the map points at."""

from dataclasses import dataclass, field

import numpy as np
import torch

from retrorise.agents.agent import Agent
from retrorise.audit.maps import Mapper, random_map
from retrorise.explanation.explainer import Explainer

HIDDEN_SHARE = 0.2  # of the foreground


@dataclass(kw_only=True, repr=False, eq=False)
class Blinkered(Agent):
    """Plays as `agent` does, with the strongest part of each step's map hidden from it."""

    agent: Agent
    mapper: Mapper
    luck: np.random.Generator
    elsewhere: bool = False  # hide as much again, but of the rest of the foreground
    explainer: Explainer = field(init=False)

    def __post_init__(self) -> None:
        self.explainer = Explainer(self.agent)

    def _q_values(self, batch: np.ndarray) -> np.ndarray:
        return np.array([self._q_with_hiding(one) for one in batch]).reshape(
            -1, self.layout.actions
        )

    def _q_with_hiding(self, observation: np.ndarray) -> np.ndarray:
        subject = self.explainer.subject(observation)
        foreground = subject.foreground.cpu().numpy()
        count = int(np.ceil(HIDDEN_SHARE * foreground.sum()))
        hidden = strongest(self.mapper(observation), foreground, count, self.luck)
        if self.elsewhere:
            anywhere = random_map(foreground.shape, self.luck)
            hidden = strongest(anywhere, foreground & ~hidden, count, self.luck)
        kept = torch.from_numpy(~hidden[None]).to(subject.observation)
        kept = kept[..., None] if subject.is_screen else kept
        fill = torch.from_numpy(self.luck.integers(len(subject.fills), size=1))
        return subject.q_masked(1, lambda _: kept, fill)[0].cpu().numpy()


def strongest(
    saliency: np.ndarray, among: np.ndarray, count: int, luck: np.random.Generator
) -> np.ndarray:
    """Where the `count` largest values lie, for or against, of those that `among` allows."""
    order = np.lexsort([luck.random(saliency.size), -np.abs(saliency).ravel(), ~among.ravel()])
    return (np.argsort(order) < count).reshape(saliency.shape) & among
