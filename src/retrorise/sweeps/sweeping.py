"""A sweep from start to finish: check it all, do what is not yet done, gather the results."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from retrorise import hardware
from retrorise.errors import RetroriseError
from retrorise.learning.folder import RunFolder
from retrorise.paths import models_root
from retrorise.rollout.seeds import whole_number
from retrorise.sweeps import cluster
from retrorise.sweeps.child import Child, Outcome
from retrorise.sweeps.description import read_description
from retrorise.sweeps.records import refuse_overtrained, stored_outcome
from retrorise.sweeps.results import Row, Sweep
from retrorise.sweeps.scheduling import Report, Scheduler
from retrorise.sweeps.trials import Trial, plan_trials, slug


def sweep(
    source: Path | Mapping[str, Any],
    out: Path | None,
    address: str | None,
    jobs: int | None,
    report: Report,
) -> Sweep:
    jobs = None if jobs is None else whole_number("jobs", jobs, 1)
    description = read_description(source)
    trials = plan_trials(description, source.parent if isinstance(source, Path) else Path())
    name = source.stem if isinstance(source, Path) else slug(" ".join(description.tasks))
    out = out or models_root() / "sweeps" / name
    with RunFolder(out).locked():
        outcomes = {
            trial.folder_name: outcome
            for trial in trials
            if (outcome := stored_outcome(trial, out / trial.folder_name))
        }
        # Seed by seed, so that every variant meets the machine's busy and quiet hours alike.
        waiting = [trial for trial in trials if trial.folder_name not in outcomes]
        waiting.sort(key=lambda trial: trial.seed)
        for trial in waiting:
            refuse_overtrained(trial, out / trial.folder_name)
        if waiting:
            outcomes |= _carry_out(waiting, out, address, jobs, report)
    return Sweep(out, [_row(trial, out, outcomes[trial.folder_name]) for trial in trials])


def _carry_out(
    trials: list[Trial], out: Path, address: str | None, jobs: int | None, report: Report
) -> dict[str, Outcome]:
    cores = trials[0].cores
    if address is not None:
        with cluster.connected(address) as ray:
            scheduler = Scheduler(partial(cluster.RemoteChild, ray), out)
            return scheduler.run(trials, jobs or cluster.room(ray, cores), report)
    if not (room := hardware.cores() // cores):
        raise RetroriseError(f"Each run wants {cores} cores, and there are {hardware.cores()}.")
    if any(trial.task.most_games == 1 for trial in trials):  # desktop games share a keyboard
        room = 1
    return Scheduler(Child, out).run(trials, min(jobs or room, room), report)


def _row(trial: Trial, out: Path, outcome: Outcome) -> Row:
    return Row(trial.task.name, trial.variant, trial.seed, out / trial.folder_name, **vars(outcome))
