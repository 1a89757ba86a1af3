"""What a run's folder says of a trial: its stored result, and how far it has trained."""

import contextlib
from pathlib import Path

from pydantic import BaseModel, ValidationError

from retrorise.agents.archive import DamagedFile, unpack
from retrorise.errors import RetroriseError
from retrorise.learning.folder import SLOTS
from retrorise.learning.plan import Budget
from retrorise.learning.run import saved_counters, saved_plan
from retrorise.paths import replacing
from retrorise.sweeps.child import Outcome
from retrorise.sweeps.trials import Trial

RECORD = "result.json"


class Record(BaseModel):
    """An outcome, with those of its terms that the folder's name does not fix."""

    budget: Budget
    episodes: int
    max_steps: int | None
    outcome: Outcome


def store(trial: Trial, folder: Path, outcome: Outcome) -> None:
    with replacing(folder / RECORD) as draft:
        draft.write_text(_record(trial, outcome).model_dump_json(indent=2), "utf-8")


def stored_outcome(trial: Trial, folder: Path) -> Outcome | None:
    try:
        record = Record.model_validate_json((folder / RECORD).read_bytes())
    except (OSError, ValidationError):  # evaluating again is all that it costs
        return None
    return record.outcome if record == _record(trial, record.outcome) else None


def refuse_overtrained(trial: Trial, folder: Path) -> None:
    """`train` would hand over such an agent as it is, and it would pass for a shorter run's."""
    for slot in SLOTS:
        with contextlib.suppress(DamagedFile):
            save = unpack(folder / slot, header_only=True)
            counters, before = saved_counters(save), saved_plan(save).budget
            lowered = before.spent(trial.budget.steps or 0, 60 * (trial.budget.minutes or 0)) < 1
            if lowered and trial.budget.spent(counters.steps, counters.seconds) >= 1:
                raise RetroriseError(
                    f"{trial.name} has already trained past this budget, in {folder}. "
                    "Raise the budget again, or give the sweep another folder."
                )


def _record(trial: Trial, outcome: Outcome) -> Record:
    return Record(
        budget=trial.budget, episodes=trial.episodes, max_steps=trial.max_steps, outcome=outcome
    )
