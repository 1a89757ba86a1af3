"""A script: hold down the keys named on each line of input, and only those.

It is a process of its own so that it outlives its owner, however that dies, and lets go. Given a
stop key, it also lets go and exits the moment that the user presses it.
"""

import os
import signal
import sys
import threading
from typing import Any, NoReturn

STOPPED = 3  # the exit status after the stop key


def main(stop_key: str | None = None) -> None:
    from pynput.keyboard import Controller, Key, KeyCode, Listener

    keyboard = Controller()
    held: list[str] = []
    turn = threading.RLock()

    def code(name: str) -> Any:
        if len(name) > 1:
            return Key[name]
        # On X11 a character goes as a synthetic event, which many games ignore. A key code doesn't.
        return KeyCode.from_vk(ord(name)) if sys.platform == "linux" else KeyCode.from_char(name)

    def hold(names: list[str]) -> None:
        with turn:
            while held:
                keyboard.release(code(held.pop()))
            for name in names:
                held.append(name)
                keyboard.press(code(name))

    def leave(status: int) -> NoReturn:
        with turn:
            hold([])
            os._exit(status)

    def heard(key: Any) -> None:
        if stop_key in (getattr(key, "name", None), getattr(key, "char", None)):
            leave(STOPPED)

    signal.signal(signal.SIGTERM, lambda *_: None)  # it goes when its owner does
    if stop_key:
        listener = Listener(on_press=heard)
        listener.start()
        listener.wait()
        if not getattr(listener, "IS_TRUSTED", True):
            sys.exit("Allow this program under Privacy & Security > Accessibility.")
    try:
        for line in sys.stdin:
            hold(line.split())
            print(flush=True)
    finally:
        hold([])


if __name__ == "__main__":
    main(*sys.argv[1:])
