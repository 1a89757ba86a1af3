"""Learning curves. They need no PyTorch, which takes longer to import than they take to draw."""

from typing import Any

from matplotlib.figure import Figure

from retrorise.learning.curves import read_curves
from retrorise.paths import PathLike
from retrorise.views.curves import draw_curves
from retrorise.views.figure import checked_picture_path, save_figure


def plot(
    *runs: Any, against: str | None = None, window: int | None = None, out: PathLike | None = None
) -> Figure:
    """Each game's score, length and duration, `against` "steps" (usually), "episodes" or "time".

    A run is its folder, its agent, a shipped agent's name, an episodes.csv, a Stable-Baselines3
    monitor.csv, or a text file with a reward on each line. `window` is the games in each average.
    """
    path = None if out is None else checked_picture_path(out)
    figure = draw_curves(read_curves(runs), against, window)
    if path is not None:
        save_figure(figure, path)
    return figure
