"""Each library's usual way to play each kind of game."""

from typing import Any, Literal, get_args

from pydantic import ValidationError

from retrorise.errors import invalid, unknown
from retrorise.tasks.atari import AtariTask
from retrorise.tasks.cartpole import CartPoleTask
from retrorise.tasks.catalogue import with_fields
from retrorise.tasks.conventions.consoles import ForeignAtari, ForeignRetro
from retrorise.tasks.conventions.environments import (
    CARTPOLE,
    CartPoleDifferences,
    ForeignCartPole,
    ForeignGym,
)
from retrorise.tasks.conventions.task import ForeignTask
from retrorise.tasks.gym import GymTask
from retrorise.tasks.layout import Layout
from retrorise.tasks.retro import RetroTask
from retrorise.tasks.task import Task

Library = Literal["Tensorforce", "Stable-Baselines3", "CleanRL"]
LIBRARIES: tuple[Library, ...] = get_args(Library)
Conventions = dict[str, Any]

# Settings that choose the game itself, so they keep the meaning that they have for our own agents.
GAME_SETTINGS = {"observe", "options", "step_cap", "integration", "state", "scenario", "buttons"}

ATARI_V0: Conventions = {"frame_skip": (2, 4), "sticky": 0.25}
ATARI_V5: Conventions = {"frame_skip": 4, "sticky": 0.25}
DEEPMIND: Conventions = {
    **{"frame_skip": 4, "max_pool": True, "noops": 30},
    **{"size": (84, 84), "grey": True, "stack": 4},
}
ATARI_STARTS: Conventions = {"fire": True, "restart_on_life_loss": True}
ARRANGEMENT: dict[Library | None, Conventions] = {
    "Stable-Baselines3": {"channels_first": True},
    "CleanRL": {"channels_first": True, "padding": "repeat", "shrink_first": True},
}
TENSORFORCE_NES_BUTTONS = {
    3: ("LEFT", "RIGHT", "FIRE"),
    6: ("NOOP", "LEFT", "RIGHT", "FIRE", "LEFT+FIRE", "RIGHT+FIRE"),
}


def played_like(
    library: Library | None, game: Task, agent: Layout | None, overrides: Conventions
) -> Task:
    """`game` by a library's conventions, or as it is where that library has none.

    `agent` is what the file says of its observations and actions, which settles some of them.
    """
    if library == "Tensorforce" and agent and _is_nes(game):
        usual = TENSORFORCE_NES_BUTTONS.get(agent.actions, ())
        overrides = {"buttons": usual, **overrides} if usual else overrides
    own = GAME_SETTINGS & type(game).model_fields.keys()
    game = with_fields(game, {name: overrides[name] for name in own & overrides.keys()})
    overrides = {name: value for name, value in overrides.items() if name not in own}

    kind, conventions = _usual(library, game, agent)
    if kind is None:
        return with_fields(game, overrides)
    settable = [name for name in kind.model_fields if name not in ("name", "game")]
    for name in overrides.keys() - settable:
        raise unknown(f"setting for {game.name} called", name, [*settable, *sorted(own)])
    fields = {"name": game.name, "game": game, **ARRANGEMENT.get(library, {})}
    try:
        return kind.model_validate(fields | conventions | overrides)
    except ValidationError as error:
        raise invalid(f"Bad setting for {game.name}", error) from None


def _usual(
    library: Library | None, game: Task, agent: Layout | None
) -> tuple[type[ForeignTask] | None, Conventions]:
    match game:
        case GymTask():
            # Stable-Baselines3 turns pictures itself. Otherwise they reach the agent as they come.
            turns = library == "Stable-Baselines3" and not (agent and agent.channel_axis)
            return ForeignGym, {"channels_first": turns}
        case _ if library is None:
            return None, {}
        case CartPoleTask(observe="state"):
            return ForeignCartPole, {"game": CARTPOLE}
        case CartPoleTask() if library == "Tensorforce":
            return CartPoleDifferences, {"game": CARTPOLE}
        case AtariTask() if library == "Tensorforce":
            return ForeignAtari, ATARI_V0
        case AtariTask():
            wrappers = _deepmind_wrappers(game, agent)
            return ForeignAtari, wrappers | ATARI_STARTS if wrappers else ATARI_V5
        case RetroTask():
            return ForeignRetro, {} if library == "Tensorforce" else _deepmind_wrappers(game, agent)
    return None, {}


def _deepmind_wrappers(game: AtariTask | RetroTask, agent: Layout | None) -> Conventions:
    """The wrappers make square grey screens. An agent that takes RAM or a raw screen had none."""
    if game.observe == "ram":
        return {}
    match agent and agent.frame_shape:
        case (frames, rows, columns) if rows == columns:
            return DEEPMIND | {"stack": frames, "size": (rows, columns)}
        case (3, _, _):
            return {}
    return DEEPMIND


def _is_nes(game: Task) -> bool:
    return isinstance(game, RetroTask) and game.locate().system() == "Nes"
