"""The agent file: a whole agent, with its task and preprocessing, and no code."""

import functools
import json
from importlib.metadata import version
from pathlib import Path

import numpy as np
import torch
from pydantic import ValidationError
from torch import nn

from retrorise.agents.agent import Agent, NetworkAgent
from retrorise.agents.architecture import Architecture
from retrorise.agents.archive import Archive, DamagedFile, filed_under, section, unpack
from retrorise.agents.networks import QNetwork
from retrorise.agents.table import Grid, TableAgent
from retrorise.errors import invalid
from retrorise.hardware import best_device
from retrorise.tasks.catalogue import saved_task
from retrorise.tasks.layout import Layout

LIBRARIES = ("retrorise", "torch", "numpy", "gymnasium", "ale-py")


def to_archive(agent: Agent) -> Archive:
    header = {
        "task": agent.playable_task().model_dump(mode="json"),
        "layout": json.loads(agent.layout.model_dump_json()),
        "about": agent.about,
        "versions": _versions(),
    }
    if isinstance(agent, TableAgent):
        header["grid"] = agent.grid.model_dump(mode="json")
        arrays = {"table": agent.table.astype(np.float32)}
    else:
        assert isinstance(agent, NetworkAgent) and isinstance(agent.network, QNetwork)
        header["architecture"] = agent.network.architecture.model_dump(mode="json")
        arrays = weights_of(agent.network.learned)
    return Archive(header, filed_under("agent", arrays))


def from_archive(archive: Archive) -> Agent:
    header, arrays = archive.header, section(archive.arrays, "agent")
    layout = Layout.model_validate(header["layout"])
    task, about = saved_task(header["task"]), header["about"]
    if "grid" in header:
        grid = Grid.model_validate(header["grid"])
        return TableAgent(layout=layout, task=task, about=about, table=arrays["table"], grid=grid)
    with torch.random.fork_rng(devices=[]):  # opening a file leaves the user's generator alone
        network = QNetwork(layout, Architecture.model_validate(header["architecture"]))
    set_weights(network.learned, arrays)
    network.to(best_device(), memory_format=torch.channels_last)  # type: ignore[call-overload]
    return NetworkAgent(layout=layout, task=task, about=about, network=network.eval())


def read_agent(path: Path) -> Agent:
    archive = unpack(path)
    try:
        return from_archive(archive)
    except ValidationError as error:
        raise invalid(f"{path} describes an agent that cannot be built", error) from None
    except (KeyError, RuntimeError) as error:
        raise DamagedFile(f"{path} does not hold the agent that it describes: {error}") from error


def weights_of(module: nn.Module) -> dict[str, np.ndarray]:
    return {name: tensor.cpu().numpy().copy() for name, tensor in module.state_dict().items()}


def set_weights(module: nn.Module, weights: dict[str, np.ndarray]) -> None:
    module.load_state_dict({name: torch.from_numpy(array) for name, array in weights.items()})


@functools.cache
def _versions() -> dict[str, str]:
    return {library: version(library) for library in LIBRARIES}
