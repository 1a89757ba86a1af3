"""Which bytes of a console's memory an agent watches, and what is known about them."""

import numpy as np

from retrorise.tasks.retro.console import Console

MOST_BYTES = 2048  # all of the NES's own RAM
TRIAL_STEPS = 600
FRAMES_PER_TRIAL_STEP = 8


def addresses(console: Console) -> np.ndarray:
    """The address of each byte of `console.ram()`."""
    blocks = console.memory().items()
    return np.concatenate([np.arange(first, first + len(block)) for first, block in blocks])


def busiest_bytes(console: Console, masks: list[np.ndarray]) -> tuple[int, ...]:
    """The places in `console.ram()` that change most often in a short spell of random play."""
    before = console.ram()
    changes = np.zeros(len(before), int)
    for action in np.random.default_rng(0).integers(len(masks), size=TRIAL_STEPS):
        if any(console.press(masks[action])[1] for _ in range(FRAMES_PER_TRIAL_STEP)):
            console.reset()
        now = console.ram()
        changes += now != before
        before = now
    return tuple(sorted(np.argsort(-changes, kind="stable")[:MOST_BYTES].tolist()))
