"""Learning curves."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from retrorise.learning.curves import Curve, smooth, usual_window
from retrorise.rollout.seeds import whole_number
from retrorise.views.figure import ShownFigure, plain, tidy

PANELS = {"score": "Score", "length": "Length (steps)", "duration": "Duration (s)"}
MOST_DOTS = 3000


def draw_curves(curves: list[Curve], against: str | None, window: int | None) -> Figure:
    if against is None:
        against = "steps" if all(curve.step is not None for curve in curves) else "episodes"
    if window is not None:
        window = whole_number("window", window, 1)
    shown = [name for name in PANELS if any(getattr(c, name) is not None for c in curves)]
    figure = ShownFigure(8, 2.2 + 1.5 * len(shown))
    heights = [2.4 if name == "score" else 1 for name in shown]
    panels = figure.subplots(len(shown), sharex=True, height_ratios=heights, squeeze=False)[:, 0]
    for axes, name in zip(panels, shown, strict=True):
        _draw_panel(axes, curves, name, against, window)
    _label_axis(panels[-1], against)
    names = [plain(curve.label) for curve in curves]
    if len(curves) > 1:
        panels[0].legend(panels[0].lines, names, frameon=False)
    else:
        panels[0].set_title(names[0], loc="left", fontweight="bold")
    note = "line: trailing mean    band: middle half of the games"
    panels[0].set_title(note, loc="right", fontsize=8, color="grey")
    figure.align_ylabels()
    return figure


def draw_scores(curve: Curve) -> Figure:
    """The score alone, small and quick, for a run in progress."""
    figure = ShownFigure(7, 2.4)
    axes = figure.subplots()
    _draw_panel(axes, [curve], "score", "steps", None)
    _label_axis(axes, "steps")
    return figure


def _draw_panel(
    axes: Axes, curves: list[Curve], name: str, against: str, window: int | None
) -> None:
    for number, curve in enumerate(curves):
        if (values := getattr(curve, name)) is None:
            continue
        x, colour = curve.axis(against) / (60 if against == "time" else 1), f"C{number}"
        band = smooth(values, window or usual_window(len(values)))
        if len(curves) == 1:
            dots = np.linspace(0, len(x) - 1, min(len(x), MOST_DOTS)).astype(int)
            faint = np.clip(150 / len(dots), 0.12, 0.7)
            axes.scatter(x[dots], values[dots], s=6, color=colour, alpha=faint, linewidths=0)
        axes.fill_between(x[band.at], band.low, band.high, color=colour, alpha=0.2, linewidth=0)
        axes.plot(x[band.at], band.mean, color=colour, marker="o" if len(x) == 1 else "")
    tidy(axes).set_ylabel(PANELS[name])
    axes.grid(alpha=0.25)


def _label_axis(axes: Axes, against: str) -> None:
    axes.set_xlabel("Minutes" if against == "time" else against.capitalize())
    axes.set_xlim(left=0)
    if against != "time":
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
