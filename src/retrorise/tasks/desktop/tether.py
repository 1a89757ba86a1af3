"""A script: run a command until this script's input closes, then end all that it started.

The input closes when its owner dies, however that happens, so no game or display is left behind.
"""

import contextlib
import os
import signal
import subprocess
import sys
import threading

SECONDS_TO_EXIT = 2


def end(program: subprocess.Popen) -> None:
    if sys.platform == "win32":
        program.terminate()
        return
    with contextlib.suppress(OSError):
        os.killpg(program.pid, signal.SIGTERM)
        with contextlib.suppress(subprocess.TimeoutExpired):
            program.wait(SECONDS_TO_EXIT)
        os.killpg(program.pid, signal.SIGKILL)


def main(command: list[str]) -> None:
    signal.signal(signal.SIGTERM, lambda *_: None)  # the owner may need the game while it saves
    try:
        program = subprocess.Popen(command, stdin=subprocess.DEVNULL, start_new_session=True)
    except OSError as error:
        sys.exit(f"Cannot run {command[0]}: {error.strerror}.")

    def report_failure() -> None:
        # A clean exit may be a launcher's, with the game running on.
        if status := program.wait():
            end(program)
            os._exit(status if status > 0 else 128 - status)

    threading.Thread(target=report_failure, daemon=True).start()
    sys.stdin.buffer.read()
    end(program)


if __name__ == "__main__":
    main(sys.argv[1:])
