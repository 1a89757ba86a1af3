"""A sweep's results as CSV files."""

import csv
from collections.abc import Iterable
from pathlib import Path

from retrorise.paths import replacing
from retrorise.sweeps.results import Sweep

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def write_sheets(sweep: Sweep) -> None:
    _write(
        sweep.folder / "results.csv",
        ["task", "variant", "seed", "mean", "steps", "seconds", "folder", "error"],
        (
            [run.task, run.variant, run.seed, run.mean]
            + ([run.steps, run.seconds] if run.scores else [None, None])
            + [run.folder.name, run.error]
            for run in sweep.runs
        ),
    )
    _write(
        sweep.folder / "summary.csv",
        ["task", "variant", "seeds", "finished", "iqm", "low", "high"],
        (
            [s.task, s.variant, s.seeds, len(s.means), s.iqm, *(s.interval or (None, None))]
            for s in sweep.summary
        ),
    )


def _write(path: Path, header: list[str], rows: Iterable[Iterable[object]]) -> None:
    with replacing(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, *(map(_inert, row) for row in rows)])


def _inert(cell: object) -> object:
    """Users' names stay text: a spreadsheet would run one that starts like a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(FORMULA_STARTS) else cell
