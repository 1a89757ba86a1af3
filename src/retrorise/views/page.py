"""An explained game as one self-contained HTML page."""

import base64
import io
import json
from importlib import resources
from typing import Any

import numpy as np
from PIL import Image

from retrorise.explanation.results import ExplainedGame
from retrorise.views.overlay import GAME_STRENGTH, Paint, levels

LONGEST_FRAME_SIDE = 600
BYTES_PER_FRAME = 8_000  # with its maps, 1,000 steps then stay under 20 MB
BYTES_PER_MAPS = 6_000
MAP_LEVELS = 15  # on each side of zero; the browser's enlargement smooths them


def page(game: ExplainedGame) -> str:
    episode, spatial = game.episode, game.maps.ndim == 4
    frames: Any = () if game.frames is None else game.frames
    data = {
        "name": episode.name,
        "actionNames": episode.action_names,
        "qLabel": episode.q_label,
        "featureNames": game.feature_names,
        "stepsPerSecond": episode.steps_per_second,
        "actions": episode.actions.tolist(),
        "rewards": episode.rewards.tolist(),
        "qValues": episode.q_values.astype(float).round(4).tolist(),
        "moments": game.key_moments,
        "scale": game.scale,
        "frames": [_frame_url(frame) for frame in frames],
        "maps": [_maps_url(maps) for maps in game.maps] if spatial else [],
        "paint": _paint(Paint.for_frame(frames[0])) if spatial else {"table": []},
        "features": [] if spatial else game.maps.astype(float).round(2).tolist(),
    }
    # With "<" escaped, no name can close the script element. The page shows names as text nodes.
    text = json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")
    template = resources.files(__package__).joinpath("page.html").read_text("utf-8")
    return template.replace("GAME_DATA", text)


def _paint(paint: Paint) -> dict[str, object]:
    return {"table": paint.table.tolist(), "dark": paint.dark, "gameStrength": GAME_STRENGTH}


def _frame_url(frame: np.ndarray) -> str:
    """A console's flat colours are smallest without loss; a photograph's are not."""
    image = Image.fromarray(frame)
    image.thumbnail((LONGEST_FRAME_SIDE, LONGEST_FRAME_SIDE))
    data = _webp(image, lossless=True, quality=25)
    while len(data) > BYTES_PER_FRAME:
        if len(data := _webp(image, quality=60)) > BYTES_PER_FRAME:
            image = image.resize((image.width * 3 // 4 + 1, image.height * 3 // 4 + 1))
    return _url(data)


def _maps_url(maps: np.ndarray) -> str:
    """Every action's map, one under another, as levels of grey."""
    image = Image.fromarray(levels(np.rint(MAP_LEVELS * np.concatenate(maps)) / MAP_LEVELS))
    rows = maps.shape[1]
    while len(data := _webp(image, lossless=True, quality=25)) > BYTES_PER_MAPS and rows > 8:
        rows = rows * 3 // 4
        size = (image.width * 3 // 4 + 1, rows * len(maps))
        image = image.resize(size, Image.Resampling.NEAREST)
    return _url(data)


def _webp(image: Image.Image, **options: object) -> bytes:
    file = io.BytesIO()
    image.save(file, "webp", method=1, **options)
    return file.getvalue()


def _url(webp: bytes) -> str:
    return f"data:image/webp;base64,{base64.b64encode(webp).decode()}"
