"""What explaining gives back. Each result can draw and save itself."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from retrorise.errors import RetroriseError, unknown
from retrorise.paths import PathLike
from retrorise.rollout.episode import Episode
from retrorise.saliency.estimate import Estimate

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def action_number(action: int | str, names: list[str]) -> int:
    if isinstance(action, str) and not action.isdigit():
        if action.lower() not in (lower := [name.lower() for name in names]):
            raise unknown("action", action, names)
        return lower.index(action.lower())
    if int(action) not in range(len(names)):
        raise RetroriseError(f"There is no action {action}: they are 0 to {len(names) - 1}.")
    return int(action)


class Drawable:
    """A result that is shown as one figure, and saved as that or as its arrays."""

    def figure(self) -> "Figure":
        raise NotImplementedError

    def save(self, path: PathLike) -> None:
        """Write the picture (.png, .svg, .pdf, .jpg) or the arrays (.npz)."""
        from retrorise.views.figure import save_result

        save_result(self, path)

    def _repr_png_(self) -> bytes:
        return self.figure()._repr_png_()  # type: ignore[attr-defined]


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Saliency(Estimate, Drawable):
    q_values: np.ndarray
    q_label: str
    action: int  # the one that is drawn: the agent's choice, unless another was asked about
    rival: int | None
    action_names: list[str]
    feature_names: list[str]  # what a vector's map is over; empty for a screen
    observation: np.ndarray
    frame: np.ndarray | None  # (H, W, 3), to draw on
    method: str
    quantity: str

    def figure(self, action: int | str | None = None, *, show_noise: bool = False) -> "Figure":
        """The overlay beside the Q-values. What may be noise is left out, unless asked for."""
        from retrorise.views.saliency import draw_saliency

        drawn = self.action if action is None else action_number(action, self.action_names)
        return draw_saliency(self, drawn, show_noise)

    def __repr__(self) -> str:
        return f"<Saliency of {self.action_names[self.action]} by {self.method}: {self.maps.shape}>"


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Policy(Drawable):
    """A discrete state has no parts to hide, so its explanation is the whole table."""

    table: np.ndarray  # (states, actions)
    state: int
    action_names: list[str]
    lake: np.ndarray | None  # Frozen Lake's tiles as letters, if that is the game

    @property
    def q_values(self) -> np.ndarray:
        return self.table[self.state]

    @property
    def action(self) -> int:
        return int(self.q_values.argmax())

    def figure(self) -> "Figure":
        from retrorise.views.policy import draw_policy

        return draw_policy(self)

    def __repr__(self) -> str:
        return f"<Policy over {len(self.table)} states>"


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class ExplainedGame:
    episode: Episode
    frames: np.ndarray | None  # (steps, H, W, 3), to draw on
    maps: np.ndarray  # (steps, actions, ...), less their noise, from -1 to 1 on one scale
    scale: float  # the saliency that 1 stands for
    feature_names: list[str]  # for vectors: the few variables that mattered most in this game
    key_moments: list[tuple[int, str]]

    def save(self, path: PathLike) -> None:
        """Write a video (.mp4, .gif) or a page to scrub through (.html)."""
        from retrorise.views.game import save_game

        save_game(self, path)

    def _repr_html_(self) -> str:
        from retrorise.views.cell import game_html

        return game_html(self)

    def __repr__(self) -> str:
        return f"<Explained game of {self.episode.name}: {len(self.episode)} steps>"
