"""Does a better agent get a better map? The same states, explained at several points of one run."""

from collections.abc import Callable

import numpy as np

from retrorise.agents.agent import Agent
from retrorise.audit.auditor import sample_states
from retrorise.audit.faithfulness import area_between, insertion_and_deletion
from retrorise.audit.findings import Growth
from retrorise.errors import RetroriseError
from retrorise.explanation.explainer import Explainer
from retrorise.rollout.episode import play
from retrorise.rollout.evaluation import evaluate
from retrorise.rollout.seeds import whole_number

MOST_STAGES = 5
STRONGEST_SHARE = 0.05  # of a map's places
EXAMPLE_GAME_STEPS = 300


def audit_growth(
    last: Agent,
    snapshots: list[Agent],
    states: int,
    games: int,
    seed: int,
    report: Callable[[str], object],
) -> Growth:
    if last.layout.kind != "screen":
        raise RetroriseError("Snapshots can be compared only for an agent that sees a screen.")
    states, games = whole_number("states", states, 2, 1000), whole_number("games", games, 2, 1000)
    by_steps = {agent.about["steps"]: agent for agent in [*snapshots, last]}
    if len(by_steps) < 2:
        raise RetroriseError("This agent has no snapshots. Give the folder of a run of your own.")
    chosen = np.unique(np.linspace(0, len(by_steps) - 1, MOST_STAGES).round().astype(int))
    observations = [state.observation for state in sample_states(last, states, seed)]
    game = play(last, seed, EXAMPLE_GAME_STEPS)
    stages = np.sort(list(by_steps))[chosen]
    measures, examples = [], []
    for steps in stages.tolist():
        report(f"step {steps:,}")
        agent = by_steps[steps]
        agent.task = last.task  # a file cannot hold the user's own environment
        explainer = Explainer(agent, seed=seed)
        measures.append((evaluate(agent, games, seed).scores, *_judge(explainer, observations)))
        examples.append(explainer(game.observations[game.decisive_step]))
    scores, sharp, areas = map(np.array, zip(*measures, strict=True))
    assert examples[0].frame is not None
    return Growth(
        name=last.playable_task().name,
        steps=stages,
        scores=scores,
        sharpness=sharp,
        areas=areas,
        maps=np.array([one.maps[one.action] * one.significant(one.action) for one in examples]),
        choices=[one.action_names[one.action] for one in examples],
        frame=examples[0].frame,
    )


def _judge(explainer: Explainer, observations: list[np.ndarray]) -> np.ndarray:
    """Each map's sharpness, and each map's area."""
    luck, judged = np.random.default_rng(explainer.seed), []
    for observation in observations:
        saliency = (found := explainer(observation)).maps[found.action]
        curves = insertion_and_deletion(explainer.subject(observation), saliency, luck)
        judged.append((sharpness(saliency), area_between(curves)))
    return np.array(judged).T


def sharpness(saliency: np.ndarray) -> float:
    """The share of a map's weight that lies in its strongest places."""
    weights = np.sort(np.abs(saliency), axis=None)[::-1]
    return float(
        weights[: max(1, round(STRONGEST_SHARE * weights.size))].sum() / (weights.sum() or 1)
    )
