"""The processes around a game. Each ends when its input closes, so none outlives its owner."""

import contextlib
import os
import secrets
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from retrorise.errors import RetroriseError
from retrorise.tasks.desktop import tether, typist

FAMILY_LOCAL = 256


class Stopped(RetroriseError):
    """The user pressed the stop key."""


class Script:
    """One of this package's scripts, running. What it prints is kept for its error message."""

    def __init__(
        self,
        title: str,
        arguments: Sequence[str],
        environment: Mapping[str, str],
        folder: Path | None = None,
        answers: bool = False,
    ) -> None:
        self._title = title
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 (closed with the process)
        self._process = subprocess.Popen(
            [sys.executable, "-P", *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE if answers else self._log,
            stderr=self._log,
            bufsize=0,
            env=environment,
            cwd=folder,
            start_new_session=True,  # out of reach of Ctrl-C
        )

    def tell(self, line: str) -> None:
        assert self._process.stdin
        with contextlib.suppress(BrokenPipeError):  # `answer` reports the death
            self._process.stdin.write(f"{line}\n".encode())

    def answer(self) -> str:
        assert self._process.stdout
        if not (line := self._process.stdout.readline()):
            raise self.failure(self._process.wait())
        return line.decode().strip()

    def check_running(self) -> None:
        if (status := self._process.poll()) is not None:
            raise self.failure(status)

    def failure(self, status: int) -> RetroriseError:
        self._log.seek(max(0, self._log.seek(0, os.SEEK_END) - 500))
        last_words = self._log.read().decode(errors="replace")
        return RetroriseError(f"{self._title} ended with status {status}. {last_words}".strip())

    def close(self) -> None:
        with self._log, self._process:  # closes its input, and waits
            pass


class Program(Script):
    """Any command, on a tether."""

    def __init__(
        self,
        command: Sequence[str],
        environment: Mapping[str, str],
        folder: Path | None = None,
        answers: bool = False,
    ) -> None:
        arguments = ["-S", tether.__file__, *command]
        super().__init__(Path(command[0]).name, arguments, environment, folder, answers)


class Keyboard(Script):
    def __init__(self, environment: Mapping[str, str], stop_key: str | None) -> None:
        arguments = [typist.__file__, stop_key] if stop_key else [typist.__file__]
        super().__init__("The keyboard's process", arguments, environment, answers=True)
        self._stop_key = stop_key

    def hold(self, keys: Sequence[str]) -> None:
        """Let go of every key, then press these."""
        self.tell(" ".join(keys))
        self.answer()

    def failure(self, status: int) -> RetroriseError:
        if status == typist.STOPPED:
            return Stopped(f"Stopped with the {self._stop_key} key.")
        return super().failure(status)


@contextlib.contextmanager
def private_display(size: tuple[int, int]) -> Iterator[dict[str, str]]:
    """Start a virtual display, and yield the environment that puts a program on it."""
    screen = ["-screen", "0", "{}x{}x24".format(*size)]
    with tempfile.TemporaryDirectory() as folder:
        # Without a cookie, any user of a shared machine could watch the display and type on it.
        authority, cookie = Path(folder, "authority"), secrets.token_bytes(16)
        authority.write_bytes(_authority("0", cookie))
        # It picks a free number and prints it. -r turns key repeat off.
        command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset", "-r", *screen]
        server = Program([*command, "-auth", str(authority)], os.environ, answers=True)
        with contextlib.closing(server):
            number = server.answer()
            authority.write_bytes(_authority(number, cookie))
            environment = {**os.environ, "DISPLAY": f":{number}", "XAUTHORITY": str(authority)}
            environment.pop("WAYLAND_DISPLAY", None)
            yield environment | {
                "XDG_SESSION_TYPE": "x11",
                "SDL_VIDEODRIVER": "x11",
                "GDK_BACKEND": "x11",
                "QT_QPA_PLATFORM": "xcb",
            }


def _authority(display: str, cookie: bytes) -> bytes:
    """An Xauthority entry for a display on this machine."""
    fields = (socket.gethostname().encode(), display.encode(), b"MIT-MAGIC-COOKIE-1", cookie)
    return FAMILY_LOCAL.to_bytes(2) + b"".join(len(field).to_bytes(2) + field for field in fields)
