"""A sweep's file: what it may hold, and the variants that it spells out."""

import itertools
import json
import math
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Self, get_origin

from pydantic import BaseModel, Field, ValidationError, field_validator, model_validator

from retrorise.errors import RetroriseError, invalid, unknown
from retrorise.learning.settings import DQNSettings, TableSettings
from retrorise.rollout.evaluation import MOST_EPISODES
from retrorise.rollout.seeds import whole_number
from retrorise.tasks.catalogue import KINDS
from retrorise.toml_file import read_toml

MOST_RUNS = 1_000
BUDGETS = ("steps", "minutes")
LIST_SETTINGS = {
    name
    for model in (DQNSettings, TableSettings, *KINDS)
    for name, field in model.model_fields.items()
    if get_origin(field.annotation) is tuple
}

Values = dict[str, Any]


class Description(BaseModel):
    tasks: list[str] = Field(min_length=1)
    seeds: list[Annotated[int, Field(ge=0)]] = Field(min_length=1)
    steps: Any = None  # Budget checks these two
    minutes: Any = None
    episodes: int = Field(30, ge=1, le=MOST_EPISODES)
    max_steps: int | None = Field(None, ge=1)
    cores: int = Field(1, ge=1)  # for each run
    settings: Values = {}
    grid: Values = {}
    variants: dict[str, Values] = {}

    @model_validator(mode="before")
    @classmethod
    def _usual_spelling(cls, contents: Mapping[str, Any]) -> Values:
        contents = _respelt(contents, "the sweep")
        for key in sorted(contents.keys() - cls.model_fields.keys()):
            raise unknown("sweep key", key, cls.model_fields)
        for key in contents.keys() & {"settings", "grid"}:
            contents[key] = _settings(contents[key], f"[{key}]")
        if isinstance(variants := contents.get("variants"), Mapping):
            contents["variants"] = {n: _settings(v, f"[variants.{n}]") for n, v in variants.items()}
        return contents

    @field_validator("tasks", mode="before")
    @classmethod
    def _one_task(cls, tasks: object) -> object:
        return [tasks] if isinstance(tasks, str) else tasks

    @field_validator("seeds", mode="before")
    @classmethod
    def _count_of_seeds(cls, seeds: object) -> object:
        counted = isinstance(seeds, int | float)
        return range(whole_number("A count of seeds", seeds, 1, MOST_RUNS)) if counted else seeds

    @model_validator(mode="after")
    def _spells_out_runs(self) -> Self:
        for name, choices in self.grid.items():
            if not isinstance(choices, list | tuple) or not choices:
                raise ValueError(f"{name} in [grid] must be a list of the values to try")
            if name in LIST_SETTINGS and not all(isinstance(c, list | tuple) for c in choices):
                raise ValueError(f"each {name} is a list, so [grid] needs a list of lists for it")
        sizes = [len(self.tasks), len(self.seeds), len(self.variants) or 1]
        if (runs := math.prod([*sizes, *map(len, self.grid.values())])) > MOST_RUNS:
            raise ValueError(f"that is {runs:,} runs, and a sweep has at most {MOST_RUNS:,}")
        for name, values in self.variants.items():
            if not (name.strip() and name.isprintable()):
                raise ValueError(f"a variant's name must be one line of text, not {name!r}")
            for key in values.keys() & self.grid.keys():
                raise ValueError(f"{key} is set both in [grid] and in the variant {name!r}")
        refuse_repeats("seeds", self.seeds)
        for name, choices in self.grid.items():
            refuse_repeats(f"{name} in [grid]", [_text(choice) for choice in choices])
        return self

    def crossed(self) -> dict[str, Values]:
        """Each variant at each point of the grid, by name, with all that is set for it."""
        budget = {key: getattr(self, key) for key in BUDGETS}
        crossed = {}
        for name, own in (self.variants or {"": {}}).items():
            for choices in itertools.product(*self.grid.values()):
                point = dict(zip(self.grid, choices, strict=True))
                words = [name, *(f"{key}={_text(value)}" for key, value in point.items())]
                label = " ".join(words).strip() or "default"
                crossed[label] = _layered([budget, self.settings, own, point])
        return crossed


def read_description(source: Path | Mapping[str, Any]) -> Description:
    if isinstance(source, Path):
        return read_toml(source, Description)
    try:
        return Description.model_validate(source)
    except ValidationError as error:
        raise invalid("Bad sweep", error) from None


def refuse_repeats(where: str, items: Sequence[object]) -> None:
    for item in items:
        if items.count(item) > 1:
            raise RetroriseError(f"{item} appears twice in {where}.")


def _respelt(table: Mapping[str, Any], where: str) -> Values:
    keys = [str(key).strip().lower().replace("-", "_") for key in table]
    refuse_repeats(where, keys)
    return dict(zip(keys, table.values(), strict=True))


def _settings(table: object, where: str) -> Values:
    if not isinstance(table, Mapping):
        raise RetroriseError(f"{where} must be a table of settings, not {table!r}.")
    values = _respelt(table, where)
    # In TOML, a key that is added at the end of a file falls into its last table.
    for key in sorted(values.keys() & {"seed", *Description.model_fields} - set(BUDGETS)):
        proper = "seeds" if key == "seed" else key
        raise RetroriseError(f"{key} cannot be in {where}. Put {proper} above the first [table].")
    return values


def _layered(layers: Iterable[Values]) -> Values:
    """Later layers win, and a budget in either unit takes the place of an earlier one."""
    values: Values = {}
    for layer in layers:
        values |= (dict.fromkeys(BUDGETS) if layer.keys() & BUDGETS else {}) | layer
    return values


def _text(value: object) -> str:
    return (
        value if isinstance(value, str) else json.dumps(value, separators=(",", ":"), default=str)
    )
