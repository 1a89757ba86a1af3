"""One run's maps as it learned: the same state at each stage, and the measures below."""

import numpy as np
from matplotlib.figure import Figure

from retrorise.audit.findings import Growth
from retrorise.rollout.evaluation import margin
from retrorise.views.audit import table_text
from retrorise.views.figure import FOR, ShownFigure, plain, tidy
from retrorise.views.overlay import Paint, enlarged

MEASURES = {"scores": "Score", "sharpness": "Sharpness", "areas": "Faithfulness"}


def growth_text(growth: Growth) -> str:
    rows = [f"{steps:,} steps" for steps in growth.steps]
    columns = {
        label: dict(zip(rows, getattr(growth, name), strict=True))
        for name, label in MEASURES.items()
    }
    return table_text(f"Snapshots of {growth.name}: means ± 95% intervals", columns)


def draw_growth(growth: Growth) -> Figure:
    figure = ShownFigure(12, 6.8)
    above, below = figure.subfigures(2, height_ratios=[3, 2], squeeze=False)[:, 0]
    paint, frame = Paint.for_frame(growth.frame), enlarged(growth.frame, 600)
    for at, axes in enumerate(above.subplots(1, len(growth.steps))):
        axes.imshow(paint.over(frame, growth.maps[at] / (np.abs(growth.maps[at]).max() or 1)))
        axes.set_title(f"{growth.steps[at]:,} steps: {plain(growth.choices[at])}", size=9)
        axes.set_axis_off()
    above.supxlabel("Red speaks for the choice and blue against it, each on its own scale", size=9)
    for axes, (name, label) in zip(below.subplots(1, 3), MEASURES.items(), strict=True):
        samples = getattr(growth, name)
        errors = [margin(values) for values in samples]
        axes.errorbar(growth.steps, samples.mean(1), errors, color=FOR, marker="o", capsize=3)
        tidy(axes).set(xlabel="Steps", ylabel=label)
        axes.set_ylim(bottom=min(0, axes.get_ylim()[0]))
    figure.suptitle(plain(f"The maps of {growth.name} as it learned"), weight="bold")
    return figure
