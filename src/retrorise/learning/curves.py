"""Learning curves: read from runs and logs, and smoothed."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from retrorise.errors import RetroriseError, unknown
from retrorise.learning.sheet import read_columns
from retrorise.paths import shipped_runs, user_path

NAMES = {
    "score": ("score", "r", "reward", "rewards", "return"),
    "step": ("step",),
    "seconds": ("seconds", "t"),
    "length": ("length", "l"),
    "duration": ("duration",),
}
MOST_POINTS = 600  # on a smoothed line, however many games there are


@dataclass(frozen=True)
class Curve:
    """A value for each finished game. What a log does not record is None."""

    label: str
    step: np.ndarray | None
    seconds: np.ndarray | None
    score: np.ndarray
    length: np.ndarray | None
    duration: np.ndarray | None

    def axis(self, against: str) -> np.ndarray:
        axes = {
            "steps": self.step,
            "episodes": np.arange(len(self.score)) + 1,
            "time": self.seconds,
        }
        if against not in axes:
            raise unknown("axis", against, axes)
        if (values := axes[against]) is None:
            raise RetroriseError(f"{self.label} does not record {against}: plot against episodes.")
        return values


class Band(NamedTuple):
    at: np.ndarray  # the index of each window's last game
    mean: np.ndarray
    low: np.ndarray  # the middle half of the window's games lies between these two
    high: np.ndarray


def usual_window(games: int) -> int:
    return int(np.clip(games // 10, 1, max(100, games // 100)))


def smooth(values: np.ndarray, window: int) -> Band:
    """Trailing windows, so that the line never shows what had not yet happened."""
    at = np.unique(np.linspace(0, len(values) - 1, MOST_POINTS).astype(int))
    starts = np.maximum(0, at + 1 - window)
    totals = np.concatenate([[0], np.cumsum(values)])
    # Evenly spaced games stand for a long window, so that the time does not grow with it.
    spread = np.linspace(starts, at, min(window, 500), axis=1).round().astype(int)
    low, high = np.quantile(values[spread], [0.25, 0.75], axis=1)
    return Band(at, (totals[at + 1] - totals[starts]) / (at + 1 - starts), low, high)


def read_curves(runs: Iterable[Any]) -> list[Curve]:
    flat = [one for run in runs for one in (run if isinstance(run, list | tuple) else [run])]
    if not flat:
        raise RetroriseError("Name at least one run to plot.")
    paths = [_locate(run) for run in flat]
    curves = [_read_curve(path) for path in paths]
    labels = [curve.label for curve in curves]
    return [
        replace(curve, label=str(path)) if labels.count(curve.label) > 1 else curve
        for curve, path in zip(curves, paths, strict=True)
    ]


def _locate(run: Any) -> Path:
    if (source := getattr(run, "folder", run)) is None:
        raise RetroriseError("This agent did not come from a run's folder, so it has no curve.")
    path = user_path(source)
    if path.exists():
        return path.parent if path.suffix == ".safetensors" else path
    if shipped := shipped_runs().get(str(source).lower()):
        return shipped
    raise unknown("run", str(source), [*shipped_runs(), *map(str, path.parent.glob("[!.]*"))])


def _read_curve(path: Path) -> Curve:
    files = [path]
    if path.is_dir():
        files = list(path.glob("episodes.csv")) or sorted(path.glob("*monitor.csv"))
    if not files:
        raise RetroriseError(f"{path} holds no episodes.csv or monitor.csv.")
    logs = [_read_log(file) for file in files]
    log = {name: np.concatenate([one[name] for one in logs]) for name in logs[0]}
    if (order := log.get("step", log.get("seconds"))) is not None:  # sheets get sorted by score
        ranks = np.argsort(order, kind="stable")
        log = {name: column[ranks] for name, column in log.items()}
    if "step" not in log and "length" in log:
        log["step"] = np.cumsum(log["length"])
    named_by_folder = path.is_dir() or path.stem.lower() in ("episodes", "monitor")
    label = files[0].absolute().parent.name if named_by_folder else path.stem
    columns: dict[str, Any] = dict.fromkeys(NAMES) | log
    return Curve(label, **columns)


def _read_log(path: Path) -> dict[str, np.ndarray]:
    wanted = [alias for aliases in NAMES.values() for alias in aliases]
    columns = read_columns(path, wanted, NAMES["score"])
    log = {
        name: columns[alias]
        for name, aliases in NAMES.items()
        for alias in reversed(aliases)
        if alias in columns
    }
    if "t" in columns and "duration" not in log:  # a monitor follows one game after another
        order = np.argsort(log["seconds"], kind="stable")
        log["duration"] = np.diff(log["seconds"][order], prepend=0)[np.argsort(order)]
    return log
