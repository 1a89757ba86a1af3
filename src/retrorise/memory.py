"""How much memory there is, inside a container too."""

from pathlib import Path

import psutil

from retrorise.errors import RetroriseError

CGROUP_LIMITS = [
    Path("/sys/fs/cgroup/memory.max"),
    Path("/sys/fs/cgroup/memory/memory.limit_in_bytes"),
]


def available_bytes() -> int:
    # psutil sees the whole machine. A container is killed at its own limit.
    limits = [path.read_text().strip() for path in CGROUP_LIMITS if path.exists()]
    used = psutil.Process().memory_info().rss
    room = [int(limit) - used for limit in limits if limit.isdigit()]
    return max(0, min([psutil.virtual_memory().available, *room]))


def require_memory(needed: int, what: str, advice: str, on_gpu: int | None = None) -> None:
    """`on_gpu` is the GPU's free memory, for something that will be kept there."""
    available, kind = (available_bytes(), "memory") if on_gpu is None else (on_gpu, "GPU memory")
    if needed > available:
        raise RetroriseError(
            f"{what} needs {needed / 1e9:,.2f} GB of {kind}, "
            f"and {available / 1e9:,.2f} GB is free. {advice}"
        )
