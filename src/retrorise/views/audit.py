"""An audit's findings, as tables and as one figure."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from retrorise.audit.findings import Audit, ByMethod
from retrorise.rollout.evaluation import margin
from retrorise.views.figure import FOR, ShownFigure, plain, tidy
from retrorise.views.text import aligned

COLOURS = {
    "rise": FOR,
    "published-rise": "#e3a23b",
    "occlusion": "#3b6fc0",
    "sarfa": "#3f9b6b",
    "greydanus": "#8a5fb5",
    "integrated-gradients": "#2aa5b5",
    "random": "#a5a9b0",
    "brightness": "#4a4d52",
}


def audit_text(audit: Audit) -> str:
    last_layer = {name: likeness[:, -1] for name, likeness in audit.randomised.items()}
    tables = {
        "Insertion minus deletion area, by fill (higher is more faithful)": audit.areas,
        "Likeness to the map once every layer is random (should be near 0)": {"r": last_layer},
        "Score with the map's strongest part hidden (lower is better)": {"score": audit.scores},
        "Saliency per unit area (1 is the screen's average)": audit.objects,
    }
    sections = [
        table_text(title, columns) for title, columns in tables.items() if any(columns.values())
    ]
    return "\n\n".join([f"Audit of {audit.name}: means ± 95% intervals", *sections])


def table_text(title: str, columns: dict[str, ByMethod]) -> str:
    def cell(values: np.ndarray) -> str:
        return (
            f"{values.mean():.3g} ± {round(margin(values), 3):.3g}"
            if len(values) > 1
            else "too few"
        )

    rows = [["", *columns]]
    for name in next(iter(columns.values())):
        rows.append([name, *(cell(column[name]) for column in columns.values())])
    return "\n  ".join([title, *aligned(rows)])


def draw_audit(audit: Audit) -> Figure:
    extras = bool(audit.randomised) + bool(audit.scores) + bool(audit.objects)
    figure = ShownFigure(12, 3 * len(audit.curves) + 3.2 * bool(extras))
    rows = figure.subfigures(len(audit.curves) + bool(extras), squeeze=False)[:, 0]
    for row, (fill, curves) in zip(rows, audit.curves.items(), strict=False):
        insertion, deletion, areas = row.subplots(1, 3)
        deletion.sharey(insertion)
        for which, (axes, verb) in enumerate([(insertion, "inserted"), (deletion, "deleted")]):
            shares = np.linspace(0, 1, next(iter(curves.values())).shape[2])
            _draw_lines(axes, shares, {name: pair[:, which] for name, pair in curves.items()})
            axes.set(xlabel=f"Share {verb}, best first", ylabel="Advantage of the choice")
        insertion.set_title(f"Fill: {fill}", loc="left", weight="bold")
        _draw_bars(areas, audit.areas[fill], "Area between the two (higher is better)")
    panels = iter(rows[-1].subplots(1, extras, squeeze=False)[0] if extras else ())
    if audit.randomised:
        axes = next(panels)
        from_one = {
            n: np.pad(r, [(0, 0), (1, 0)], constant_values=1) for n, r in audit.randomised.items()
        }
        _draw_lines(axes, np.arange(next(iter(from_one.values())).shape[1]), from_one)
        axes.set(xlabel="Layers made random, from the last", ylabel="Likeness (should fall to 0)")
        axes.set_ylim(-1.05, 1.05)
    if audit.scores:
        _draw_bars(next(panels), audit.scores, "Score with the map's peak hidden (lower is better)")
    if audit.objects:
        method = next(iter(audit.objects["cannon"]))
        by_object = {thing: found[method] for thing, found in audit.objects.items()}
        label = f"{method}: saliency per area (1 is average)"
        _draw_bars(next(panels), by_object, label, COLOURS[method])
    figure.suptitle(plain(f"Can the maps of {audit.name} be believed?"), weight="bold")
    return figure


def _draw_lines(axes: Axes, x: np.ndarray, samples: ByMethod) -> None:
    for name, values in samples.items():
        mean, spread = values.mean(0), np.apply_along_axis(margin, 0, values)
        axes.fill_between(x, mean - spread, mean + spread, color=COLOURS[name], alpha=0.1, lw=0)
        tidy(axes).plot(x, mean, color=COLOURS[name])


def _draw_bars(axes: Axes, samples: ByMethod, label: str, colour: str = "#d5d7db") -> None:
    samples = {name: values for name, values in samples.items() if len(values)}
    means = [values.mean() for values in samples.values()]
    errors = [margin(values) if len(values) > 1 else 0 for values in samples.values()]
    colours = [COLOURS.get(name, colour) for name in samples]
    axes.barh(list(samples), means, xerr=errors, color=colours, ecolor="#222")
    axes.invert_yaxis()
    tidy(axes).set_xlabel(label)
