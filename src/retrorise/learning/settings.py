"""Everything about a learner that a user can set by name."""

from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from retrorise.agents.architecture import Architecture
from retrorise.agents.table import Grid
from retrorise.errors import invalid, unknown

Share = Annotated[float, Field(ge=0, le=1)]
Positive = Annotated[float, Field(gt=0)]
Count = Annotated[int, Field(ge=1)]

# A resumed run may change these. The others shape what it has already learned or stored.
CHANGEABLE = {
    "batch_size",
    "cuda_graphs",
    "device",
    "epsilon_end",
    "final_rate_share",
    "learning_rate",
    "loss",
    "n_step",
    "precision",
    "samples_per_step",
    "save_seconds",
    "target_interval",
    "validation_games",
    "validation_rivals",
    "workers",
}


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    envs: int = Field(32, ge=1, le=4096)
    workers: int | None = Field(None, ge=0, le=256)  # processes for emulators; None suits the cores
    discount: Share = 0.99
    learning_rate: Positive = 1e-3
    final_rate_share: Share = 0.02  # the rate falls to this share over the budget's second half
    epsilon_start: Share = 1.0
    epsilon_end: Share = 0.01
    exploration_share: Share = 0.08  # of the budget, over which ε falls
    epsilon_decay: Share | None = None  # if set, ε is multiplied by this each episode instead
    validation_games: int = Field(20, ge=0, le=10_000)
    validation_rivals: int = Field(7, ge=0)  # snapshots that the last agent must not clearly trail
    save_seconds: float = Field(60, ge=0)


class TableSettings(Grid, Settings):
    learner: Literal["table"] = "table"
    initial_values: tuple[float, float] = (0, 0)  # drawn uniformly from this range

    @model_validator(mode="after")
    def _rate_is_a_share(self) -> Self:
        if self.learning_rate > 1:
            raise ValueError("a table's learning_rate is at most 1")
        return self


class DQNSettings(Architecture, Settings):
    """Saved runs lack the fields that came after them, so a default must never change."""

    learner: Literal["dqn"] = "dqn"
    batch_size: int = Field(128, ge=1, le=65_536)
    samples_per_step: Positive = 4  # replayed for each step played
    n_step: int = Field(5, ge=1, le=100)
    target_interval: Count = 50  # updates between copies to the target network
    replay_size: Count = 100_000
    warmup_steps: Count = 1_000
    optimiser: Literal["adam", "soap"] = "adam"
    loss: Literal["huber", "squared"] = "huber"
    reward_scale: Positive = 0.1
    reward_root: bool = False  # take the square root after scaling, which evens out large prizes
    life_is_terminal: bool = False
    device: Literal["auto", "cpu", "cuda"] = "auto"
    precision: Literal["auto", "float32", "bfloat16"] = "auto"
    cuda_graphs: bool = False  # on a GPU, compile the loss and replay it as a graph

    @model_validator(mode="after")
    def _replay_holds_every_game(self) -> Self:
        if self.replay_size < self.envs:
            raise ValueError(f"replay_size must be at least envs, which is {self.envs}")
        return self


def checked_settings(values: dict[str, Any], also_known: list[str]) -> TableSettings | DQNSettings:
    """`also_known` holds names that are set elsewhere, to suggest for a misspelt one."""
    kind = TableSettings if values.get("learner") == "table" else DQNSettings
    for name in sorted(values.keys() - kind.model_fields.keys()):
        what = "setting for a table called" if kind is TableSettings else "setting"
        raise unknown(what, name, [*kind.model_fields, *also_known])
    try:
        return kind.model_validate(values)
    except ValidationError as error:
        raise invalid("Bad setting", error) from None
