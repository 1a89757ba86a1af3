"""What an agent sees and what it can do."""

from collections.abc import Iterable
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, PositiveInt, model_validator

Kind = Literal["screen", "ram", "state", "discrete"]


class Layout(BaseModel):
    """The form of a task's observations and actions. Saved with the agent.

    A game gives one frame a step: `(channels, H, W)` for a screen, `(features,)` for RAM or a
    state, and a bare number for a discrete observation. An observation is the last `stack` frames,
    oldest first, joined along their first axis.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", ser_json_inf_nan="strings")

    kind: Kind
    frame_shape: tuple[PositiveInt, ...]
    dtype: Literal["uint8", "float32", "int64"]
    stack: PositiveInt = 1
    action_names: tuple[str, ...] = Field(min_length=1)
    feature_names: tuple[str, ...] = ()
    low: tuple[float, ...] = ()  # the bounds of each state variable, or of a discrete observation
    high: tuple[float, ...] = ()
    channel_axis: Literal[0, -1] = 0  # some libraries take their screens as (H, W, channels)

    @model_validator(mode="after")
    def _stacks_along_an_axis(self) -> Self:
        if self.stack > 1 and (not self.frame_shape or self.channel_axis):
            raise ValueError("only vectors and channel-first screens can be stacked")
        return self

    @property
    def observation_shape(self) -> tuple[int, ...]:
        if self.stack == 1:
            return self.frame_shape
        return (self.stack * self.frame_shape[0], *self.frame_shape[1:])

    @property
    def actions(self) -> int:
        return len(self.action_names)

    @property
    def live_features(self) -> list[int]:
        """The variables of a vector that can change: all but those whose two bounds are equal."""
        features = range(self.frame_shape[0])
        return [at for at in features if not self.low or self.low[at] != self.high[at]]


def byte_names(addresses: Iterable[int], known: dict[int, str]) -> tuple[str, ...]:
    """A name for each byte of RAM: its address, and its meaning where that is known."""
    return tuple(f"{at}: {known[at]}" if at in known else f"byte {at}" for at in addresses)
