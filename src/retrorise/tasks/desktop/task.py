"""A described game as a task."""

from pathlib import Path
from typing import Any, ClassVar, Literal

from retrorise.errors import RetroriseError
from retrorise.paths import PathLike, user_path
from retrorise.tasks.desktop.description import Description
from retrorise.tasks.desktop.env import DesktopEnv
from retrorise.tasks.layout import Layout
from retrorise.tasks.task import Task
from retrorise.toml_file import read_toml

DESCRIPTIONS = Path(__file__).with_name("games")

# Steps are scarce, so each is replayed many times, and none is spent on validation.
SLOW_GAME: dict[str, Any] = {
    "steps": 20_000,
    "network": "mobilenet",
    "hidden": (128, 128),
    "batch_size": 32,
    "samples_per_step": 32,
    "learning_rate": 3e-4,
    "discount": 0.97,
    "n_step": 3,
    "target_interval": 100,
    "replay_size": 30_000,
    "warmup_steps": 200,
    "exploration_share": 0.4,
    "epsilon_end": 0.05,
    "reward_scale": 1,
    "precision": "float32",
    "validation_games": 0,
}
# A few moves and one outcome. A steep discount makes dithering cost something.
DRILL: dict[str, Any] = {"steps": 2_800, "samples_per_step": 64, "discount": 0.85, "n_step": 1}
LONGEST_DRILL = 50  # steps


class DesktopTask(Task):
    kind: Literal["desktop"] = "desktop"
    game: Description

    # Where the user's own file lies. It is never saved, and without it nothing is launched or
    # pressed: a stranger's agent file could name any command, or any keys for any window.
    _folder: Path | None = None

    slow: ClassVar[bool] = True
    most_games: ClassVar[int] = 1
    mendable: ClassVar[tuple[str, ...]] = ("game",)
    steps_per_second: ClassVar[float] = 4

    def layout(self) -> Layout:
        screen = self.game.screen
        return Layout(
            kind="screen",
            frame_shape=(1 if screen.grey else 3, screen.height, screen.width),
            dtype="uint8",
            stack=screen.stack,
            action_names=tuple(self.game.actions),
        )

    def make_env(self) -> DesktopEnv:
        folder = DESCRIPTIONS if self in NAMED.values() else self._folder
        if folder is None:
            raise RetroriseError(
                "An agent's file is not trusted to start programs or press keys. Name the game's "
                f'description yourself: rr.load(path, task="{self.name}.toml") or --task.'
            )
        return DesktopEnv(self.game, folder)

    def suggested_settings(self) -> dict[str, Any]:
        settings = SLOW_GAME | (DRILL if self.game.episode.max_steps <= LONGEST_DRILL else {})
        if self.game.reward.above is None:  # points: a fortieth of the largest rise counts as 1
            settings |= {"reward_scale": 40 / self.game.score.largest_rise, "reward_root": True}
        return settings

    def __eq__(self, other: object) -> bool:
        """A saved task is still the same task, though it has lost its folder."""
        return isinstance(other, DesktopTask) and self.model_dump_json() == other.model_dump_json()

    def __hash__(self) -> int:
        return hash(self.model_dump_json())


def from_file(path: PathLike) -> DesktopTask:
    path = user_path(path)
    task = DesktopTask(name=path.stem, game=read_toml(path, Description))
    task._folder = path.absolute().parent
    return task


NAMED = {"free-kick": from_file(DESCRIPTIONS / "free-kick.toml")}
