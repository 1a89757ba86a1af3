"""A screen and a keyboard that reach the game's window, and no other."""

import logging
import os
import shutil
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from unittest.mock import patch

import numpy as np

from retrorise.errors import RetroriseError, import_extra
from retrorise.tasks.desktop import windows
from retrorise.tasks.desktop.description import Description
from retrorise.tasks.desktop.processes import Keyboard, Program, private_display

POLL_SECONDS = 0.01
USUAL_LAUNCH_SECONDS = 5

log = logging.getLogger(__name__)


class Desk:
    def __init__(self, game: Description, folder: Path) -> None:
        self._mss = import_extra("mss", "desktop")
        self._game, self._folder = game, folder
        self._program: Program | None = None
        self._environment = dict(os.environ)
        self.private = False
        with ExitStack() as opened:
            if game.launch and game.launch.private and sys.platform == "linux":
                self.private = shutil.which("Xvfb") is not None
            if game.launch and self.private:
                self._environment = opened.enter_context(private_display(game.launch.display_size))
            self._connect(opened)
            stop_key = None if self.private else game.stop_key
            self._keyboard = opened.enter_context(closing(Keyboard(self._environment, stop_key)))
            self._keyboard.hold([])  # answered once it is listening for the stop key
            opened.callback(self._end_program)
            self._opened = opened.pop_all()
        if stop_key:
            log.warning("Playing on your own desktop. Press %s to stop.", stop_key)

    def _connect(self, opened: ExitStack) -> None:
        self._focused: Callable[[], windows.Window | None]
        if sys.platform == "linux":
            display = self._environment.get("DISPLAY", "")
            # X libraries look for a display's cookie in this process's own environment.
            with patch.dict(os.environ, self._environment):
                self._x11 = opened.enter_context(closing(windows.X11Windows(display)))
                self._camera = opened.enter_context(self._mss.MSS(display=display))
            self._focused = self._x11.focused
        else:
            on_macos = sys.platform == "darwin"
            self._focused = windows.focused_on_macos if on_macos else windows.focused_on_windows
            self._camera = opened.enter_context(self._mss.MSS())

    def launch(self, command: Sequence[str]) -> None:
        """Start the game, in place of any that was started before."""
        self._end_program()
        self._program = Program(command, self._environment, self._folder)

    def screenshot(self) -> np.ndarray:
        """The inside of the game's window, `(H, W, 3)`."""
        window = self._await_focus()
        try:
            box = {side: getattr(window, side) for side in ("left", "top", "width", "height")}
            return np.asarray(self._camera.grab(box))[..., 2::-1]
        except self._mss.ScreenShotError as error:
            remedy = "Raise launch.display_size" if self.private else "Move it wholly on screen"
            raise RetroriseError(
                f"Cannot take a picture of the game's {window.width}×{window.height} window. "
                f"{remedy}."
            ) from error

    def press(self, keys: Sequence[str], seconds: float) -> None:
        """Hold the keys down. They come up early if the game loses the focus."""
        self._await_focus()
        try:
            self._keyboard.hold(keys)
            self.wait(seconds, until=lambda: self._game_window() is None)
        finally:
            self._keyboard.hold([])

    def wait(self, seconds: float, until: Callable[[], object] = lambda: False) -> None:
        deadline = time.monotonic() + seconds
        while (left := deadline - time.monotonic()) > 0:
            time.sleep(min(left, POLL_SECONDS))
            self._check_running()
            if until():
                return

    def _check_running(self) -> None:
        self._keyboard.check_running()
        if self._program:
            self._program.check_running()

    def _game_window(self) -> windows.Window | None:
        window = self._focused()
        return window if window and self._game.is_title(window.title) else None

    def _await_focus(self) -> windows.Window:
        self._check_running()
        if window := self._game_window():
            return window
        began, told = time.monotonic(), ""
        while (waited := time.monotonic() - began) < self._game.patience:
            if self.private:
                self._x11.give_focus(self._game.is_title)
            self.wait(5 * POLL_SECONDS)
            if window := self._game_window():
                return window
            if (waited > USUAL_LAUNCH_SECONDS or not self.private) and told != self._seen():
                told = self._seen()
                log.warning("Waiting for the window %r. %s", self._game.window, told)
        raise RetroriseError(
            f"No window titled {self._game.window!r} had the focus for {self._game.patience:g} "
            f"seconds. {self._seen()}"
        )

    def _seen(self) -> str:
        """What there is instead, which shows a user the title to write."""
        if self.private:
            return f"The game's windows are {self._x11.titles()}."
        other = self._focused()
        return f"Click on it: the focus is on {other.title if other else 'nothing'!r}."

    def _end_program(self) -> None:
        if self._program:
            self._program.close()
            self._program = None

    def close(self) -> None:
        self._opened.close()
