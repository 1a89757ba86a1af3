"""Finding an agent's files, and reading its weights in each of the three formats."""

import os
import re
from pathlib import Path

import numpy as np

from retrorise.errors import RetroriseError, import_extra

WEIGHT_SUFFIXES = (".npz", ".hdf5", ".h5", ".index")
CHECKPOINT_SHARD = re.compile(r"\.data-\d+-of-\d+$")
# The online network. The target network is under baseline/, and optimisers add to these names.
POLICY_VARIABLE = re.compile(r"policy/(.+/(?:weights|embeddings|bias))")


def find(path: Path) -> list[Path]:
    """The agents at `path`: each as its weights, or as whichever of its two files is there."""
    if path.name == "checkpoint" and path.is_file():
        path = path.parent
    if path.is_dir():
        described = [found for file in sorted(path.glob("*.json")) for found in find(file)]
        return described or [file for file in path.glob("agent*") if _is_weights(file)][:1]
    if path.suffix == ".json" and path.is_file():
        return _latest_weights(path) or ([path] if path.name == "agent.json" else [])
    file = path.with_name(CHECKPOINT_SHARD.sub(".index", path.name))
    return [file] if _is_weights(file) else []


def _is_weights(file: Path) -> bool:
    if file.suffix not in WEIGHT_SUFFIXES or not file.is_file():
        return False
    return description_of(file).name == "agent.json" or description_of(file).is_file()


def description_of(weights: Path) -> Path:
    """`append=` and checkpoints each add a number: agent-500-1.index belongs to agent.json."""
    stem = weights.stem
    while not weights.with_name(f"{stem}.json").is_file() and re.search(r".-\d+$", stem):
        stem = stem.rpartition("-")[0]
    return weights.with_name(f"{stem}.json")


def _latest_weights(description: Path) -> list[Path]:
    """The weights that Tensorforce would load: unnumbered ones first, and a checkpoint last."""
    folder = description.parent
    pointer = folder / "checkpoint"
    noted = pointer.read_text(errors="replace").partition("\n")[0] if pointer.is_file() else ""
    last_checkpoint = re.split(r"[/\\\"]", noted.strip().rstrip('"'))[-1]

    def preference(file: Path) -> tuple[object, ...]:
        numbers = [int(n) for n in file.stem.removeprefix(description.stem).split("-")[1:]]
        is_checkpoint = file.suffix == ".index"
        return not numbers, not is_checkpoint, file.stem == last_checkpoint, numbers, file.suffix

    files = (file for file in folder.iterdir() if file.suffix in WEIGHT_SUFFIXES)
    return sorted((f for f in files if description_of(f) == description), key=preference)[-1:]


def read_weights(path: Path) -> dict[str, np.ndarray]:
    """The online network's variables, under names such as `network/dense0/weights`."""
    reader = {".npz": _read_numpy, ".index": _read_checkpoint}.get(path.suffix, _read_hdf5)
    return reader(path)


def _read_numpy(path: Path) -> dict[str, np.ndarray]:
    with np.load(path, allow_pickle=False) as file:
        return {own[1]: file[name] for name in file if (own := POLICY_VARIABLE.fullmatch(name))}


def _read_hdf5(path: Path) -> dict[str, np.ndarray]:
    import h5py

    names: list[str] = []
    with h5py.File(path) as file:
        file.visit(names.append)
        return {own[1]: file[own[0]][()] for own in map(POLICY_VARIABLE.fullmatch, names) if own}


def _read_checkpoint(path: Path) -> dict[str, np.ndarray]:
    # Otherwise TensorFlow prints a screenful about processors that it will not be using.
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "0")
    tf = import_extra("tensorflow", "tensorforce")
    graphs = import_extra("tensorflow.core.protobuf.trackable_object_graph_pb2", "tensorforce")
    try:
        reader = tf.train.load_checkpoint(str(path.with_suffix("")))
        # Keys follow Python attributes. The graph gives each the name that the other formats use.
        graph = reader.get_tensor("_CHECKPOINTABLE_OBJECT_GRAPH")
        return {
            own[1]: reader.get_tensor(variable.checkpoint_key)
            for node in graphs.TrackableObjectGraph.FromString(graph).nodes
            for variable in node.attributes
            if (own := POLICY_VARIABLE.fullmatch(variable.full_name.partition("/")[2]))
        }
    except (tf.errors.OpError, RuntimeError, IndexError) as error:
        raise RetroriseError(
            f"The checkpoint {path} is damaged, or its {path.stem}.data-… file is missing or cut "
            "short."
        ) from error
