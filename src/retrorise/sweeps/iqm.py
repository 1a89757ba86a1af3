"""The interquartile mean over seeds, and how uncertain it is."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

RESAMPLES = 5_000
FEW_SEEDS = 10  # with fewer, the bootstrap's interval is clearly too narrow


def iqm(values: ArrayLike, axis: int = -1) -> np.ndarray:
    """The mean without the lowest and the highest quarter, each rounded down to whole values."""
    return stats.trim_mean(values, 0.25, axis=axis)


def iqm_interval(values: Sequence[float]) -> tuple[float, float] | None:
    """The 95% percentile bootstrap interval, the same on every call. One value gives none."""
    if len(values) < 2:
        return None
    low, high = stats.bootstrap(
        [np.sort(values)], iqm, n_resamples=RESAMPLES, method="percentile", rng=0
    ).confidence_interval
    return float(low), float(high)
