"""Both ends of a child process that talks to its parent over its standard input and output."""

import os
import subprocess
import sys
from typing import Any, BinaryIO


def start_child(module: str, call: str, threads: int, **options: Any) -> subprocess.Popen[bytes]:
    """Make a call in a fresh Python. Unlike multiprocessing, this imports no user's script."""
    paths = os.pathsep.join(sys.path)
    return subprocess.Popen(
        [sys.executable, "-P", "-c", f"import {module}; {module}.{call}"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env={**os.environ, "PYTHONPATH": paths, "OMP_NUM_THREADS": str(threads)},
        process_group=0,  # Ctrl-C is for the parent, which saves first
        **options,
    )


def line_to_parent() -> BinaryIO:
    """The child's output, kept clear of whatever an emulator prints."""
    line = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    return line
