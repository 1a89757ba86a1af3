"""A run's files on their way between machines that share no disk."""

import contextlib
import re
from pathlib import Path

from retrorise.agents.archive import DamagedFile, unpack
from retrorise.errors import RetroriseError
from retrorise.paths import replacing

Parcel = dict[str, bytes]

# No other name travels, so none can lead out of the folder.
RUN_FILE = re.compile(r"((resume|snapshots)/)?[\w-]+\.safetensors|episodes\.csv|log\.txt", re.ASCII)


class Packer:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._packed: dict[str, tuple[int, int]] = {}

    def changes(self) -> Parcel:
        """The files that have changed since the last call, the saves before the agent."""
        parcel = {}
        for path in [*self._folder.glob("*/*"), *self._folder.glob("*")]:
            if RUN_FILE.fullmatch(name := path.relative_to(self._folder).as_posix()):
                status = path.stat()  # before reading, so that a write in between is seen later
                if self._packed.get(name) != (stamp := (status.st_mtime_ns, status.st_size)):
                    parcel[name], self._packed[name] = path.read_bytes(), stamp
        return parcel


def deliver(parcel: Parcel, folder: Path) -> None:
    for name in parcel:
        if not RUN_FILE.fullmatch(name):
            raise RetroriseError(f"Another machine sent {name!r}, which is not a file of a run.")
    for name, data in parcel.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        # A save that was read while being written must not replace a whole one. It comes again.
        with contextlib.suppress(DamagedFile), replacing(folder / name) as draft:
            draft.write_bytes(data)
            if draft.suffix == ".safetensors":
                unpack(draft)
