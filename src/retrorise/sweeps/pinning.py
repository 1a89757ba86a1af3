"""A run's own share of the cores."""

import contextlib
import itertools
import os
import platform
from collections.abc import Iterator

import filelock
import platformdirs


@contextlib.contextmanager
def pinned(count: int) -> Iterator[None]:
    """Keep this process and its children to `count` cores: those that the fewest runs hold.

    The claims are locks, so they end with their process, and separate sweeps and Ray's workers
    need nobody to deal the cores out.
    """
    if not hasattr(os, "sched_setaffinity"):
        yield
        return
    allowed, mine = sorted(os.sched_getaffinity(0)), set[int]()
    claims = platformdirs.user_state_path("retrorise") / "cores" / platform.node()
    claims.mkdir(parents=True, exist_ok=True)
    seats = ((core, sharers) for sharers in itertools.count() for core in allowed)
    with contextlib.ExitStack() as held:
        while len(mine) < min(count, len(allowed)):
            core, sharers = next(seats)
            if core not in mine:
                with contextlib.suppress(filelock.Timeout):
                    held.enter_context(filelock.FileLock(claims / f"{core}-{sharers}", timeout=0))
                    mine.add(core)
        os.sched_setaffinity(0, mine)
        yield
