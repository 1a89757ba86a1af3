"""The runs that a sweep asks for, each checked and given a folder name."""

import hashlib
import json
import re
from dataclasses import dataclass, replace
from pathlib import Path

from retrorise.errors import RetroriseError
from retrorise.learning.plan import Budget, Plan, Request
from retrorise.rollout.seeds import whole_number
from retrorise.sweeps.description import Description, Values, refuse_repeats
from retrorise.tasks.catalogue import find_task
from retrorise.tasks.task import Task

LONGEST_SLUG = 40


@dataclass(frozen=True)
class Trial:
    """One run, and how it is evaluated."""

    task: Task
    variant: str
    seed: int
    budget: Budget
    preset: str | None
    values: Values
    cores: int
    episodes: int
    max_steps: int | None
    digest: str = ""

    @property
    def request(self) -> Request:
        return Request(self.task, self.budget, self.seed, self.preset, self.values)

    @property
    def name(self) -> str:
        return run_name(self.task.name, self.variant, self.seed)

    @property
    def folder_name(self) -> str:
        return f"{slug(self.task.name)}-{slug(self.variant)}-{self.digest}-seed{self.seed}"

    def fresh_digest(self) -> str:
        """Stands for all that shapes the run, defaults too, except what lets it be extended."""
        plan = Plan.new(self.request)
        shape = [
            plan.task.model_dump(mode="json"),
            plan.settings.model_dump(mode="json", exclude={"save_seconds"}),
            plan.preset,
            self.variant,  # two names may have one slug
            self.cores,
            "minutes" if self.budget.minutes else "steps",
        ]
        return hashlib.sha256(json.dumps(shape, sort_keys=True).encode()).hexdigest()[:8]


def plan_trials(description: Description, base: Path) -> list[Trial]:
    """`base` is the folder that the names of desktop games' files start from."""
    tasks = [
        find_task(base / Path(name).expanduser() if name.lower().endswith(".toml") else name)
        for name in description.tasks
    ]
    refuse_repeats("tasks", [task.name for task in tasks])
    patterns = [
        _checked_trial(description, task, variant, values)
        for task in tasks
        for variant, values in description.crossed().items()
    ]
    seeds = [whole_number("seed", seed) for seed in description.seeds]
    return [replace(pattern, seed=seed) for pattern in patterns for seed in seeds]


def run_name(task: str, variant: str, seed: int) -> str:
    return f"{task}, {variant}, seed {seed}"


def slug(text: str) -> str:
    return re.sub(r"[^a-z0-9_.]+", "-", text.lower())[:LONGEST_SLUG].strip("-.") or "unnamed"


def _checked_trial(description: Description, task: Task, variant: str, values: Values) -> Trial:
    try:
        budget = Budget.given(values.pop("steps"), values.pop("minutes"))
        if budget is None:
            raise RetroriseError("Give each run a budget, as steps or as minutes.")
        preset = values.pop("preset", None)
        trial = Trial(
            task=task,
            variant=variant,
            seed=0,
            budget=budget,
            preset=None if preset is None else str(preset),
            values=values,
            cores=description.cores,
            episodes=description.episodes,
            max_steps=description.max_steps,
        )
        return replace(trial, digest=trial.fresh_digest())
    except RetroriseError as error:
        raise RetroriseError(f"{task.name}, {variant}: {error}") from None
