"""Other libraries' agents, opened without those libraries and without running their files."""

from retrorise.agents.foreign.files import looks_foreign
from retrorise.agents.foreign.loading import load_foreign

__all__ = ["load_foreign", "looks_foreign"]
