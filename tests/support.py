"""Helpers that several test files share."""

import os
import shutil

import pytest


def require_program(name):
    """The program's path. A user who lacks it skips the test; CI fails."""
    path = shutil.which(name, path=f"{os.environ['PATH']}{os.pathsep}/usr/games")
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")
    return path
