"""Training from start to finish: begin or resume a run, save as it goes, hand over the agent."""

import hashlib
import re
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

from retrorise.agents.agent import Agent
from retrorise.agents.archive import Archive
from retrorise.agents.file import from_archive, to_archive
from retrorise.errors import RetroriseError
from retrorise.learning.folder import RunFolder, agent_of
from retrorise.learning.interrupts import deferred_interrupts
from retrorise.learning.learner import Diverged
from retrorise.learning.log import EpisodeLog
from retrorise.learning.plan import Plan, Request
from retrorise.learning.run import Run, saved_counters, saved_plan
from retrorise.learning.selection import best_agent
from retrorise.paths import SHIPPED, models_root
from retrorise.tasks.fingerprint import fingerprint
from retrorise.tasks.gym import GymTask

SNAPSHOTS_PER_RUN = 8
SECONDS_PER_REPORT = 0.25


class Progress(NamedTuple):
    task: str
    spent: float  # the share of the budget
    steps: int
    seconds: float
    log: EpisodeLog


def train(request: Request, out: Path | None, report: Callable[[Progress], None]) -> Agent:
    fresh = None
    if out is None or not out.exists():
        fresh = Plan.new(request)  # so that a bad call is refused before it makes a folder
        out = out or _usual_folder(fresh, request)
    if out.resolve().is_relative_to(SHIPPED):
        raise RetroriseError(f"{out} is for the shipped agents. Choose another folder.")
    folder = RunFolder(out)
    with folder.locked():
        if (saved := folder.newest_save()) is None:
            plan = fresh or Plan.new(request)
            saved = _train(Run(plan), folder, report)
        else:
            plan, saved = _resume(saved, request, folder, report)
    agent = from_archive(saved)
    agent.task, agent.folder = plan.task, folder.path
    return agent


def _resume(
    saved: Archive, request: Request, folder: RunFolder, report: Callable[[Progress], None]
) -> tuple[Plan, Archive]:
    plan, counters = saved_plan(saved), saved_counters(saved)
    spent = (request.budget or plan.budget).spent(counters.steps, counters.seconds) >= 1
    plan = plan.resumed(request, folder.path, finished=spent)
    if spent and counters.finished:
        log = EpisodeLog(saved.arrays["episodes"])
        if not folder.shows(saved, log.csv()):
            folder.publish(saved, log.csv())
        report(Progress(plan.task.name, 1, counters.steps, counters.seconds, log))
        return plan, saved
    if counters.finished:
        folder.add_snapshot("before-extension", agent_of(saved))
    return plan, _train(Run(plan, saved), folder, report)


def _train(run: Run, folder: RunFolder, report: Callable[[Progress], None]) -> Archive:
    def save(agent: Agent) -> Archive:
        run.counters.saves += 1
        state = run.state(agent)
        folder.save(state, run.log.csv())
        return state

    def tell() -> None:
        counters = run.counters
        report(Progress(run.plan.task.name, run.spent, counters.steps, counters.seconds, run.log))

    tell()
    first_step = run.counters.steps
    saved_at = told_at = run.counters.seconds
    stage = int(run.spent * SNAPSHOTS_PER_RUN)
    with deferred_interrupts() as interrupts, closing(run.train()) as training:
        try:
            for _ in training:
                if interrupts:
                    break
                now, reached = run.counters.seconds, int(run.spent * SNAPSHOTS_PER_RUN)
                if snapshot_due := stage < reached < SNAPSHOTS_PER_RUN:
                    folder.add_snapshot(f"step-{run.counters.steps:09}", to_archive(run.agent()))
                if snapshot_due or now - saved_at >= run.settings.save_seconds:
                    save(run.agent())
                    saved_at, stage = now, reached
                if now - told_at >= SECONDS_PER_REPORT:
                    tell()
                    told_at = now
            save(run.agent())
        except Diverged as error:
            kept = f"The last good agent is in {folder.path}." if folder.has_agent() else ""
            raise Diverged(f"{error} Try a lower learning_rate. {kept}".strip()) from None
        except Exception:  # the game or the callback failed, and the learner is sound
            if run.counters.steps > first_step:
                save(run.agent())
            raise
    tell()
    agent = best_agent(run.agent(), folder.snapshots(), run.plan)
    run.counters.finished = True
    return save(agent)


def _usual_folder(plan: Plan, request: Request) -> Path:
    """The same call finds the same folder again, and a different one gets its own."""
    parts = [re.sub(r"[^\w.-]+", "-", plan.task.name).strip("-.").lower()]
    if plan.preset != "default":
        parts.append(plan.preset)
    if plan.seed:
        parts.append(f"seed{plan.seed}")
    details: list[Any] = sorted(request.values.items())
    if isinstance(plan.task, GymTask) and plan.task.factory:
        details.append(fingerprint(plan.task))
    if details:
        parts.append(hashlib.sha256(repr(details).encode()).hexdigest()[:6])
    return models_root() / "-".join(parts)
