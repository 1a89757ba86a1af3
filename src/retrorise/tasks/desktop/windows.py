"""Which window has the focus, and where it is: the one thing that each system does its own way."""

import ctypes
from collections.abc import Callable
from ctypes import wintypes
from typing import Any, NamedTuple

from retrorise.errors import RetroriseError, import_extra


class Window(NamedTuple):
    title: str
    left: int
    top: int
    width: int
    height: int


class X11Windows:
    def __init__(self, display: str) -> None:
        self._errors = import_extra("Xlib.error", "desktop")
        try:
            self._display = import_extra("Xlib.display", "desktop").Display(display)
        except self._errors.DisplayError as error:
            raise RetroriseError(
                f"There is no X11 display to play on (DISPLAY is {display!r}). A game with a "
                "[launch] table needs none if Xvfb is installed: sudo apt install xvfb"
            ) from error
        self._display.set_error_handler(lambda *_: None)  # a window can go at any moment
        self._root = self._display.screen().root

    def focused(self) -> Window | None:
        window = self._display.get_input_focus().focus
        if isinstance(window, int):  # none, or whichever is under the pointer
            return None
        try:
            # A toolkit may give the focus to a nameless child of its window.
            while not (title := self._title(window)) and window != self._root:
                window = window.query_tree().parent
            corner, size = self._root.translate_coords(window, 0, 0), window.get_geometry()
        except self._errors.XError:
            return None
        return Window(title, corner.x, corner.y, size.width, size.height)

    def give_focus(self, is_wanted: Callable[[str], bool]) -> None:
        """Do a window manager's job on a private display, which has none."""
        from Xlib import X

        for window in self._root.query_tree().children:
            try:
                shown = window.get_attributes().map_state == X.IsViewable
                if shown and is_wanted(self._title(window)):
                    window.configure(x=0, y=0, stack_mode=X.Above)
                    window.warp_pointer(1, 1)  # some games listen only under the pointer
                    window.set_input_focus(X.RevertToNone, X.CurrentTime)
            except self._errors.XError:
                continue

    def titles(self) -> list[str]:
        try:
            return list(filter(None, map(self._title, self._root.query_tree().children)))
        except self._errors.XError:
            return []

    def _title(self, window: Any) -> str:
        for name in ("_NET_WM_NAME", "WM_NAME"):
            if title := window.get_full_property(self._display.get_atom(name), 0):
                return bytes(title.value).decode(errors="replace")
        return ""

    def close(self) -> None:
        self._display.close()


def focused_on_windows() -> Window | None:
    user32 = ctypes.WinDLL("user32")  # type: ignore[attr-defined]
    user32.GetForegroundWindow.restype = wintypes.HWND
    if not (handle := user32.GetForegroundWindow()):
        return None
    window = wintypes.HWND(handle)
    title, corner, inside = ctypes.create_unicode_buffer(512), wintypes.POINT(), wintypes.RECT()
    user32.GetWindowTextW(window, title, len(title))
    user32.ClientToScreen(window, ctypes.byref(corner))
    user32.GetClientRect(window, ctypes.byref(inside))
    return Window(title.value, corner.x, corner.y, inside.right, inside.bottom)


def focused_on_macos() -> Window | None:
    quartz = import_extra("Quartz", "desktop")
    shown = quartz.kCGWindowListOptionOnScreenOnly
    for window in quartz.CGWindowListCopyWindowInfo(shown, quartz.kCGNullWindowID):  # front first
        if window["kCGWindowLayer"] == 0:
            box = (int(window["kCGWindowBounds"][side]) for side in ("X", "Y", "Width", "Height"))
            return Window(window.get("kCGWindowName") or window["kCGWindowOwnerName"], *box)
    return None
