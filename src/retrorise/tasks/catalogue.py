"""From what a user names, or a file holds, to a task."""

import re
from collections.abc import Callable
from typing import Annotated, Any

import gymnasium as gym
from pydantic import Field, TypeAdapter, ValidationError

from retrorise.errors import RetroriseError, invalid, unknown
from retrorise.paths import PathLike, user_path
from retrorise.tasks import desktop, retro
from retrorise.tasks.atari import AtariTask
from retrorise.tasks.cartpole import CartPoleTask
from retrorise.tasks.gym import GymTask
from retrorise.tasks.task import Task

TaskLike = PathLike | Task | Callable[[], gym.Env]
KINDS = (AtariTask, CartPoleTask, GymTask, retro.RetroTask, desktop.DesktopTask)
SavedTask = Annotated[
    AtariTask | CartPoleTask | GymTask | retro.RetroTask | desktop.DesktopTask,
    Field(discriminator="kind"),
]

_OWN = [
    GymTask(name="frozen-lake", env_id="FrozenLake-v1", options={"is_slippery": False}),
    GymTask(name="frozen-lake-slippery", env_id="FrozenLake-v1", options={"is_slippery": True}),
    CartPoleTask(name="cartpole-table"),
    CartPoleTask(name="cartpole"),
    CartPoleTask(name="cartpole-pixels", observe="screen"),
    AtariTask(name="space-invaders", rom="space_invaders"),
    AtariTask(name="space-invaders-ram", rom="space_invaders", observe="ram"),
]
NAMED: dict[str, Task] = {task.name: task for task in _OWN} | retro.NAMED | desktop.NAMED

ATARI_ID = re.compile(r"(?:ale/)?(\w+?)(-ram)?(?:noframeskip|deterministic)?(?:-v[045])?", re.I)


def find_task(task: TaskLike, **fields: Any) -> Task:
    """The task that a name, an id, a TOML file or a function stands for, with `fields` set."""
    if isinstance(task, Task):
        return with_fields(task, fields)
    if callable(task):
        name = getattr(task, "__name__", "<lambda>").replace("<lambda>", "custom")
        return with_fields(GymTask(name=name, factory=task), fields)
    if isinstance(task, gym.Env):
        raise RetroriseError(
            "Several games are played at once, so pass a function that makes the environment, "
            "such as lambda: gym.make(...), in place of the environment itself."
        )
    return with_fields(_by_name(str(task).strip(), fields), fields)


def task_fields(values: dict[str, Any]) -> dict[str, Any]:
    """Those of a user's named values that belong to some kind of task, not to the learner."""
    return {
        name: value for name, value in values.items() if any(name in k.model_fields for k in KINDS)
    }


def with_fields(task: Task, fields: dict[str, Any]) -> Task:
    if not fields:
        return task
    settable = [name for name in type(task).model_fields if name not in ("kind", "factory")]
    for name in fields.keys() - set(settable):
        raise unknown(f"setting for {task.name} called", name, settable)
    try:
        return type(task).model_validate(_given(task) | fields)
    except ValidationError as error:
        raise invalid(f"Bad setting for {task.name}", error) from None


def as_saved(task: Task, saved: Task) -> Task:
    """The task with the saved one's value for each field that nobody gave."""
    if type(task) is not type(saved):
        return task
    return task.model_copy(update=dict(saved) | _given(task))  # a copy keeps what no file holds


def saved_task(fields: object) -> Task:
    return TypeAdapter(SavedTask).validate_python(fields)


def _given(task: Task) -> dict[str, Any]:
    return {name: value for name, value in task if name in task.model_fields_set}


def _by_name(name: str, fields: dict[str, Any]) -> Task:
    if name.lower().endswith(".toml"):
        return desktop.from_file(user_path(name))
    if own := NAMED.get(re.sub("[_ ]", "-", name.lower())):
        return own
    if atari := _atari(name):
        return atari
    if env_id := {env_id.lower(): env_id for env_id in gym.registry}.get(name.lower()):
        return GymTask(name=env_id, env_id=env_id)
    if console_game := retro.find(name, **fields):
        return console_game
    raise unknown("task", name, [*NAMED, *gym.registry])


def _atari(name: str) -> AtariTask | None:
    """Every spelling of an Atari id gives the same game, under our one set of rules."""
    from ale_py import roms

    if not (parts := ATARI_ID.fullmatch(name) or ATARI_ID.fullmatch(name.replace("-", "_"))):
        return None
    by_letters = {rom.replace("_", ""): rom for rom in roms.get_all_rom_ids()}
    rom = by_letters.get(parts[1].lower().replace("_", ""))
    if rom is None or (name in gym.registry and "ale_py" not in str(gym.spec(name).entry_point)):
        return None  # Blackjack-v1 is not the Atari cartridge
    return AtariTask(name=name, rom=rom, observe="ram" if parts[2] else "screen")
