"""What an audit finds: samples of each measure, for each method and control."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from retrorise.explanation.results import Drawable

if TYPE_CHECKING:
    from matplotlib.figure import Figure

ByMethod = dict[str, np.ndarray]  # the first axis runs over states or games


@dataclass(repr=False, eq=False)
class Audit(Drawable):
    name: str
    curves: dict[str, ByMethod] = field(default_factory=dict)  # by fill: insertion and deletion
    areas: dict[str, ByMethod] = field(default_factory=dict)  # by fill: the area between those
    randomised: ByMethod = field(default_factory=dict)  # likeness to the map, after each layer
    scores: ByMethod = field(default_factory=dict)  # in play, with the salient part hidden
    objects: dict[str, ByMethod] = field(default_factory=dict)  # saliency per area, by object

    def figure(self) -> "Figure":
        from retrorise.views.audit import draw_audit

        return draw_audit(self)

    def __repr__(self) -> str:
        from retrorise.views.audit import audit_text

        return audit_text(self)
