"""What every figure shares: its look, and how it is shown and saved."""

import io
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from retrorise.paths import PathLike, replacing, writable

PICTURES = (".png", ".svg", ".pdf", ".jpg", ".jpeg")
FOR, AGAINST, NEUTRAL = "#c8452f", "#3b6fc0", "#b4b8bf"
DPI = 110


class ShownFigure(Figure):
    """Shows itself in a notebook exactly once, and needs no pyplot and no display."""

    def __init__(self, width: float, height: float) -> None:
        super().__init__((width, height), dpi=DPI, layout="constrained")

    def _repr_png_(self) -> bytes:
        picture = io.BytesIO()
        self.savefig(picture, format="png")
        return picture.getvalue()


def plain(text: str) -> str:
    """Users' names stay text: matplotlib reads what stands between dollar signs as a formula."""
    return text.replace("$", r"\$")


def tidy(axes: Axes) -> Axes:
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def checked_picture_path(path: PathLike, *others: str) -> Path:
    return writable(path, *PICTURES, *others)


def save_figure(figure: Figure, path: Path) -> None:
    with replacing(path) as draft:
        figure.savefig(draft)


def save_result(result: Any, path: PathLike) -> None:
    path = checked_picture_path(path, ".npz")
    if path.suffix.lower() != ".npz":
        save_figure(result.figure(), path)
        return
    with replacing(path) as draft, draft.open("wb") as file:
        np.savez_compressed(file, **_flat(vars(result)))


def _flat(fields: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    arrays: dict[str, Any] = {}
    for name, value in fields.items():
        if isinstance(value, dict):
            arrays |= _flat(value, f"{prefix}{name}/")
        elif value is not None:
            arrays[prefix + name] = np.asarray(value)
    return arrays
