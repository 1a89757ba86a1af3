"""Runs on a Ray cluster, as the driver sees them."""

import contextlib
import logging
import os
import socket
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from urllib.parse import urlsplit

from retrorise.errors import RetroriseError, import_extra
from retrorise.sweeps.child import SECONDS_PER_NEWS, Lost, News
from retrorise.sweeps.node import Host
from retrorise.sweeps.parcels import Packer, deliver

SECONDS_TO_ANSWER = 10

logger = logging.getLogger("retrorise")


@contextlib.contextmanager
def connected(address: str) -> Iterator[ModuleType]:
    """Ray, joined to a cluster that is running. A connection that the user made is kept."""
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    ray = import_extra("ray", "cluster")
    if ray.is_initialized():
        yield ray
        return
    try:
        if address != "auto":
            _knock(address)
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except (OSError, RuntimeError, ValueError) as error:
        raise RetroriseError(f"Cannot join a Ray cluster at {address}: {error}") from error
    try:
        yield ray
    finally:
        ray.shutdown()


def room(ray: ModuleType, cores: int) -> int:
    """How many runs of `cores` each the cluster can hold at once."""
    runs = sum(
        int(node["Resources"].get("CPU", 0)) // cores for node in ray.nodes() if node["Alive"]
    )
    if not runs:
        logger.warning("No node of the cluster has %d cores. Waiting for one to join.", cores)
    return max(1, runs)


class RemoteChild:
    """A `Child` on some node, whose saves arrive in `folder` as it makes them."""

    def __init__(self, ray: ModuleType, pickled_trial: bytes, cores: int, folder: Path) -> None:
        self._ray, self._folder = ray, folder
        parcel = Packer(folder).changes()
        # Ray's own restarts would go back to this parcel, and not to the newest save.
        self._host = ray.remote(num_cpus=cores, max_restarts=0)(Host).remote()
        self._started = self._host.start.remote(pickled_trial, cores, parcel)

    def news(self, stop: bool) -> News:
        ray = self._ray
        if not ray.wait([self._started], timeout=SECONDS_PER_NEWS)[0]:
            return News(ended="it was still waiting for a node" if stop else None)
        try:
            ray.get(self._started)
            news, parcel = ray.get(self._host.news.remote(stop))
        except ray.exceptions.RayTaskError as error:
            raise RetroriseError(f"Its node failed: {error.cause}") from error
        except ray.exceptions.RayError as error:
            raise Lost(f"Ray lost its worker: {str(error).strip().splitlines()[-1]}") from error
        deliver(parcel, self._folder)
        return news

    def close(self) -> None:
        self._ray.kill(self._host)


def _knock(address: str) -> None:
    """Ray itself keeps trying a wrong address for many minutes."""
    parts = urlsplit(address if "://" in address else f"//{address}")
    if not (parts.hostname and parts.port):
        raise ValueError("write the address as HOST:PORT, or as auto.")
    socket.create_connection((parts.hostname, parts.port), SECONDS_TO_ANSWER).close()
