"""A Q-table: its policy and values on the lake, or the table itself for any other game."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from retrorise.explanation.results import Policy
from retrorise.views.figure import FOR, ShownFigure, plain
from retrorise.views.saliency import draw_q_values

ARROWS = "←↓→↑"
ENDS = {"H": "hole", "G": "goal"}


def draw_policy(policy: Policy) -> Figure:
    figure = ShownFigure(8.4, 4.8)
    table, q_values = figure.subplots(1, 2, width_ratios=[2.4, 1])
    if policy.lake is None:
        figure.colorbar(_draw_table(table, policy), ax=table, label="Q")
    else:
        figure.colorbar(_draw_lake(table, policy, policy.lake), ax=table, label="Value: the best Q")
    draw_q_values(q_values, policy.q_values, policy.action_names, policy.action)
    q_values.set_title(f"State {policy.state}", color=FOR)
    figure.suptitle("The policy and its values", weight="bold")
    return figure


def _draw_lake(axes: Axes, policy: Policy, lake: np.ndarray) -> ScalarMappable:
    values = np.ma.array(policy.table.max(1).reshape(lake.shape), mask=np.isin(lake, list(ENDS)))
    image = axes.imshow(values, cmap="Blues")
    size = 60 / max(lake.shape)
    for state, ((row, column), tile) in enumerate(np.ndenumerate(lake)):
        if tile in ENDS:
            fill = "#2b2b2b" if tile == "H" else "#b07d05"
            axes.add_patch(Rectangle((column - 0.5, row - 0.5), 1, 1, color=fill))
            text, light_text = ENDS[tile], True
        else:
            text = f"{ARROWS[policy.table[state].argmax()]}\n{values[row, column]:.2f}"
            light_text = values[row, column] - values.min() > 0.55 * np.ptp(values.compressed())
        ink = "white" if light_text else "black"
        axes.text(column, row, text, ha="center", va="center", fontsize=size, color=ink)
    row, column = divmod(policy.state, lake.shape[1])
    axes.add_patch(Rectangle((column - 0.47, row - 0.47), 0.94, 0.94, fill=False, color=FOR, lw=3))
    axes.set(xticks=[], yticks=[])
    return image


def _draw_table(axes: Axes, policy: Policy) -> ScalarMappable:
    image = axes.imshow(policy.table, aspect="auto", interpolation="nearest")
    names = [plain(name) for name in policy.action_names]
    axes.set_xticks(range(len(names)), names, rotation=30, ha="right")
    axes.axhline(policy.state, color=FOR)
    axes.set_ylabel("State")
    return image
