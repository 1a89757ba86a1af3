"""The one loop in which a finished agent plays."""

from collections.abc import Generator
from typing import NamedTuple

import numpy as np

from retrorise.agents.agent import Agent
from retrorise.hardware import at_most_threads, cores
from retrorise.rollout.seeds import Purpose, game_seeds
from retrorise.rollout.stack import FrameStack
from retrorise.tasks.games import RESET, WAIT, Step
from retrorise.tasks.workers import open_games

GAMES_AT_ONCE = 32


class Turn(NamedTuple):
    """One decision in each game. Where an action is below 0, that game was resting."""

    episodes: np.ndarray  # the number of the episode that each game is in
    observations: np.ndarray
    q_values: np.ndarray
    actions: np.ndarray
    outcome: Step
    picture: np.ndarray | None  # the first game, as the agent decided


def turns(
    agent: Agent,
    episodes: int,
    seed: int,
    *,
    purpose: Purpose = Purpose.EVALUATION,
    max_steps: int | None = None,
    epsilon: float = 0.0,
    watch: bool = False,
) -> Generator[Turn, None, None]:
    """Play whole episodes. Which ones count is fixed ahead, so short games are not favoured."""
    task = agent.playable_task()
    width = min(episodes, GAMES_AT_ONCE, task.most_games)
    seeds = game_seeds(purpose, seed, width)
    luck = np.random.default_rng(seeds[0])
    stack = FrameStack(agent.layout, width)
    numbers, ages = np.arange(width), np.zeros(width, int)
    actions, ended = np.full(width, RESET), np.zeros(width, bool)
    with open_games(task, seeds, workers=min(cores(), width // 4)) as games:
        outcome = games.step(actions)
        while (numbers < episodes).any():
            observations = stack.push(actions, outcome.frames)
            playing = (numbers < episodes) & ~ended
            q_values = np.zeros((width, agent.layout.actions), np.float32)
            with at_most_threads(1):
                q_values[playing] = agent.q_values(observations[playing])
            actions = explore(q_values.argmax(1), epsilon, agent.layout.actions, luck)
            actions = np.where(playing, actions, np.where(numbers < episodes, RESET, WAIT))
            picture = games.picture() if watch else None
            outcome = games.step(actions)
            yield Turn(numbers, observations, q_values, actions, outcome, picture)
            ages = np.where(playing, ages + 1, 0)
            ended = outcome.ended | (ages == max_steps)
            numbers = numbers + width * ended


def explore(
    greedy: np.ndarray, epsilon: float, actions: int, luck: np.random.Generator
) -> np.ndarray:
    """ε-greedy: each choice is replaced by a random action with probability `epsilon`."""
    draws = luck.random(len(greedy))
    if epsilon == 0:
        return greedy
    # Given that a draw fell below ε, where it fell is uniform again.
    return np.where(draws < epsilon, (draws * (actions / epsilon)).astype(int) % actions, greedy)
