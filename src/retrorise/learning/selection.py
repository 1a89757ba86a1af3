"""Which agent a finished run hands over: the last, unless it has clearly collapsed."""

import logging
import math

from retrorise.agents.agent import Agent
from retrorise.learning.plan import Plan
from retrorise.rollout.evaluation import Evaluation, evaluate, margin
from retrorise.rollout.seeds import Purpose

LONGEST_VALIDATION_GAME = 3_000  # steps; an agent that stands still must not hold up the end

logger = logging.getLogger("retrorise")


def best_agent(last: Agent, snapshots: list[Agent], plan: Plan) -> Agent:
    """Validate the last agent against the snapshots that scored best in training."""
    rivals = [agent for agent in snapshots if agent.about["training_score"] is not None]
    rivals.sort(key=lambda agent: (agent.about["training_score"], agent.about["steps"]))
    rivals = rivals[::-1][: plan.settings.validation_rivals]
    if not rivals or plan.settings.validation_games == 0:
        return last

    def validate(agent: Agent) -> Evaluation:
        agent.task = plan.task  # a file cannot hold the user's own environment
        return evaluate(
            agent,
            plan.settings.validation_games,
            plan.seed,
            max_steps=LONGEST_VALIDATION_GAME,
            purpose=Purpose.VALIDATION,
        )

    final = validate(last)
    rival, best = max(((rival, validate(rival)) for rival in rivals), key=lambda pair: pair[1].mean)
    if best.mean - final.mean <= math.hypot(margin(best.scores), margin(final.scores)):
        return last
    message = "Keeping the agent of step %d: it scored %.4g in validation, and the last %.4g."
    logger.warning(message, rival.about["steps"], best.mean, final.mean)
    return rival
