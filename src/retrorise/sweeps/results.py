"""What a sweep gives back: a row for each run, and a summary over the seeds."""

from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING

from retrorise.paths import PathLike
from retrorise.sweeps.iqm import iqm, iqm_interval
from retrorise.sweeps.trials import run_name

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Row:
    """One run. If it failed it has an error, and no scores."""

    task: str
    variant: str
    seed: int
    folder: Path
    scores: tuple[float, ...]
    steps: int
    seconds: float
    error: str | None

    @property
    def name(self) -> str:
        return run_name(self.task, self.variant, self.seed)

    @property
    def mean(self) -> float | None:
        return fmean(self.scores) if self.scores else None


@dataclass(frozen=True)
class Summary:
    """One variant on one task, over the seeds that finished."""

    task: str
    variant: str
    seeds: int  # that were asked for
    means: tuple[float, ...]  # of each finished seed's evaluation
    iqm: float | None
    interval: tuple[float, float] | None
    steps: float | None  # of a run, on average
    seconds: float | None


@dataclass(repr=False, eq=False)
class Sweep:
    folder: Path
    runs: list[Row]  # by task, then variant, then seed

    @property
    def failures(self) -> list[Row]:
        return [run for run in self.runs if run.error is not None]

    @cached_property
    def summary(self) -> list[Summary]:
        groups = groupby(self.runs, lambda run: (run.task, run.variant))
        return [_summarise(task, variant, list(runs)) for (task, variant), runs in groups]

    def figure(self) -> "Figure":
        from retrorise.views.sweep import draw_sweep

        return draw_sweep(self)

    def save(self, path: PathLike) -> None:
        """Write the figure (.png, .svg, .pdf, .jpg)."""
        from retrorise.views.figure import checked_picture_path, save_figure

        save_figure(self.figure(), checked_picture_path(path))

    def __repr__(self) -> str:
        from retrorise.views.sweep import sweep_text

        return sweep_text(self)

    def _ipython_display_(self) -> None:
        from IPython.display import display

        print(self)
        display(self.figure())


def _summarise(task: str, variant: str, runs: list[Row]) -> Summary:
    if not (finished := [run for run in runs if run.scores]):
        return Summary(task, variant, len(runs), (), None, None, None, None)
    means = tuple(fmean(run.scores) for run in finished)
    steps, seconds = fmean(run.steps for run in finished), fmean(run.seconds for run in finished)
    middle, interval = float(iqm(means)), iqm_interval(means)
    return Summary(task, variant, len(runs), means, middle, interval, steps, seconds)
