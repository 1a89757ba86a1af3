"""A sweep's progress, and its summary as a table and as a figure."""

import contextlib
import sys
import textwrap
from collections.abc import Iterator

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from retrorise.sweeps.iqm import FEW_SEEDS
from retrorise.sweeps.results import Summary, Sweep
from retrorise.sweeps.scheduling import Report
from retrorise.views.figure import ShownFigure, plain, tidy
from retrorise.views.progress import SECONDS_PER_LOGGED_BAR, in_notebook, work_bar
from retrorise.views.text import aligned, score_text

MISSING = "-"
ROW_INCHES, PANEL_INCHES, TALLEST_INCHES = 0.42, 0.75, 200
LABEL_LETTERS = 36


@contextlib.contextmanager
def showing_share(wanted: bool) -> Iterator[Report]:
    look = "{percentage:3.0f}%|{bar:20}| {desc} [{elapsed}]"
    # The delay keeps the bar away from a sweep that has nothing left to do.
    with work_bar(wanted, total=1, bar_format=look, miniters=0, delay=1) as bar:
        if not (in_notebook() or sys.stderr.isatty()):
            bar.mininterval = SECONDS_PER_LOGGED_BAR

        def show(share: float, text: str) -> None:
            bar.set_description_str(text, refresh=False)
            bar.n = share
            bar.update(0)

        yield show


def sweep_text(sweep: Sweep) -> str:
    header = ["task", "variant", "seeds", "IQM", "95% interval", "steps", "minutes"]
    lines = aligned([header, *map(_cells, sweep.summary)])
    failures = [f"Failed: {run.name}: {run.error}" for run in sweep.failures]
    return "\n".join([*lines, *_caution(sweep), *failures])


def draw_sweep(sweep: Sweep) -> Figure:
    panels = _panels(sweep.summary)
    heights = [len(rows) for rows in panels.values()]
    inches = 0.6 + PANEL_INCHES * len(panels) + ROW_INCHES * sum(heights)
    figure = ShownFigure(8, min(inches, TALLEST_INCHES))
    column = figure.subplots(len(panels), height_ratios=heights, squeeze=False)[:, 0]
    for axes, (title, rows) in zip(column, panels.items(), strict=True):
        for place, summary in enumerate(rows.values()):
            _draw_row(axes, place, summary)
        labels = [plain(textwrap.fill(label, LABEL_LETTERS)) for label in rows]
        axes.set_yticks(range(len(rows)), labels, fontsize=9)
        axes.set_ylim(len(rows) - 0.5, -0.5)
        axes.set_title(plain(title), loc="left", fontweight="bold")
        tidy(axes).grid(axis="x", alpha=0.25)
    column[-1].set_xlabel("Mean score in evaluation")
    key = "line: interquartile mean    band: 95% bootstrap interval    dots: seeds"
    figure.supxlabel("\n".join([key, *_caution(sweep)]), fontsize=8, color="grey")
    return figure


def _panels(summaries: list[Summary]) -> dict[str, dict[str, Summary]]:
    """Each task has its own scale, unless tasks are all that there is to compare."""
    if len({s.variant for s in summaries}) == 1 and len(summaries) > 1:
        return {summaries[0].variant: {s.task: s for s in summaries}}
    panels: dict[str, dict[str, Summary]] = {}
    for summary in summaries:
        panels.setdefault(summary.task, {})[summary.variant] = summary
    return panels


def _draw_row(axes: Axes, place: int, summary: Summary) -> None:
    colour, count = f"C{place}", len(summary.means)
    if summary.interval is not None:
        axes.fill_betweenx(
            [place - 0.3, place + 0.3], *summary.interval, color=colour, alpha=0.25, linewidth=0
        )
    if summary.iqm is not None:
        axes.vlines(summary.iqm, place - 0.36, place + 0.36, color=colour, linewidth=2.5)
    spread = np.linspace(-0.3, 0.3, count + 2)[1:-1]  # so that equal scores do not hide each other
    axes.scatter(summary.means, place + spread, s=12, color="0.2", linewidths=0, zorder=3)
    note = f"{_number(summary.iqm)}  ({_seeds(summary)} seed{'s' * (summary.seeds > 1)})"
    axes.text(1.02, place, note, transform=axes.get_yaxis_transform(), va="center", fontsize=9)


def _cells(summary: Summary) -> list[str]:
    return [
        summary.task,
        summary.variant,
        _seeds(summary),
        _number(summary.iqm),
        " to ".join(map(_number, summary.interval or [None])),
        MISSING if summary.steps is None else f"{summary.steps:,.0f}",
        MISSING if summary.seconds is None else f"{summary.seconds / 60:.2f}",
    ]


def _seeds(summary: Summary) -> str:
    finished = len(summary.means)
    return str(finished) if finished == summary.seeds else f"{finished} of {summary.seeds}"


def _number(score: float | None) -> str:
    return MISSING if score is None else score_text(score)


def _caution(sweep: Sweep) -> list[str]:
    few = any(1 < len(summary.means) < FEW_SEEDS for summary in sweep.summary)
    return [f"With fewer than {FEW_SEEDS} seeds, the intervals are too narrow."] if few else []
