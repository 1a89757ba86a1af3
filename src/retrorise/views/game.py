"""An explained game as a video: the overlay on one steady scale, beside the Q-values."""

import functools
from collections.abc import Iterator
from pathlib import Path

import matplotlib
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from retrorise.explanation.results import ExplainedGame
from retrorise.paths import PathLike, replacing, writable
from retrorise.views.overlay import Paint, enlarged
from retrorise.views.page import page
from retrorise.views.video import VIDEO_SIDE, VIDEOS, write_video

GAME_FILES = (*VIDEOS, ".html")
# Agents switch between near-equal actions at almost every step. Shown one by one, their maps would
# strobe, so each is blended with those just before it.
NEWEST_SHARE = 0.4

PANEL, MARGIN, LINE = 300, 16, 20
BACKGROUND, INK, FAINT = (22, 24, 29), (235, 235, 235), (135, 140, 150)
FOR, AGAINST = (240, 130, 110), (110, 160, 240)


def save_game(game: ExplainedGame, path: PathLike) -> None:
    path = writable(path, *GAME_FILES)
    if path.suffix.lower() == ".html":
        with replacing(path) as draft:
            draft.write_text(page(game), "utf-8")
    else:
        write_video(video_frames(game), path, game.episode.steps_per_second)


def steady_maps(game: ExplainedGame) -> Iterator[np.ndarray]:
    steady = game.maps[0, game.episode.actions[0]]
    for maps, action in zip(game.maps, game.episode.actions, strict=True):
        steady = steady + NEWEST_SHARE * (maps[action] - steady)
        yield steady


def video_frames(game: ExplainedGame) -> Iterator[np.ndarray]:
    frames = np.zeros((len(game.maps), 1, 0, 3), np.uint8) if game.frames is None else game.frames
    height, width, _ = enlarged(frames[0], VIDEO_SIDE).shape if frames.size else (0, 0, 3)
    panel = Panel(game, height)
    for step, values in enumerate(steady_maps(game)):
        picture = np.full((panel.height, width + PANEL, 3), BACKGROUND[0], np.uint8)
        if frames.size:
            screen = enlarged(frames[step], VIDEO_SIDE)
            top = (panel.height - height) // 2
            painted = panel.paint.over(screen, values) if values.ndim == 2 else screen
            picture[top : top + height, :width] = painted
        picture[:, width:] = panel.draw(step, values)
        yield picture


class Panel:
    """The text and bars beside the game. What never changes is drawn once."""

    def __init__(self, game: ExplainedGame, least_height: int) -> None:
        episode = self.episode = game.episode
        self.scores = np.cumsum(episode.rewards) - episode.rewards
        self.advantages = episode.q_values - episode.q_values.mean(1, keepdims=True)
        self.advantages /= np.quantile(np.abs(self.advantages), 0.98) or 1
        self.first_feature = 6 + len(episode.action_names)
        last_line = self.first_feature + max(2, len(game.feature_names))
        self.height = max(least_height, _top(last_line) + MARGIN)
        self.blank = Image.new("RGB", (PANEL, self.height), BACKGROUND)
        _write(self.blank, 0, episode.name, INK)
        _write(self.blank, 3, f"{episode.q_label}; bars from the mean", FAINT)
        for line, name in enumerate(episode.action_names, start=4):
            _write(self.blank, line, name[:14], INK)
        for line, name in enumerate(game.feature_names, start=self.first_feature):
            _write(self.blank, line, name[:25], INK)
        if game.maps.size:
            _write(self.blank, self.first_feature - 1, "Against / for the latest choices", FAINT)
        if game.maps.ndim == 4 and game.frames is not None:
            self.paint = Paint.for_frame(game.frames[0])
            ramp = self.paint.scale(
                np.tile(np.linspace(0, 1, PANEL - 2 * MARGIN), (12, 1)), bytes=True
            )
            self.blank.paste(Image.fromarray(ramp), (MARGIN, _top(self.first_feature) + 3))
            _write(self.blank, self.first_feature + 1, f"±{game.scale:.2g}, all game long", FAINT)

    def draw(self, step: int, values: np.ndarray) -> np.ndarray:
        image = self.blank.copy()
        _write(image, 1, f"step {step}    score {self.scores[step]:g}", INK)
        for action, q_value in enumerate(self.episode.q_values[step]):
            colour = FOR if action == self.episode.actions[step] else FAINT
            _write(image, 4 + action, f"{q_value:.2f}", colour, left=135)
            _bar(image, 4 + action, self.advantages[step, action], colour)
        for line, value in enumerate(values if values.ndim == 1 else (), start=self.first_feature):
            _bar(image, line, value, FOR if value > 0 else AGAINST)
        return np.asarray(image)


def _top(line: int) -> int:
    return MARGIN + LINE * line


def _write(image: Image.Image, line: int, text: str, colour: tuple, left: int = MARGIN) -> None:
    ImageDraw.Draw(image).text((left, _top(line)), text, colour, _font())


def _bar(image: Image.Image, line: int, value: float, colour: tuple) -> None:
    middle, reach = PANEL - MARGIN - 45, 45
    left, right = sorted([middle, middle + reach * float(np.clip(value, -1, 1))])
    ImageDraw.Draw(image).rectangle([left, _top(line) + 3, right, _top(line) + 13], colour)


@functools.cache
def _font() -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(Path(matplotlib.get_data_path(), "fonts/ttf/DejaVuSans.ttf"), 13)
