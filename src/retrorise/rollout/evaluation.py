"""An agent's score over many games, with its uncertainty."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from retrorise.agents.agent import Agent
from retrorise.errors import RetroriseError
from retrorise.rollout.playing import turns
from retrorise.rollout.seeds import Purpose, whole_number

MOST_EPISODES = 1_000_000


def margin(values: np.ndarray) -> float:
    """Half the width of the mean's 95% Student-t interval. One value gives none."""
    if len(values) < 2:
        return math.inf
    return float(stdtrit(len(values) - 1, 0.975) * values.std(ddof=1) / math.sqrt(len(values)))


@dataclass(frozen=True, repr=False, eq=False)
class Evaluation:
    scores: np.ndarray
    lengths: np.ndarray

    @property
    def mean(self) -> float:
        return float(self.scores.mean())

    @property
    def interval(self) -> tuple[float, float]:
        """The mean's 95% confidence interval."""
        return self.mean - margin(self.scores), self.mean + margin(self.scores)

    def __repr__(self) -> str:
        from retrorise.views.text import score_text

        if len(self.scores) == 1:
            return f"Score {self.mean:g} in one game"
        mean, low, high = (score_text(value, self.mean) for value in (self.mean, *self.interval))
        return f"Mean score {mean} over {len(self.scores):,} games (95% interval {low} to {high})"


def evaluate(
    agent: Agent,
    episodes: int = 30,
    seed: int = 0,
    *,
    max_steps: int | None = None,
    epsilon: float = 0.0,
    purpose: Purpose = Purpose.EVALUATION,
) -> Evaluation:
    episodes = whole_number("episodes", episodes, 1, MOST_EPISODES)
    if max_steps is not None:
        whole_number("max_steps", max_steps, 1)
    if not 0 <= epsilon <= 1:
        raise RetroriseError(f"epsilon must be from 0 to 1, not {epsilon!r}.")
    scores, lengths = np.zeros(episodes), np.zeros(episodes, int)
    for turn in turns(agent, episodes, seed, purpose=purpose, max_steps=max_steps, epsilon=epsilon):
        acted = turn.actions >= 0
        scores[turn.episodes[acted]] += turn.outcome.rewards[acted]
        lengths[turn.episodes[acted]] += 1
    return Evaluation(scores, lengths)
