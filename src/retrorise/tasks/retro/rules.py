"""A scenario.json: what earns reward, and when the game is over.

stable-retro copies all of the console's memory on every frame to work these out, which takes as
long as emulating the frame. Here they come from the few variables that the scenario names.
"""

import operator
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Literal

from pydantic import BaseModel, field_validator

Values = Mapping[str, int]

OPERATIONS: dict[str, Callable[[int, int], int]] = {
    "": lambda value, _: value,
    "equal": operator.eq,
    "negative-equal": lambda value, reference: value == -reference,
    "not-equal": operator.ne,
    "less-than": operator.lt,
    "greater-than": operator.gt,
    "less-or-equal": operator.le,
    "greater-or-equal": operator.ge,
    "nonzero": lambda value, _: value != 0,
    "zero": lambda value, _: value == 0,
    "negative": lambda value, _: value < 0,
    "positive": lambda value, _: value > 0,
    "sign": lambda value, _: (value > 0) - (value < 0),
}


class Measure(BaseModel):
    measurement: Literal["absolute", "delta"] = "absolute"
    op: str = ""
    reference: int = 0

    @field_validator("op")
    @classmethod
    def _is_known(cls, op: str) -> str:
        if op not in OPERATIONS:
            raise ValueError(f"must be one of {', '.join(filter(None, OPERATIONS))}")
        return op

    def of(self, now: int, before: int) -> int:
        value = now - before if self.measurement == "delta" else now
        return OPERATIONS[self.op](value, self.reference)


class Payment(Measure):
    measurement: Literal["absolute", "delta"] = "delta"
    reward: float = 0
    penalty: float = 0

    def due(self, now: int, before: int) -> float:
        measured = self.of(now, before)
        return measured * (self.reward if measured > 0 else self.penalty)


class Reward(BaseModel):
    variables: dict[str, Payment] = {}
    time: Payment | None = None

    def earned(self, now: Values, before: Values) -> float:
        total = self.time.due(1, 0) if self.time else 0.0
        for name, payment in self.variables.items():
            total += payment.due(now[name], before[name])
        return total


class End(BaseModel):
    variables: dict[str, Measure] = {}
    nodes: dict[str, "End"] = {}
    condition: Literal["any", "all"] = "any"

    def reached(self, now: Values, before: Values) -> bool:
        met = [test.of(now[name], before[name]) > 0 for name, test in self.variables.items()]
        met += [node.reached(now, before) for node in self.nodes.values()]
        return all(met) if self.condition == "all" else any(met)

    def names(self) -> set[str]:
        return set(self.variables).union(*(node.names() for node in self.nodes.values()))


class Rules(BaseModel):
    reward: Reward = Reward()
    rewards: list[Reward] = []  # one for each player
    done: End = End()
    scripts: list[str] = []  # Lua, which only stable-retro can run
    actions: list[list[list[str]]] = []  # groups of the button combinations that make sense

    @cached_property
    def first_players_reward(self) -> Reward:
        return self.rewards[0] if self.rewards else self.reward

    def judge(self, now: Values, before: Values) -> tuple[float, bool]:
        """A frame's reward, and whether it ends the game."""
        return self.first_players_reward.earned(now, before), self.done.reached(now, before)

    def names(self) -> set[str]:
        """The variables that the rules read."""
        return set(self.first_players_reward.variables) | self.done.names()
