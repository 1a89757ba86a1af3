"""Games with no API: screenshots in, key presses out, and the reward read from the screen."""

from retrorise.tasks.desktop.checking import Check, check
from retrorise.tasks.desktop.task import DESCRIPTIONS, NAMED, DesktopTask, from_file

__all__ = ["DESCRIPTIONS", "NAMED", "Check", "DesktopTask", "check", "from_file"]
