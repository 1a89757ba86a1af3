"""From a user's arguments to a subject: the observation's axes, the fill and the quantity."""

from collections.abc import Callable

import cv2
import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor

from retrorise.errors import RetroriseError, unknown
from retrorise.saliency.subject import QFunction, Subject

Fill = str | ArrayLike
BLUR = 3.0  # σ in pixels, as in Greydanus et al. (2018)

QUANTITIES: dict[str, Callable[[Tensor], Tensor]] = {
    "softmax": lambda q: q.softmax(-1),
    "advantage": lambda q: q - q.mean(-1, keepdim=True),
    "q": lambda q: q,
}


def prepare(
    function: QFunction,
    observation: ArrayLike,
    *,
    channel_axis: int = 0,
    fill: Fill | None = None,
    quantity: str = "softmax",
    rival: int | None = None,
    batch_size: int | None = None,
) -> Subject:
    """With a `rival`, each action's score is its lead over that action."""
    given = _numbers("The observation", observation)
    if not 1 <= given.ndim <= 3 or given.size == 0:
        raise RetroriseError(
            "An observation is (features,), (H, W) or (frames, H, W), without a batch axis, "
            f"but this one is {given.shape}."
        )
    if channel_axis not in range(-3, 3):
        raise RetroriseError(f"channel_axis must be 0, 1, 2 or -1, not {channel_axis!r}.")
    if quantity not in QUANTITIES:
        raise unknown("quantity", quantity, QUANTITIES)

    def held(array: np.ndarray) -> np.ndarray:
        if given.ndim == 3:
            return np.moveaxis(array, channel_axis, 2)
        return array[..., None] if given.ndim == 2 else array

    def as_given(batch: Tensor) -> Tensor:
        if given.ndim == 3:
            return batch.movedim(3, 1 + channel_axis % 3)
        return batch[..., 0] if given.ndim == 2 else batch

    def score(q_values: Tensor) -> Tensor:
        scores = QUANTITIES[quantity](q_values)
        return scores if rival is None else scores - scores[..., rival, None]

    if fill is None:
        fill = 0 if given.ndim == 1 else "background"
    if isinstance(fill, str):
        fills = named_fill(fill, held(given))[None]
    else:
        fills = np.stack([held(one) for one in _array_fills(fill, given.shape)])
    observed, filled = (
        torch.from_numpy(np.array(array, np.float32, order="C")).to(function.device)
        for array in (held(given), fills)
    )
    return Subject(function, observed, filled, as_given, score, batch_size)


def named_fill(name: str, screen: np.ndarray) -> np.ndarray:
    """What a hidden pixel of an `(H, W, channels)` screen becomes."""
    if name not in ("background", "blur"):
        raise unknown("fill", name, ("background", "blur"))
    if screen.ndim == 1:
        raise RetroriseError(f"fill={name!r} is for screens. Give a number, or real states.")
    if name == "blur":
        return cv2.GaussianBlur(np.ascontiguousarray(screen), (0, 0), BLUR).reshape(screen.shape)
    commonest = []
    for channel in np.moveaxis(screen, 2, 0):
        values, counts = np.unique(channel, return_counts=True)
        # Where no value repeats there is no commonest, and the smallest would be an odd choice.
        commonest.append(values[counts.argmax()] if counts.max() > 1 else np.median(values))
    return np.broadcast_to(commonest, screen.shape)


def _array_fills(fill: ArrayLike, shape: tuple[int, ...]) -> np.ndarray:
    values = _numbers("fill", fill)
    if len(shape) == 1 and values.shape[1:] == shape and len(values):
        return values
    try:
        return np.broadcast_to(values, shape)[None]
    except ValueError:
        raise RetroriseError(
            f"fill has shape {values.shape}, which does not fit an observation of shape {shape}."
        ) from None


def _numbers(what: str, values: ArrayLike) -> np.ndarray:
    try:
        array = np.asarray(values, np.float32)
    except (TypeError, ValueError):
        raise RetroriseError(f"{what} must be an array of numbers.") from None
    if not np.isfinite(array).all():
        raise RetroriseError(f"{what} holds NaN or infinity.")
    return array
