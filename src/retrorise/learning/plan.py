"""What a run is asked to do, and how that may change when it is resumed."""

import math
from dataclasses import dataclass, replace
from typing import Any, Self

from retrorise.errors import RetroriseError
from retrorise.learning.presets import preset_task, preset_values
from retrorise.learning.settings import CHANGEABLE, DQNSettings, TableSettings, checked_settings
from retrorise.rollout.seeds import whole_number
from retrorise.tasks.catalogue import TaskLike, as_saved, find_task, task_fields, with_fields
from retrorise.tasks.layout import Layout
from retrorise.tasks.task import Task


@dataclass(frozen=True)
class Budget:
    """A total for the whole run, across resumes: steps or minutes."""

    steps: int | None = None
    minutes: float | None = None

    @classmethod
    def given(cls, steps: object, minutes: object) -> Self | None:
        if steps is not None and minutes is not None:
            raise RetroriseError("Give the budget as steps or as minutes, not both.")
        if steps is not None:
            return cls(steps=whole_number("steps", steps, 1))
        if minutes is None:
            return None
        if not isinstance(minutes, int | float) or not 0 < minutes < math.inf:
            raise RetroriseError(f"minutes must be a number above 0, not {minutes!r}.")
        return cls(minutes=float(minutes))

    def spent(self, steps: int, seconds: float) -> float:
        """The share that is used up."""
        return min(1.0, seconds / 60 / self.minutes if self.minutes else steps / (self.steps or 1))


@dataclass(frozen=True)
class Request:
    """A user's call. What they left out is None, and comes from the saved run or the preset."""

    task: TaskLike
    budget: Budget | None
    seed: int | None
    preset: str | None
    values: dict[str, Any]

    def task_and_learner_values(self) -> tuple[dict[str, Any], dict[str, Any]]:
        fields = task_fields(self.values)
        return fields, {name: value for name, value in self.values.items() if name not in fields}


@dataclass(frozen=True)
class Plan:
    task: Task
    layout: Layout
    settings: TableSettings | DQNSettings
    budget: Budget
    seed: int
    preset: str

    @classmethod
    def new(cls, request: Request) -> Self:
        preset = "default" if request.preset is None else request.preset
        fields, chosen = request.task_and_learner_values()
        task = with_fields(preset_task(preset, find_task(request.task, **fields)), fields)
        layout = task.layout()
        values = preset_values(preset, task, layout, chosen.get("learner")) | chosen
        usual_budget = Budget(steps=values.pop("steps"))
        settings = checked_settings(values, ["steps", "minutes", "seed", *type(task).model_fields])
        if settings.envs > task.most_games:
            raise RetroriseError(f"{task.name} allows envs up to {task.most_games}.")
        seed = whole_number("seed", 0 if request.seed is None else request.seed)
        return cls(task, layout, settings, request.budget or usual_budget, seed, preset)

    def resumed(self, request: Request, folder: object, finished: bool) -> "Plan":
        """This saved plan with the request's changes. One that cannot take effect is refused."""
        fields, chosen = request.task_and_learner_values()
        task = as_saved(find_task(request.task, **fields), self.task)
        settings = checked_settings(dict(self.settings) | chosen, list(type(task).model_fields))
        before = self._named_values()
        plan = replace(
            self,
            task=task,
            settings=settings,
            budget=request.budget or self.budget,
            seed=self.seed if request.seed is None else request.seed,
            preset=request.preset or self.preset,
        )
        for name, value in plan._named_values().items():
            if value == before.get(name) or (name in CHANGEABLE and not finished):
                continue
            found = f"{folder} holds a run with {name}={before.get(name)!r}, not {value!r}."
            if name in CHANGEABLE:
                raise RetroriseError(f"{found} It is finished: give a larger budget to go on.")
            raise RetroriseError(f"{found} That cannot change in a run: choose another folder.")
        if (layout := task.layout()) != self.layout:
            raise RetroriseError(
                f"{folder} holds a run on another environment: it took "
                f"{self.layout.observation_shape} to {self.layout.actions} actions, and this one "
                f"takes {layout.observation_shape} to {layout.actions}. Choose another folder."
            )
        return plan

    def _named_values(self) -> dict[str, Any]:
        identity = {"task": self.task.name, "preset": self.preset, "seed": self.seed}
        task = self.task.model_dump(exclude={"name", *self.task.mendable})
        return identity | task | self.settings.model_dump()
