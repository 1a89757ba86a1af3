"""The verbs that users call. Each checks its arguments, joins the layers, and adds nothing else."""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike
from torch import nn

from retrorise.agents.agent import Agent
from retrorise.audit.auditor import audit
from retrorise.audit.findings import Audit, Growth
from retrorise.audit.snapshots import audit_growth
from retrorise.explanation import game as whole_game
from retrorise.explanation.explainer import Explainer, explain_table
from retrorise.explanation.results import ExplainedGame, Policy, Saliency
from retrorise.learning import training
from retrorise.learning.folder import RunFolder
from retrorise.learning.plan import Budget, Request
from retrorise.loading import AgentLike, load
from retrorise.paths import PathLike, user_path
from retrorise.rollout import episode, evaluation
from retrorise.tasks.catalogue import TaskLike
from retrorise.views.progress import showing_progress, work_bar

if TYPE_CHECKING:
    from retrorise.sweeps.results import Sweep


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


def sweep(
    file: PathLike | Mapping[str, Any],
    out: PathLike | None = None,
    *,
    ray: str | None = None,
    jobs: int | None = None,
    progress: bool = True,
) -> "Sweep":
    """Train and evaluate tasks × variants × seeds, from a TOML file or a dict of its contents.

    The runs, results.csv and results.png go in the folder `out` (under models/sweeps/ by default),
    and the same call does only what is not yet done there. `ray` is a Ray cluster's address, and
    `jobs` the most runs at once. A run that fails raises nothing: see the result's `failures`.
    """
    from retrorise.sweeps import sheets, sweeping
    from retrorise.views.sweep import showing_share

    source = file if isinstance(file, Mapping) else user_path(file)
    folder = None if out is None else user_path(out)
    with showing_share(progress) as report:
        result = sweeping.sweep(source, folder, ray, jobs, report)
    sheets.write_sheets(result)
    result.save(result.folder / "results.png")
    return result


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


def explain(
    agent: AgentLike,
    observation: ArrayLike,
    *,
    action: int | str | None = None,
    rather_than: int | str | None = None,
    frame: np.ndarray | None = None,
    **options: Any,
) -> Saliency | Policy:
    """Which parts of this observation speak for and against each action.

    `agent` may be a plain function from a float32 NumPy batch to Q-values. `action` is the one to
    draw, the agent's choice by default, and `rather_than` compares every action with that one.
    `frame` is the picture to draw on; an observation from `play` brings its own.

    Options: `method` ("rise", "published-rise", "occlusion", "sarfa", "greydanus" or
    "integrated-gradients"), `quantity` ("softmax", "advantage" or "q"), `fill` (a number, an array,
    "background" or "blur"), `over="frames"`, `channel_axis`, `seed`, `batch_size`, and the method's
    own, which for RISE are `masks`, `grid` and `keep`.
    """
    plain_function = callable(agent) and not isinstance(agent, nn.Module)
    explained: Any = agent if plain_function else load(agent).seeing(np.shape(observation))
    if isinstance(explained, Agent) and explained.layout.kind == "discrete":
        return explain_table(explained, observation)
    return Explainer(explained, **options)(observation, action, rather_than, frame)


def explain_game(
    agent: AgentLike, game: episode.Episode | None = None, *, progress: bool = True, **options: Any
) -> ExplainedGame:
    """Explain every step of a game from `play`, or of a new one. It takes `explain`'s options."""
    agent = load(agent)
    game = episode.play(agent) if game is None else game
    with work_bar(progress, desc="explaining", total=len(game), unit="step") as bar:
        return whole_game.explain_game(agent, game, bar.update, **options)


def audit_maps(
    agent: AgentLike,
    methods: Sequence[str] | None = None,
    *,
    states: int = 16,
    games: int = 5,
    max_steps: int = 300,
    seed: int = 0,
    progress: bool = True,
) -> Audit:
    """Test saliency methods on this agent, beside a random map and plain brightness.

    `states` are explained and tested. `games` of `max_steps` are played with the most salient part
    hidden, which takes longest; 0 skips that.
    """
    with work_bar(progress, bar_format="auditing: {desc} [{elapsed}]") as bar:
        return audit(load(agent), methods, states, games, max_steps, seed, bar.set_description_str)


def audit_snapshots(
    run: AgentLike, *, states: int = 16, games: int = 10, seed: int = 0, progress: bool = True
) -> Growth:
    """Explain the same states with a run's snapshots, and measure each stage's maps."""
    last = load(run)
    snapshots = RunFolder(last.folder).snapshots() if last.folder else []
    with work_bar(progress, bar_format="explaining: {desc} [{elapsed}]") as bar:
        return audit_growth(last, snapshots, states, games, seed, bar.set_description_str)
