"""Finding and opening agents: runs, agent files, shipped agents and other libraries' files."""

import dataclasses
import logging
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from retrorise.agents.agent import Agent
from retrorise.agents.archive import DamagedFile, refuse_lfs_pointer
from retrorise.agents.file import read_agent
from retrorise.errors import RetroriseError, unknown
from retrorise.learning.folder import AGENT, RunFolder, is_run
from retrorise.paths import SHIPPED, PathLike, models_root, shipped_runs, user_path
from retrorise.tasks.catalogue import TaskLike, find_task, task_fields, with_fields
from retrorise.tasks.task import Task

AgentLike = Agent | PathLike | Callable[..., Any]

logger = logging.getLogger("retrorise")


def load(source: AgentLike, task: TaskLike | None = None, **play: Any) -> Agent:
    """Open a run's folder, an agent file, a shipped agent, or another library's agent.

    `task` names the game for an agent whose file cannot: another library's, or one that learned
    your own environment. `play` changes how the game is played, such as `sticky=0`.
    """
    if isinstance(source, Agent):
        return source if task is None and not play else _playing(source, task, play)
    if not isinstance(source, str | os.PathLike):
        return _foreign(source, task, play)
    path = _locate(source)
    if is_run(path) or (path.name == AGENT and is_run(path.parent)):
        folder = RunFolder(path if path.is_dir() else path.parent)
        agent = folder.agent()
        agent.folder = folder.path
    elif path.suffix.lower() == ".safetensors" or _is_archive(path):
        agent = read_agent(path)
    else:
        return _foreign(path, task, play)
    return _playing(agent, task, play)


def saved_agents(root: PathLike | None = None) -> list[str]:
    """What `load` can open under `root` (models/ by default), newest first, then shipped names."""
    from retrorise.agents.foreign import looks_foreign

    def search(folder: Path) -> list[Path]:
        found = []
        for path in folder.glob("[!.]*"):
            if path.resolve() == SHIPPED:
                continue
            if is_run(path) or path.suffix == ".safetensors" or looks_foreign(path):
                found.append(path)
            elif path.is_dir() and not path.is_symlink():
                found += search(path)
        return found

    paths = search(models_root() if root is None else user_path(root))
    newest_first = sorted(paths, key=lambda path: -path.stat().st_mtime)
    return [*map(str, newest_first), *(shipped_runs() if root is None else ())]


def _locate(source: PathLike) -> Path:
    path = user_path(source)
    if path.exists() or (path.name == AGENT and is_run(path.parent)):
        return path
    if shipped := shipped_runs().get(str(source).lower()):
        return shipped
    neighbours = [str(neighbour) for neighbour in path.parent.glob("[!.]*")]
    raise unknown("saved agent", str(source), [*shipped_runs(), *neighbours])


def _is_archive(path: Path) -> bool:
    """A safetensors file starts with its header's length, then JSON, whatever its name."""
    if not path.is_file():
        return False
    try:
        refuse_lfs_pointer(path)
        with path.open("rb") as file:
            return file.read(10)[5:] == b'\0\0\0{"'
    except OSError as error:
        raise DamagedFile(f"Cannot read {path}: {error.strerror}.") from error


def _playing(agent: Agent, task: TaskLike | None, play: dict[str, Any]) -> Agent:
    """The agent on the task that the user names, provided that it fits."""
    if task is None and not play:
        return agent
    game = agent.playable_task()
    if task is not None and task != game.name:
        game = find_task(task, **task_fields(play))
    game = with_fields(game, play)
    mine, its = agent.layout, game.layout()
    if (mine.observation_shape, mine.actions) != (its.observation_shape, its.actions):
        raise RetroriseError(
            f"The agent takes {mine.observation_shape} and has {mine.actions} actions, but "
            f"{game.name} gives {its.observation_shape} and has {its.actions}."
        )
    return dataclasses.replace(agent, task=game, layout=its)


def _foreign(source: Any, task: TaskLike | None, play: dict[str, Any]) -> Agent:
    from retrorise.agents.foreign import load_foreign

    game = task if task is None or callable(task) or isinstance(task, Task) else find_task(task)
    agent = load_foreign(source, game, **play)
    if assumed := agent.about.get("assumed"):
        logger.warning("%s", assumed)
    return agent
