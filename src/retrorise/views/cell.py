"""A game in a notebook cell."""

import base64
import dataclasses
import html
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from retrorise.explanation.results import ExplainedGame
from retrorise.rollout.episode import Episode
from retrorise.views.page import page
from retrorise.views.video import save_episode

MOST_STEPS = 2000  # a cell's output is made unasked, and is saved inside the notebook


def episode_html(episode: Episode) -> str:
    with tempfile.TemporaryDirectory() as folder:
        save_episode(_opening(episode), path := Path(folder, "game.mp4"))
        video = base64.b64encode(path.read_bytes()).decode()
    return (
        f'<video controls loop style="max-width:100%;max-height:420px" '
        f'src="data:video/mp4;base64,{video}"></video>'
        f"<div>Score {episode.score:g} in {len(episode)} steps</div>{_note(episode, 'game.mp4')}"
    )


def game_html(game: ExplainedGame) -> str:
    opening = dataclasses.replace(
        game,
        episode=_opening(game.episode),
        frames=None if game.frames is None else game.frames[:MOST_STEPS],
        maps=game.maps[:MOST_STEPS],
        key_moments=[moment for moment in game.key_moments if moment[0] < MOST_STEPS],
    )
    return (
        '<iframe title="Explained game" sandbox="allow-scripts" '
        f'style="width:100%;height:700px;border:0" srcdoc="{html.escape(page(opening))}"></iframe>'
        f"{_note(game.episode, 'game.html')}"
    )


def _opening(episode: Episode) -> Episode:
    rows: dict[str, Any] = {
        name: value[:MOST_STEPS]
        for name, value in vars(episode).items()
        if isinstance(value, np.ndarray)
    }
    return dataclasses.replace(episode, **rows)


def _note(episode: Episode, file: str) -> str:
    if len(episode) <= MOST_STEPS:
        return ""
    return (
        f"<div>These are the first {MOST_STEPS:,} of {len(episode):,} steps. "
        f'<code>.save("{file}")</code> writes them all.</div>'
    )
