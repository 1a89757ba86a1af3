"""Giving another library's agent its game."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import gymnasium as gym
import numpy as np
from numpy.typing import ArrayLike

from retrorise.agents.agent import Agent, NetworkAgent
from retrorise.agents.foreign import live
from retrorise.agents.foreign.files import read_saved
from retrorise.agents.foreign.saved import Saved
from retrorise.errors import RetroriseError, unknown
from retrorise.tasks.atari import AtariTask
from retrorise.tasks.catalogue import find_task
from retrorise.tasks.conventions import LIBRARIES, ForeignTask, Library, played_like
from retrorise.tasks.gym import GymTask
from retrorise.tasks.layout import Layout
from retrorise.tasks.task import Task

LIBRARY_NAMES: dict[str, Library] = {name.lower(): name for name in LIBRARIES}
LIBRARY_NAMES["sb3"] = "Stable-Baselines3"
FRAMES_IN_A_GAME = 108_000  # the user's own environment may skip none


@dataclass(kw_only=True, repr=False, eq=False)
class StableBaselinesAgent(NetworkAgent):
    """Like that library's `predict`, it takes pictures with their channels first or last."""

    def q_values(self, observations: ArrayLike) -> np.ndarray:
        batch, shape = np.asarray(observations), self.layout.observation_shape
        if len(shape) == 3 and shape != batch.shape[1:] == (*shape[1:], shape[0]):
            batch = batch.transpose(0, 3, 1, 2)
        return super().q_values(batch)


def load_foreign(
    source: Path | Callable[..., Any], task: Task | Callable[[], gym.Env] | None, **play: Any
) -> Agent:
    """Open a file, a folder, a module or a function. `play` overrides the assumed conventions."""
    game = None if task is None else find_task(task)
    if isinstance(game, GymTask) and game.factory:
        play = {"step_cap": FRAMES_IN_A_GAME, **play}
    if isinstance(source, Path):
        return _from_files(read_saved(source), game, play)
    if not callable(source):
        raise RetroriseError(
            f"A {type(source).__name__} is not a path, a PyTorch module or a function. Pass the "
            "part of it that turns observations into Q-values, such as model.q_net."
        )
    return _from_code(source, game, play)


def _from_files(saved: Saved, game: Task | None, play: dict[str, Any]) -> Agent:
    if saved.own_wrappers and game and not _is_users_own(game):
        raise RetroriseError(
            f"This agent was trained with {', '.join(saved.own_wrappers)}, which {game.name} "
            "lacks. Pass a function that makes that environment: rr.load(path, task=make_env)."
        )
    if game is None and saved.game and not saved.own_wrappers:
        with suppress(RetroriseError):  # its Q-values need no game, so an unknown one can wait
            game = find_task(saved.game)

    layout, task = saved.layout, None
    if game is None:
        _require_no_settings(play)
    else:
        same_kind = isinstance(game, AtariTask) == ("NoFrameskip" in (saved.game or ""))
        recorded = saved.conventions if same_kind and not _is_users_own(game) else {}
        task = played_like(saved.library, game, saved.layout, recorded | play)
        layout = task.layout()
        _require_fit(saved.layout, layout, task)
    assumed = f"{_assumptions(saved.library, task)} {saved.caveat}".strip()
    kind = StableBaselinesAgent if saved.library == "Stable-Baselines3" else NetworkAgent
    about = {"library": saved.library, "assumed": assumed}
    return kind(layout=layout, task=task, about=about, network=saved.network)


def _from_code(source: Callable[..., Any], game: Task | None, play: dict[str, Any]) -> Agent:
    taken = "It gets batches of unscaled observations, and its largest output is its action."
    if game is None:
        shape = play.pop("shape", None)
        _require_no_settings(play)
        if shape is None:
            return live.Unshaped(source, {"assumed": taken})
        return live.shaped(source, tuple(np.ravel(shape).tolist()), {"assumed": taken})

    library = _library_called(play.pop("like")) if "like" in play else None
    task = played_like(library, game, None, play)
    layout = task.layout()
    shape = layout.observation_shape
    actions = live.count_actions(source, shape, f"{task.name}'s observations, of shape {shape}")
    if actions != layout.actions:
        raise RetroriseError(
            f"This agent gives {actions} values for an observation of shape {shape}, but "
            f"{task.name} has {layout.actions} actions: {', '.join(layout.action_names)}."
        )
    about = {"assumed": f"{_assumptions(library, task)} {taken}"}
    return live.live_agent(source, layout, task, about)


def _assumptions(library: Library | None, task: Task | None) -> str:
    if task is None:
        return ""
    if not isinstance(task, ForeignTask):
        shape = task.layout().observation_shape
        return f"It plays {task.name} as our own agents do, with observations of shape {shape}."
    rules = ", ".join(task.rules())
    if _is_users_own(task.game):
        return f"It plays your own environment, with {rules}."
    usual = f"as is usual for {library}, " if library else ""
    return f"It is assumed to play {task.name} {usual}with {rules}."


def _require_fit(agent: Layout, game: Layout, task: Task) -> None:
    if _signature(agent) == _signature(game):
        return
    if agent.observation_shape == game.observation_shape:
        advice = "Check the task, or set its actions with all_actions= or buttons=."
    elif {agent.kind, game.kind} == {"screen", "ram"}:
        advice = f"Try its other form, with observe={agent.kind}."
    else:
        advice = "Check the task, change size=, grey= or stack=, or pass your own environment."
    raise RetroriseError(
        f"This agent takes {_signature(agent)}, but {task.name} has {_signature(game)}. {advice}"
    )


def _signature(layout: Layout) -> str:
    seen = f"observations of shape {layout.observation_shape}"
    if layout.kind == "discrete":
        seen += f" (one of {layout.high[0] + 1:.0f} states)"
    return f"{seen} and {layout.actions} actions"


def _library_called(name: object) -> Library:
    if library := LIBRARY_NAMES.get(str(name).lower().replace("_", "-")):
        return library
    raise unknown("library", str(name), LIBRARY_NAMES)


def _is_users_own(game: Task) -> bool:
    return isinstance(game, GymTask) and game.factory is not None


def _require_no_settings(play: dict[str, Any]) -> None:
    if play:
        raise RetroriseError(f"To set {', '.join(play)}, also name the game with task= or --task.")
