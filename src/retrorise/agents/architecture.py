"""A network's shape, as data."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

Width = Annotated[int, Field(ge=1, le=4096)]
Span = Annotated[int, Field(ge=1, le=16)]


class Architecture(BaseModel):
    """Saved agents lack the fields that came after them, so a default must never change."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    network: Literal["dense", "conv", "mobilenet", "auto"] = "dense"
    convolutions: tuple[tuple[Width, Span, Span], ...] = Field((), max_length=32)
    residual_blocks: int = Field(0, ge=0, le=8)  # after each convolution, which is then pooled
    lanes: int = Field(0, ge=0, le=4096)  # channels that read whole columns and rows of a screen
    hidden: tuple[Width, ...] = Field((256, 256), max_length=32)
    differences: bool = False  # for dark shapes on white: read what changed between frames
    motion: bool = False  # the same for bright shapes on black
    offsets: bool = False  # for RAM: also read each byte's distance from the one that is steered
