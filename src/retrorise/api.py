"""The verbs that users call. Each checks its arguments, joins the layers, and adds nothing else."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from retrorise.agents.agent import Agent
from retrorise.learning import training
from retrorise.learning.plan import Budget, Request
from retrorise.loading import AgentLike, load, saved_agents
from retrorise.paths import PathLike, user_path
from retrorise.rollout import episode, evaluation
from retrorise.tasks.catalogue import TaskLike
from retrorise.views.progress import showing_progress

if TYPE_CHECKING:
    from matplotlib.figure import Figure

__all__ = ["evaluate", "load", "play", "plot", "saved_agents", "train"]


def train(
    task: TaskLike,
    out: PathLike | None = None,
    *,
    steps: int | None = None,
    minutes: float | None = None,
    seed: int | None = None,
    preset: str | None = None,
    progress: bool | Callable[[training.Progress], None] = True,
    **settings: Any,
) -> Agent:
    """Train an agent, save it in the folder `out` (under models/ by default), and return it.

    `task` is one of `retrorise tasks`, a Gymnasium, ALE or stable-retro id, a desktop game's TOML
    file, or a function that makes a Gymnasium environment. The budget, `steps` or `minutes`, is the
    run's total: the same call resumes a run that stopped, and a larger budget extends it. Any
    setting of the learner or the task can be given by name.
    """
    request = Request(task, Budget.given(steps, minutes), seed, preset, settings)
    with showing_progress(progress) as report:
        return training.train(request, None if out is None else user_path(out), report)


def evaluate(
    agent: AgentLike,
    episodes: int = 30,
    seed: int = 0,
    *,
    max_steps: int | None = None,
    epsilon: float = 0.0,
) -> evaluation.Evaluation:
    """Score the agent on fresh games. `epsilon=1` scores random play under the same rules."""
    return evaluation.evaluate(load(agent), episodes, seed, max_steps=max_steps, epsilon=epsilon)


def play(agent: AgentLike, seed: int = 0, max_steps: int | None = None) -> episode.Episode:
    """Record one game: the first that `evaluate` plays with this seed."""
    return episode.play(load(agent), seed, max_steps)


def plot(
    *runs: Any, against: str = "steps", window: int | None = None, out: PathLike | None = None
) -> "Figure":
    """Each game's score, length and duration, `against` "steps", "episodes" or "time".

    A run is its folder, its agent, a shipped agent's name, an episodes.csv, a Stable-Baselines3
    monitor.csv, or a text file with a reward on each line. `window` is the games in each average.
    """
    from retrorise.learning.curves import read_curves
    from retrorise.views.curves import draw_curves
    from retrorise.views.figure import checked_picture_path, save_figure

    path = None if out is None else checked_picture_path(out)
    figure = draw_curves(read_curves(runs), against, window)
    if path is not None:
        save_figure(figure, path)
    return figure
