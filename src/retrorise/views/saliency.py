"""One explained decision: the overlay, or bars for a vector, beside the Q-values."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import Figure

from retrorise.explanation.results import Saliency
from retrorise.views.figure import AGAINST, FOR, NEUTRAL, ShownFigure, plain, tidy
from retrorise.views.overlay import Paint, enlarged

MOST_BARS = 12
NOTHING = "Nothing stands out from the noise"


def draw_saliency(saliency: Saliency, action: int, show_noise: bool) -> Figure:
    clear = np.ones(saliency.maps.shape[1:], bool) if show_noise else saliency.significant(action)
    name = plain(saliency.action_names[action])
    widths = [] if saliency.frame is None else [np.clip(4.2 * _aspect(saliency.frame), 3, 6.5)]
    widths += [3.8] * bool(saliency.feature_names) + [2.4]
    wide = saliency.frame is not None and _aspect(saliency.frame) > 2
    figure = ShownFigure(sum(widths) + 0.8, 3.2 if wide else 5.2)
    panels = figure.subplots(1, len(widths), width_ratios=widths)
    if saliency.feature_names:
        _draw_bars(panels[-2], saliency, action, clear)
        if saliency.frame is not None:
            panels[0].imshow(enlarged(saliency.frame, 900))
            panels[0].set_axis_off()
    else:
        _draw_overlay(panels[0], saliency, action, clear)
    draw_q_values(panels[-1], saliency.q_values, saliency.action_names, action)
    panels[-1].set_xlabel(saliency.q_label)
    rival = saliency.rival
    versus = "" if rival is None else f" rather than {plain(saliency.action_names[rival])}"
    figure.suptitle(
        f"Why {name}{versus}?" + ("" if clear.any() else f"  {NOTHING}."), weight="bold"
    )
    how = f"{saliency.method}, {saliency.masks:,} evaluations"
    if saliency.blocks:
        shown = "noise is shown" if show_noise else "what may be noise is left out"
        how += f"; {saliency.noise_share(action):.0%} of the map is noise; {shown}"
    figure.supxlabel(how, fontsize=8, color="grey")
    return figure


def draw_q_values(axes: Axes, q_values: np.ndarray, names: list[str], action: int) -> None:
    """Dots, not bars: the differences are small beside the values, so the axis leaves out zero."""
    rows = np.arange(len(names))
    colours = [FOR if row == action else NEUTRAL for row in rows]
    axes.scatter(q_values, rows, c=colours, s=60, zorder=2)
    axes.set_yticks(rows, [plain(name) for name in names], fontsize=9)
    axes.set_ylim(len(names) - 0.5, -0.5)
    axes.margins(x=0.2)
    axes.locator_params(axis="x", nbins=3)
    axes.ticklabel_format(axis="x", useOffset=False)
    axes.grid(axis="y", alpha=0.3)
    tidy(axes).set_xlabel("Q")


def _draw_overlay(axes: Axes, saliency: Saliency, action: int, clear: np.ndarray) -> None:
    assert saliency.frame is not None
    values = np.where(clear, saliency.maps[action], 0)
    peak, paint = float(np.abs(values).max()), Paint.for_frame(saliency.frame)
    axes.imshow(paint.over(enlarged(saliency.frame, 900), values / (peak or 1)))
    axes.set(xticks=[], yticks=[])
    if peak:
        colours = ScalarMappable(Normalize(-peak, peak), paint.scale)
        bar = axes.figure.colorbar(
            colours, ax=axes, location="bottom", aspect=28, shrink=0.8, pad=0.02
        )
        bar.set_ticks([-peak, 0, peak], labels=[f"against\n{-peak:.2g}", "0", f"for\n{peak:.2g}"])
        bar.ax.tick_params(labelsize=8)


def _draw_bars(axes: Axes, saliency: Saliency, action: int, clear: np.ndarray) -> None:
    values = saliency.maps[action]
    shown = np.arange(len(values))
    if len(values) > MOST_BARS:
        shown = np.lexsort([-np.abs(values), ~clear])[:MOST_BARS]
    colours = [NEUTRAL if not clear[at] else FOR if values[at] > 0 else AGAINST for at in shown]
    labels = [plain(saliency.feature_names[at]) for at in shown]
    if saliency.observation.ndim == 1:
        labels = [
            f"{text} = {saliency.observation[at]:.3g}"
            for text, at in zip(labels, shown, strict=True)
        ]
    errors = 2 * saliency.stderr[action][shown]
    axes.barh(range(len(shown)), values[shown], xerr=errors, color=colours, ecolor="#444")
    axes.set_yticks(range(len(shown)), labels, fontsize=9)
    axes.invert_yaxis()
    axes.axvline(0, color="#444", linewidth=0.8)
    axes.locator_params(axis="x", nbins=3)
    tidy(axes).set_xlabel("← against    for →\n(±2 standard errors; grey may be noise)", fontsize=9)


def _aspect(frame: np.ndarray) -> float:
    return frame.shape[1] / frame.shape[0]
