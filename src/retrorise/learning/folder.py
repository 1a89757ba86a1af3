"""A run's folder, on storage that may lose, cut short or reorder files, or go away for a while."""

import contextlib
import hashlib
import logging
import os
import shutil
from collections.abc import Iterator
from pathlib import Path

import filelock
import platformdirs

from retrorise.agents.agent import Agent
from retrorise.agents.archive import Archive, DamagedFile, pack, unpack
from retrorise.agents.file import from_archive, read_agent
from retrorise.errors import RetroriseError
from retrorise.paths import replacing, writable_folder

AGENT, EPISODES, SNAPSHOTS = "agent.safetensors", "episodes.csv", "snapshots"
# Saves take turns in these and overwrite them in place: on Drive a deleted file keeps its quota.
SLOTS = tuple(f"resume/{slot}.safetensors" for slot in "abc")

logger = logging.getLogger("retrorise")


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        key = hashlib.sha256(os.fsencode(path.resolve())).hexdigest()[:16]
        self.spare = platformdirs.user_state_path("retrorise") / "unsent" / key
        self._unsent: dict[str, bytes] = {}
        self._failing = False

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        """The system drops this lock when its process dies, so a stale one cannot exist."""
        writable_folder(self.path)
        lock = filelock.FileLock(self.path / ".lock", timeout=0)
        try:
            lock.acquire()
        except filelock.Timeout:
            raise RetroriseError(
                f"Another process is training in {self.path}. Stop it, or choose another folder."
            ) from None
        try:
            yield
        finally:
            with contextlib.suppress(OSError):  # the mount may have gone
                lock.release()

    def newest_save(self) -> Archive | None:
        """The newest whole save, here or in the spare copy. None if there is no run to lose."""
        newest, faults = None, []
        for path in self._existing(*SLOTS):
            try:
                save = unpack(path)
            except DamagedFile as fault:
                faults.append(str(fault))
                continue
            if newest is None or _number(save) > _number(newest):
                newest = save
        if newest is None and self._existing(AGENT, EPISODES):
            raise RetroriseError(
                f"{self.path} holds an agent or its curve, but no whole save to resume from. "
                f"It is left as it is: train in another folder. {' '.join(faults)}".strip()
            )
        if newest is not None and not faults and _number_of(self.path / AGENT) > _number(newest):
            faults.append(f"The newest save in {self.path} is missing.")
        if faults:
            steps = newest.header["run"]["counters"]["steps"] if newest else 0
            logger.warning("%s Using the newest whole save, at step %d.", " ".join(faults), steps)
        if newest is not None:
            spare = {path.relative_to(self.spare) for path in self.spare.glob("*/[!.]*")}
            self._unsent = {name.as_posix(): (self.spare / name).read_bytes() for name in spare}
        return newest

    def agent(self) -> Agent:
        """The agent file's agent, unless that is damaged or a save holds a later one."""
        path, slots = self.path / AGENT, self._existing(*SLOTS)
        try:
            agent = read_agent(path)
            if not 0 < _number_of(path) < max(map(_number_of, slots), default=0):
                return agent
            fault = f"{path} is older than the run."
        except DamagedFile as damage:
            if not slots:
                raise
            fault = str(damage)
        if (save := self.newest_save()) is None:
            raise DamagedFile(fault)
        logger.warning("%s Using the copy in the run's saves.", fault)
        return from_archive(save)

    def has_agent(self) -> bool:
        return bool(self._existing(AGENT))

    def snapshots(self) -> list[Agent]:
        agents = []
        for root in (self.path, self.spare):
            with contextlib.suppress(OSError):
                for path in sorted(root.glob(f"{SNAPSHOTS}/[!.]*.safetensors")):
                    with contextlib.suppress(DamagedFile):
                        agents.append(read_agent(path))
        return agents

    def add_snapshot(self, name: str, agent: Archive) -> None:
        """It is written with the next save."""
        self._unsent[f"{SNAPSHOTS}/{name}.safetensors"] = pack(agent)

    def save(self, state: Archive, episodes: bytes) -> None:
        slot = SLOTS[_number(state) % len(SLOTS)]
        self._unsent = {slot: pack(state)} | {n: d for n, d in self._unsent.items() if n != slot}
        self.publish(state, episodes)

    def publish(self, state: Archive, episodes: bytes) -> None:
        """Write what users open, and all that is still unsent. If the folder fails, keep a copy."""
        self._unsent |= {AGENT: pack(agent_of(state)), EPISODES: episodes}
        try:
            _write(self.path, self._unsent)
        except OSError as error:
            if not self._failing:
                message = "Cannot save in %s (%s). Saves go to %s until it works again."
                logger.warning(message, self.path, error.strerror, self.spare)
            self._failing = True
            try:
                self.spare.mkdir(parents=True, exist_ok=True)
                _write(self.spare, self._unsent)
            except OSError as spare_error:
                logger.warning("Cannot save in %s either (%s).", self.spare, spare_error.strerror)
            return
        if self._failing:
            logger.warning("Saving in %s works again.", self.path)
        self._unsent, self._failing = {}, False
        shutil.rmtree(self.spare, ignore_errors=True)

    def shows(self, state: Archive, episodes: bytes) -> bool:
        """Whether the files that users open are those of this save."""
        curve = self.path / EPISODES  # one that went through a spreadsheet is the user's to keep
        whole = curve.exists() and not episodes[:-1].startswith(curve.read_bytes())
        return (
            whole
            and not self._unsent
            and _number_of(self.path / AGENT, check=True) == _number(state)
        )

    def _existing(self, *names: str) -> list[Path]:
        paths = (root / name for root in (self.path, self.spare) for name in names)
        return [path for path in paths if path.exists()]


def is_run(path: Path) -> bool:
    return any((path / name).exists() for name in (AGENT, *SLOTS))


def agent_of(state: Archive) -> Archive:
    """The agent file inside a save."""
    header = {name: value for name, value in state.header.items() if name != "run"}
    arrays = {name: array for name, array in state.arrays.items() if name.startswith("agent/")}
    return Archive(header, arrays)


def _number(save: Archive) -> int:
    return save.header.get("save", 0)


def _number_of(path: Path, check: bool = False) -> int:
    """Which of the run's saves a file came from, or 0 if it cannot say."""
    try:
        return _number(unpack(path, header_only=not check))
    except DamagedFile:
        return 0


def _write(root: Path, files: dict[str, bytes]) -> None:
    for name, data in files.items():
        path = root / name
        # Not its parents: if a mount has gone, they would be made again on a disk that is lost.
        path.parent.mkdir(exist_ok=True)
        in_place = contextlib.nullcontext(path)
        with in_place if name in SLOTS else replacing(path) as target, target.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
