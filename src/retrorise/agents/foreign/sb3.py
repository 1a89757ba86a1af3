"""Stable-Baselines3's DQN agents: a zip of `data` (JSON) and `policy.pth` (weights).

What JSON cannot hold is stored as a pickle, with its fields beside it as text. Only that is read.
"""

import ast
import functools
import re
import zipfile
from collections.abc import Callable
from importlib.resources.abc import Traversable
from io import BytesIO
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from retrorise.agents.foreign import zoo
from retrorise.agents.foreign.layers import (
    Apply,
    OneHot,
    bytes_to_unit,
    dense_stack,
    nature_convolutions,
)
from retrorise.agents.foreign.saved import (
    Saved,
    Unsupported,
    discrete_layout,
    fill,
    parse_json,
    plain_layout,
    read_tensors,
)
from retrorise.errors import RetroriseError
from retrorise.tasks.layout import Layout

MEMBERS = {"data", "policy.pth"}
DQN_POLICIES = "stable_baselines3.dqn.policies"
EXTRACTORS = {
    f"stable_baselines3.common.torch_layers.{name}" for name in ("FlattenExtractor", "NatureCNN")
}
# These algorithms share their policy classes, so each is known by a setting that is its own.
TELLTALE_SETTINGS = {"cg_max_steps": "TRPO", "clip_range": "PPO", "vf_coef": "A2C"}
ACTIVATIONS = {
    f"{layer.__module__}.{layer.__name__}": layer
    for layer in (nn.Identity, *(getattr(nn, name) for name in nn.modules.activation.__all__))
}


def find(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path] if path.is_file() and _is_archive(path) else []
    if all((path / member).is_file() for member in MEMBERS):  # some browsers unpack a download
        return [path]
    return zoo.final_agent(sorted(path.glob("*.zip")))


def _is_archive(file: Path) -> bool:
    if file.suffix.lower() == ".zip":
        return True
    try:
        with zipfile.ZipFile(file) as archive:
            return MEMBERS.issubset(archive.namelist())
    except zipfile.BadZipFile:
        return False


def read(path: Path) -> Saved:
    if path.is_dir():
        data, weights = _read_members(path, path)
    else:
        with zipfile.ZipFile(path) as archive:
            data, weights = _read_members(zipfile.Path(archive), path)
    options = data.get("policy_kwargs") or {}
    if (space := _type_name(data["action_space"])) != "Discrete":
        raise Unsupported(f"{space} actions")
    layout, encoding = _observations(
        data["observation_space"],
        int(data["action_space"]["n"]),
        options.get("normalize_images", True),
    )
    network = nn.Sequential(*encoding, *_q_network(weights, options))
    if (outputs := network(torch.zeros(1, *layout.frame_shape)).shape[1]) != layout.actions:
        raise ValueError(f"it has {layout.actions} actions, but {outputs} Q-values")
    saved = Saved(
        library="Stable-Baselines3",
        network=network,
        layout=layout,
        caveat="The zip would not show VecNormalize, so observations are taken to be as they come.",
    )
    return zoo.with_records(saved, path)


def _read_members(folder: Traversable, path: Path) -> tuple[dict[str, Any], dict[str, Tensor]]:
    if not (folder / "data").is_file():
        raise RetroriseError(f"{path} is not a Stable-Baselines3 agent: it holds no file 'data'.")
    data = parse_json((folder / "data").read_bytes(), f"The file 'data' in {path}")
    _require_dqn(data)
    weights = read_tensors(BytesIO((folder / "policy.pth").read_bytes()), path)
    return data, {
        name.removeprefix("q_net."): tensor
        for name, tensor in weights.items()
        if not name.startswith("q_net_target.")
    }


def _require_dqn(data: dict[str, Any]) -> None:
    module = data["policy_class"]["__module__"]
    if module == DQN_POLICIES:
        return
    if own := re.fullmatch(r"(?:stable_baselines3|sb3_contrib)\.(?!common)(\w+)\.policies", module):
        algorithm = {"qrdqn": "QR-DQN", "td3": "TD3 or DDPG"}.get(own[1], own[1].upper())
    else:
        algorithm = next((name for key, name in TELLTALE_SETTINGS.items() if key in data), "")
    if "recurrent" in module:
        raise Unsupported("a RecurrentPPO policy (an LSTM), not DQN")
    if algorithm:
        raise Unsupported(f"the algorithm {algorithm}, not DQN")
    named = re.search(r"<function (?:\S+\.)?(\w+)\.\w+ at", str(data["policy_class"]))
    raise Unsupported(f"a custom policy class, {named[1] if named else 'defined'} in {module}")


def _observations(
    space: dict[str, Any], actions: int, scale_images: bool
) -> tuple[Layout, list[nn.Module]]:
    """The layout of a space, and the layers with which the library encodes it."""
    match _type_name(space):
        case "Discrete":
            return discrete_layout(int(space["n"]), actions), [OneHot(int(space["n"]))]
        case "MultiDiscrete":
            parts = [OneHot(int(values)) for values in re.findall(r"\d+", space["nvec"])]
            each = Apply(lambda x: torch.cat([part(x[:, i]) for i, part in enumerate(parts)], 1))
            return plain_layout((len(parts),), actions), [each]
        case "Box" | "MultiBinary":
            shape = tuple(space.get("_shape") or space["shape"])
            of_bytes = space["dtype"] == "uint8"
            is_image = of_bytes and len(shape) == 3 and _bounds(space) == ({0}, {255})
            axis = -1 if shape[-1] < shape[0] else 0
            layout = plain_layout(shape, actions, of_bytes=of_bytes, channel_axis=axis)
            return layout, [bytes_to_unit()] if is_image and scale_images else []
        case other:
            raise Unsupported(f"{other} observations")


def _bounds(space: dict[str, Any]) -> tuple[set[int], ...]:
    """The different lower and upper bounds of an integer Box."""
    printed = (str(space.get(f"{end}_repr") or space[end]) for end in ("low", "high"))
    return tuple(set(map(int, re.findall(r"\d+", bound))) for bound in printed)


def _q_network(weights: dict[str, Tensor], options: dict[str, Any]) -> list[nn.Module]:
    extractor = _class_path(options.get("features_extractor_class", ""))
    if extractor and extractor not in EXTRACTORS:
        raise Unsupported(f"a custom features extractor, {extractor}")
    parts: dict[str, nn.Module] = {}
    if "features_extractor.cnn.0.weight" in weights:
        parts["cnn"] = nn.Sequential(*nature_convolutions(weights, "features_extractor.cnn"))
        dense = dense_stack(weights, "features_extractor.linear", 0, nn.ReLU)
        parts["linear"] = nn.Sequential(*dense, nn.ReLU())
    head = nn.Sequential(*dense_stack(weights, "q_net", 0, _activation(options)))
    fill(nn.ModuleDict({"features_extractor": nn.ModuleDict(parts), "q_net": head}), weights)
    return [*parts.values(), nn.Flatten(), head]


def _activation(options: dict[str, Any]) -> Callable[[], nn.Module]:
    """One of PyTorch's activations, or a `functools.partial` of one, from how it was printed."""
    if "activation_fn" not in options:
        return nn.ReLU
    printed = options["activation_fn"]
    partial = re.fullmatch(r"functools\.partial\((<class '[\w.]+'>)(?:, (.*))?\)", printed)
    name, arguments = (partial[1], partial[2] or "") if partial else (printed, "")
    try:
        call = ast.parse(f"call({arguments})", mode="eval").body
        assert isinstance(call, ast.Call)
        keywords = {str(each.arg): ast.literal_eval(each.value) for each in call.keywords}
        values = map(ast.literal_eval, call.args)
        return functools.partial(ACTIVATIONS[_class_path(name)], *values, **keywords)
    except (KeyError, SyntaxError, ValueError, AssertionError):
        raise Unsupported(f"a custom activation, {_class_path(printed)}") from None


def _class_path(printed: str) -> str:
    return re.sub(r"^<class '(.*)'>$", r"\1", printed)


def _type_name(pickled: dict[str, Any]) -> str:
    return _class_path(pickled[":type:"]).rpartition(".")[2]
