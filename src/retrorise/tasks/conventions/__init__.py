"""Our games, played as other libraries play them. Their files do not record how that was."""

from retrorise.tasks.conventions.libraries import LIBRARIES, Library, played_like
from retrorise.tasks.conventions.task import ForeignTask

__all__ = ["LIBRARIES", "ForeignTask", "Library", "played_like"]
