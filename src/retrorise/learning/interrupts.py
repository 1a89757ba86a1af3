"""Putting off Ctrl-C and SIGTERM until the run has saved."""

import contextlib
import signal
import threading
from collections.abc import Iterator


@contextlib.contextmanager
def deferred_interrupts() -> Iterator[list[int]]:
    """Yield a list that collects signals, and deliver the first on leaving.

    A second Ctrl-C takes effect at once.
    """
    received: list[int] = []

    def remember(number: int, _: object) -> None:
        if number == signal.SIGINT and number in received:
            raise KeyboardInterrupt
        received.append(number)

    may_handle = threading.current_thread() is threading.main_thread()
    numbers = (signal.SIGINT, signal.SIGTERM) if may_handle else ()
    handlers = {number: signal.signal(number, remember) for number in numbers}
    try:
        yield received
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler or signal.SIG_DFL)
    if received:
        signal.raise_signal(received[0])
        raise KeyboardInterrupt  # the earlier handler returned, but training has stopped
