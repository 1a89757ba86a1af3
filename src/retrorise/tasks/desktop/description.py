"""A game's description: the TOML file that says where to look and what to press."""

import re
from collections.abc import Iterator
from typing import Annotated, Literal, NamedTuple, Self

import numpy as np
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    NonNegativeInt,
    PositiveInt,
    model_validator,
)

from retrorise.errors import unknown
from retrorise.tasks.screens import shrink

COLOUR_TOLERANCE = 64  # in each of red, green and blue

# pynput's names for the keys that every system has.
NAMED_KEYS = (
    *("left", "right", "up", "down", "space", "enter", "esc", "tab", "backspace", "delete"),
    *("home", "end", "page_up", "page_down", "shift", "shift_r", "ctrl", "ctrl_r", "alt", "alt_r"),
    *(f"f{number}" for number in range(1, 13)),
)
OTHER_SPELLINGS = {"return": "enter", "escape": "esc", "control": "ctrl", " ": "space"}


def _key(name: str) -> str:
    key = OTHER_SPELLINGS.get(name.lower(), name.lower())
    if key in NAMED_KEYS or re.fullmatch("[!-~]", key):
        return key
    raise ValueError(str(unknown("key", name, NAMED_KEYS)).rstrip("."))


def _one_or_more(value: object) -> object:
    return [value] if isinstance(value, str | dict) else value


def _squeezed(text: str) -> str:
    """Text without the case, spaces and punctuation that OCR is unsure of."""
    return re.sub(r"\W", "", text).casefold()


Key = Annotated[str, AfterValidator(_key)]
Seconds = Annotated[float, Field(ge=0, le=600)]
Level = Annotated[int, Field(ge=0, le=255)]
Side = Annotated[int, Field(ge=1, le=8192)]


class Region(NamedTuple):
    """In pixels, from the top left corner of the game's window."""

    left: NonNegativeInt
    top: NonNegativeInt
    width: PositiveInt
    height: PositiveInt

    def crop(self, picture: np.ndarray) -> np.ndarray:
        return picture[self.top : self.top + self.height, self.left : self.left + self.width]

    def fits(self, picture: np.ndarray) -> bool:
        return self.crop(picture).shape[:2] == (self.height, self.width)


class Table(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Press(Table):
    """Hold the keys down together, let go, then wait. `until` ends the wait early."""

    keys: Annotated[tuple[Key, ...], BeforeValidator(_one_or_more)] = ()
    hold: Seconds = 0.05
    wait: Seconds = 0.1
    until: Literal["change", "prompt"] | None = None


Presses = Annotated[tuple[Press, ...], BeforeValidator(_one_or_more)]


class Action(Press):
    miss: float = 0  # the reward when the score does not rise enough
    ends_episode: bool = False


class Screen(Table):
    """What the agent sees: `stack` frames of the region, each shrunk to `width` by `height`."""

    region: Region
    width: int = Field(128, ge=36, le=512)
    height: int = Field(128, ge=36, le=512)
    grey: bool = False
    stack: int = Field(1, ge=1, le=8)

    def frame(self, screenshot: np.ndarray) -> np.ndarray:
        return shrink(self.region.crop(screenshot), (self.height, self.width), self.grey)


class Line(Table):
    """One line of text. Given its `colour`, whatever else is drawn in the region is ignored."""

    region: Region
    colour: tuple[Level, Level, Level] | None = None

    def picture(self, screenshot: np.ndarray) -> np.ndarray:
        picture = self.region.crop(screenshot)
        if self.colour is None:
            return picture
        ink = np.abs(picture - np.array(self.colour)).max(axis=-1) <= COLOUR_TOLERANCE
        return np.dstack([np.where(ink, 0, 255).astype(np.uint8)] * 3)  # black on white


class Score(Line):
    largest_rise: PositiveInt  # in one step; a reading that says more is not believed
    largest_fall: NonNegativeInt = 0
    multiple_of: PositiveInt = 1
    most_failures: PositiveInt = 20  # unread steps in a row that stop the run


class Reward(Table):
    """The points gained. With `above`: `hit` for a larger rise, or else the action's `miss`."""

    above: NonNegativeInt | None = None
    hit: float = 1

    def of(self, rise: int, action: Action) -> float:
        if self.above is None:
            return rise or action.miss
        return self.hit if rise > self.above else action.miss


class Prompt(Line):
    text: str
    answer: Presses = ()
    ends_episode: bool = False

    @model_validator(mode="after")
    def _has_a_use(self) -> Self:
        if not _squeezed(self.text):
            raise ValueError("its text needs a letter or a digit")
        if not self.answer and not self.ends_episode:
            raise ValueError("a prompt needs an answer, or ends_episode = true")
        return self

    def is_in(self, text: str) -> bool:
        return _squeezed(self.text) in _squeezed(text)


class Episode(Table):
    max_steps: PositiveInt = 10_000
    restart: Presses = ()
    relaunch: bool = False


class Launch(Table):
    command: tuple[str, ...] = Field(min_length=1)  # run in the file's folder, with no shell
    start: Presses = ()  # from the window's appearance to the first episode
    private: bool = True
    display_size: tuple[Side, Side] = (1280, 1024)


class Description(Table):
    window: str  # the whole title; * stands for any text
    stop_key: Key = "f8"
    patience: Seconds = 300  # for the window to appear, or to get the focus back
    launch: Launch | None = None
    screen: Screen
    actions: dict[str, Action] = Field(min_length=2)
    score: Score
    reward: Reward = Reward()
    prompts: dict[str, Prompt] = {}
    episode: Episode = Episode()
    pause: Press | None = None  # pauses, and pressed again resumes

    @model_validator(mode="after")
    def _holds_together(self) -> Self:
        if not self.window.strip("* "):
            raise ValueError("window must name the game's window, or keys could go to any other")
        if self.episode.relaunch and self.launch is None:
            raise ValueError("episode.relaunch needs a [launch] table")
        for press in self._presses():
            if self.stop_key in press.keys:
                raise ValueError(f"the game is sent {self.stop_key}, so choose another stop_key")
            if press.until == "prompt" and not self.prompts:
                raise ValueError('until = "prompt" needs a [prompts.NAME] table')
        return self

    def _presses(self) -> Iterator[Press]:
        yield from (*self.actions.values(), *self.episode.restart)
        for prompt in self.prompts.values():
            yield from prompt.answer
        if self.launch:
            yield from self.launch.start
        if self.pause:
            yield self.pause

    def regions(self) -> dict[str, Region]:
        prompts = {f"prompts.{name}": prompt.region for name, prompt in self.prompts.items()}
        return {"screen": self.screen.region, "score": self.score.region, **prompts}

    def is_title(self, title: str) -> bool:
        pattern = re.escape(self.window.strip()).replace(r"\*", ".*")
        return re.fullmatch(pattern, title.strip(), re.IGNORECASE) is not None
