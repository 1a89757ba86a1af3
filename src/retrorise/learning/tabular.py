"""Tabular Q-learning over a batch of games."""

import numpy as np

from retrorise.agents.table import Grid, TableAgent
from retrorise.errors import RetroriseError
from retrorise.learning.settings import TableSettings
from retrorise.memory import require_memory
from retrorise.tasks.games import Step
from retrorise.tasks.layout import Layout
from retrorise.tasks.task import Task


class TableLearner:
    """Q(s, a) += α · (r + γ · max Q(s′) − Q(s, a))"""

    def __init__(
        self, task: Task, layout: Layout, settings: TableSettings, luck: np.random.Generator
    ) -> None:
        if layout.kind == "screen":
            raise RetroriseError("A table cannot learn from a screen. Use learner='dqn'.")
        self._settings, self._luck = settings, luck
        self._grid = Grid(bins=settings.bins, limits=settings.limits)
        rows = self._grid.rows(layout)
        require_memory(32 * rows * layout.actions, f"A table of {rows:,} rows", "Use fewer bins.")
        self._table = luck.uniform(*settings.initial_values, (rows, layout.actions))
        self._rows = np.zeros(settings.envs, int)
        self.agent = TableAgent(layout=layout, task=task, table=self._table, grid=self._grid)

    def greedy(self) -> np.ndarray:
        values = self._table[self._rows]
        # Ties are broken at random, or an untrained table would only ever go left.
        best = values == values.max(1, keepdims=True)
        return (best * (1 + self._luck.random(values.shape))).argmax(1)

    def observe(self, orders: np.ndarray, step: Step, rate: float) -> None:
        rows = self._grid.rows_of(step.frames)
        future = self._table[rows].max(1) * ~step.terminated
        targets = (step.rewards + self._settings.discount * future)[orders >= 0]
        cells = (self._rows * self._table.shape[1] + orders)[orders >= 0]
        # Games that took the same action in the same state make one update, to their mean target.
        cells, group, sizes = np.unique(cells, return_inverse=True, return_counts=True)
        values = self._table.reshape(-1)
        values[cells] += rate * (np.bincount(group, targets) / sizes - values[cells])
        self._rows = rows

    def practise(self) -> None:
        """A table learns from each step once, as it observes it."""

    def state(self) -> dict[str, np.ndarray]:
        return {"table": self._table}

    def restore(self, state: dict[str, np.ndarray]) -> None:
        self._table[:] = state["table"]
