"""Console games on stable-retro's emulators, and the ROMs that they need."""

from retrorise.tasks.retro import roms
from retrorise.tasks.retro.names import NAMED, find
from retrorise.tasks.retro.task import RetroTask

__all__ = ["NAMED", "RetroTask", "find", "roms"]
