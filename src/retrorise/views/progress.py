"""Progress: a bar, and for training in a notebook the curve as it grows."""

import contextlib
import sys
import time
from collections.abc import Callable, Iterator
from typing import Any

from tqdm import tqdm

from retrorise.learning.training import Progress

SECONDS_PER_CURVE = 2
DRAWING_SHARE = 0.02  # the most of the run's time that redrawing the curve may take
SECONDS_PER_LOGGED_BAR = 30


@contextlib.contextmanager
def showing_progress(
    wanted: bool | Callable[[Progress], None],
) -> Iterator[Callable[[Progress], None]]:
    if callable(wanted) or not wanted:
        yield wanted if callable(wanted) else lambda _: None
        return
    if in_notebook():
        yield NotebookProgress().show
        return
    with contextlib.closing(TerminalProgress()) as bar:
        yield bar.show


def work_bar(wanted: bool, **style: Any) -> tqdm:
    # On stdout, because a notebook shows stderr as if something had gone wrong.
    stream = sys.stdout if in_notebook() else sys.stderr
    return tqdm(file=stream, disable=not wanted, leave=False, mininterval=1, **style)


def in_notebook() -> bool:
    return "ipykernel" in sys.modules


def bar_text(now: Progress, first: Progress) -> str:
    """Speed and time left are judged from `first`, so that a resumed run's past does not count."""
    seconds, spent = now.seconds - first.seconds, now.spent - first.spent
    score = "none yet" if (recent := now.log.recent_score) is None else f"{recent:.4g}"
    so_far = f"score {score}, {now.steps:,} steps"
    if first.spent >= 1:
        return f"{so_far}: this run is finished, and a larger budget would extend it"
    if spent <= 0 or seconds <= 0:
        return so_far
    left = tqdm.format_interval(seconds * (1 - now.spent) / spent)
    return f"{so_far}, {(now.steps - first.steps) / seconds:,.0f} steps/s, {left} left"


class TerminalProgress:
    def __init__(self) -> None:
        self._bar: tqdm | None = None

    def show(self, progress: Progress) -> None:
        if self._bar is None:
            self._first = progress
            self._bar = tqdm(
                total=1,
                bar_format="{percentage:3.0f}%|{bar:20}| {desc}",
                mininterval=0.1 if sys.stderr.isatty() else SECONDS_PER_LOGGED_BAR,
                miniters=0,
            )
        self._bar.set_description_str(bar_text(progress, self._first), refresh=False)
        self._bar.update(progress.spent - self._bar.n)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()


class NotebookProgress:
    """Plain display updates, not widgets, so that a saved notebook still shows how it ended."""

    def __init__(self) -> None:
        self._displays: list[Any] = []
        self._next_curve = 0.0

    def show(self, progress: Progress) -> None:
        from IPython.display import HTML, display

        if not self._displays:
            self._first, self._next_curve = progress, time.monotonic() + SECONDS_PER_CURVE
            self._displays = [display(HTML(""), display_id=True) for _ in range(2)]
        text = bar_text(progress, self._first)
        self._displays[0].update(HTML(f'<progress value="{progress.spent:.3f}"></progress> {text}'))
        began = time.monotonic()
        if len(progress.log) and (began >= self._next_curve or progress.spent >= 1):
            from retrorise.learning.curves import Curve
            from retrorise.views.curves import draw_scores

            self._displays[1].update(draw_scores(Curve(progress.task, *progress.log.rows.T)))
            took = time.monotonic() - began
            self._next_curve = began + max(SECONDS_PER_CURVE, min(took, 0.2) / DRAWING_SHARE)
