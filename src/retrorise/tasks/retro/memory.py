"""Which bytes of a console's memory an agent watches, and what is known about them."""

import re
from collections.abc import Sequence

import numpy as np

from retrorise.errors import RetroriseError
from retrorise.tasks.retro.console import Console
from retrorise.tasks.retro.integration import Integration, stable_retro

MOST_BYTES = 2048  # all of the NES's own RAM
TRIAL_STEPS = 500
FRAMES_PER_TRIAL_STEP = 8


def all_addresses(console: Console) -> np.ndarray:
    """The address of each byte of `console.ram()`."""
    blocks = console.memory().items()
    addresses = np.concatenate([np.arange(first, first + len(block)) for first, block in blocks])
    if "overlay" in stable_retro().get_system_info(console.system):
        return addresses ^ 1  # the emulator keeps each pair of bytes swapped
    return addresses


def places_in_ram(console: Console, addresses: Sequence[int]) -> np.ndarray:
    """Where each address is in `console.ram()`."""
    existing = all_addresses(console)
    if len(absent := np.setdiff1d(addresses, existing)):
        raise RetroriseError(
            f"This console has no RAM at address {absent[0]}: "
            f"its addresses lie between {existing.min()} and {existing.max()}."
        )
    order = existing.argsort()
    return order[np.searchsorted(existing, addresses, sorter=order)]


def busiest_addresses(
    console: Console, masks: Sequence[np.ndarray], wanted: Sequence[int]
) -> tuple[int, ...]:
    """The `wanted` bytes, and those that change most often in a short spell of random play."""
    addresses, before = all_addresses(console), console.ram()
    changes = np.isin(addresses, wanted) * (TRIAL_STEPS + 1)
    for action in np.random.default_rng(0).integers(len(masks), size=TRIAL_STEPS):
        if any(console.press(masks[action])[1] for _ in range(FRAMES_PER_TRIAL_STEP)):
            console.reset()
        now = console.ram()
        changes += now != before
        before = now
    return tuple(sorted(addresses[np.argsort(-changes, kind="stable")[:MOST_BYTES]].tolist()))


def known_bytes(integration: Integration) -> dict[int, str]:
    """Meanings by address: data.json's variables, and metadata.json's `ram_names`."""
    try:
        spans = [
            (variable["address"], int(re.sub(r"\D", "", variable["type"]) or 1), name, ", byte")
            for name, variable in integration.read_json("data.json")["info"].items()
        ]
        for span, name in integration.metadata.get("ram_names", {}).items():
            first, _, last = span.partition("-")
            spans.append((int(first), int(last or first) - int(first) + 1, name, ""))
        return {
            first + part: f"{name}{joint} {part + 1}" if size > 1 else name
            for first, size, name, joint in spans
            for part in range(min(size, MOST_BYTES))
        }
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise RetroriseError(
            f"In {integration.folders[0]}, each variable of data.json needs an address and a "
            'type, and each key of ram_names in metadata.json must be like "12" or "12-15".'
        ) from error
