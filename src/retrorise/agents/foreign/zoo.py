"""What lies beside a Stable-Baselines3 zip: the RL Zoo's records, and VecNormalize's statistics."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import yaml

from retrorise.agents.foreign.saved import Saved, Unsupported
from retrorise.errors import RetroriseError

ATARI_WRAPPER = "stable_baselines3.common.atari_wrappers.AtariWrapper"
ATARI_WRAPPER_CONVENTIONS = {
    "noop_max": "noops",
    "frame_skip": "frame_skip",
    "terminal_on_life_loss": "restart_on_life_loss",
    "action_repeat_probability": "sticky",
}
GYMNASIUM_ID = re.compile(r"(\w+/)?\w[\w-]*-v\d+")
EARLIER_AGENT = re.compile(r"best_model|.+_\d+_steps")
STATISTICS = re.compile(r"vec_?norm|obs_rms", re.IGNORECASE)
NOTHING: tuple[object, ...] = (None, "", "null", "None", "false", "False", {}, [])


def final_agent(zips: list[Path]) -> list[Path]:
    """As the Zoo chooses: the agent at the end of the run, over its best and its checkpoints."""
    zips = [file for file in zips if file.name != "train_eval_metrics.zip"]  # a hub's logs
    final = [file for file in zips if not EARLIER_AGENT.fullmatch(file.stem)]
    return final or [file for file in zips if file.stem == "best_model"] or zips


def with_records(saved: Saved, path: Path) -> Saved:
    """Add the game and wrappers that the Zoo recorded. Refuse an agent that used VecNormalize."""
    folders = _nearby_folders(path)
    records = next(filter(_holds_records, folders), None)
    config = _read(records / "config.yml") if records else {}
    _refuse_normalisation(config, folders)
    if records is None:
        return saved

    arguments = _read(records / "args.yml")
    game = arguments.get("env", "")
    conventions = {"stack": config["frame_stack"]} if "frame_stack" in config else {}
    unknown = [
        f"{name}={value}"
        for source in (config, arguments)
        if isinstance(source.get("env_kwargs"), dict)
        for name, value in source["env_kwargs"].items()
        if name != "render_mode"
    ]
    for name, options in _wrappers(config):
        if name != ATARI_WRAPPER:
            unknown.append(name)
        elif game and not game.endswith("NoFrameskip-v4"):
            unknown.append(f"AtariWrapper on top of the rules of {game}")
        else:
            known = ATARI_WRAPPER_CONVENTIONS
            conventions |= {known[key]: value for key, value in options.items() if key in known}
    game = game if GYMNASIUM_ID.fullmatch(game) else None  # never a path, which could start a game
    return replace(saved, caveat="", game=game, conventions=conventions, own_wrappers=unknown)


def _nearby_folders(path: Path) -> list[Path]:
    """A run keeps its records in a folder named after the game, and a model hub beside the zip."""
    run = path.parent
    inner = run.glob("*-v[0-9]*") if EARLIER_AGENT.fullmatch(path.stem) else [run / path.stem]
    return [folder for folder in (*sorted(inner), run) if folder.is_dir()]


def _holds_records(folder: Path) -> bool:
    config = folder / "config.yml"
    return config.is_file() and (
        (folder / "args.yml").is_file() or b"collections.OrderedDict" in config.read_bytes()
    )


def _refuse_normalisation(config: dict[str, Any], folders: list[Path]) -> None:
    thing = "observation normalisation that is kept elsewhere, by VecNormalize"
    if "normalize" in config:
        # A flag, or VecNormalize's arguments as a mapping or as Python source.
        rewards_only = re.search(r"norm_obs\W+false", str(config["normalize"]), re.IGNORECASE)
        if config["normalize"] not in NOTHING and not rewards_only:
            raise Unsupported(thing)
        return
    for file in (file for folder in folders for file in folder.glob("*.pkl")):
        if STATISTICS.search(file.name):
            raise Unsupported(
                f"{thing} in {file.name} (if that is another agent's, or scales only rewards, "
                "move it away)"
            )


def _read(path: Path) -> dict[str, Any]:
    """The Zoo tags its files as Python objects. This loader builds none, and leaves values text."""
    if not path.is_file():
        return {}
    try:
        content = yaml.load(path.read_bytes(), yaml.BaseLoader)
    except yaml.YAMLError as error:
        raise RetroriseError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from error
    return dict(content[0] if isinstance(content, list) else content)


def _wrappers(config: dict[str, Any]) -> list[tuple[str, dict[str, Any]]]:
    """Each is written as a name, or as a name that maps to its arguments."""
    found: list[Any] = []
    for listed in (config.get("env_wrapper"), config.get("vec_env_wrapper")):
        for wrapper in listed if isinstance(listed, list) else [listed]:
            if wrapper not in NOTHING:
                found += wrapper.items() if isinstance(wrapper, dict) else [(wrapper, {})]
    return found
