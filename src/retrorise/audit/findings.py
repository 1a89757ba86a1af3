"""What an audit finds: samples of each measure, for each method and control, or each snapshot."""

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


@dataclass(repr=False, eq=False)
class Growth(Drawable):
    name: str
    steps: np.ndarray  # of each stage, which is the first axis of all that follows
    scores: np.ndarray  # of each game
    sharpness: np.ndarray  # of each state's map
    areas: np.ndarray  # between each state's insertion and deletion curves
    maps: np.ndarray  # of one state, for each stage's own choice, less what may be noise
    choices: list[str]
    frame: np.ndarray  # of that state

    def figure(self) -> "Figure":
        from retrorise.views.growth import draw_growth

        return draw_growth(self)

    def __repr__(self) -> str:
        from retrorise.views.growth import growth_text

        return growth_text(self)
