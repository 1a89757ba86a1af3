"""The container of every retrorise file: arrays and a JSON header, versioned and checksummed."""

import hashlib
import json
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import safetensors
import safetensors.numpy

from retrorise.errors import RetroriseError

FORMAT = 3  # each only added settings, whose defaults are what the earlier formats did
LFS_POINTER = b"version https://git-lfs"


class DamagedFile(RetroriseError):
    """A file that is missing, empty, cut short or altered. An older copy may still be whole."""


class Archive(NamedTuple):
    header: dict[str, Any]
    arrays: dict[str, np.ndarray]


def pack(archive: Archive) -> bytes:
    text = json.dumps(archive.header)
    arrays = {name: np.asarray(array, order="C") for name, array in archive.arrays.items()}
    metadata = {"format_version": str(FORMAT), "retrorise": text, "sha256": _checksum(text, arrays)}
    return safetensors.numpy.save(arrays, metadata)


def unpack(path: Path, header_only: bool = False) -> Archive:
    """`header_only` is quick, but cannot check the checksum."""
    try:
        refuse_lfs_pointer(path)
        with safetensors.safe_open(path, "numpy") as file:
            metadata = file.metadata() or {}
            if "retrorise" not in metadata:
                raise DamagedFile(f"{path} holds weights, but it is not a retrorise agent file.")
            arrays = {name: file.get_tensor(name) for name in ([] if header_only else file.keys())}
        version, header = int(metadata["format_version"]), json.loads(metadata["retrorise"])
    except (OSError, safetensors.SafetensorError, KeyError, TypeError, ValueError) as error:
        raise DamagedFile(f"{path} is damaged or cut short: {error}") from error
    if version > FORMAT:
        raise RetroriseError(
            f"{path} was saved by a newer retrorise, in format {version}. "
            f"This one reads formats up to {FORMAT}: upgrade it to open the file."
        )
    if not header_only and metadata.get("sha256") != _checksum(metadata["retrorise"], arrays):
        raise DamagedFile(f"{path} is damaged: its contents do not match their checksum.")
    return Archive(header, arrays)


def refuse_lfs_pointer(path: Path) -> None:
    with path.open("rb") as file:
        if file.read(len(LFS_POINTER)) == LFS_POINTER:
            raise DamagedFile(
                f"{path} is a Git LFS pointer, not the file itself. Run: git lfs pull"
            )


def section(arrays: dict[str, np.ndarray], name: str) -> dict[str, np.ndarray]:
    """The arrays that `filed_under` put under this name."""
    prefix = f"{name}/"
    return {key.removeprefix(prefix): arrays[key] for key in arrays if key.startswith(prefix)}


def filed_under(name: str, arrays: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    return {f"{name}/{key}": array for key, array in arrays.items()}


def _checksum(header: str, arrays: dict[str, np.ndarray]) -> str:
    digest = hashlib.sha256(header.encode())
    for name, array in sorted(arrays.items()):
        digest.update(f"{name} {array.dtype.name} {list(array.shape)}".encode())
        digest.update(array.reshape(-1).view(np.uint8).data)
    return digest.hexdigest()
