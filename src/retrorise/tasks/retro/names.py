"""The names by which a console game is asked for."""

import re
from typing import Any

from pydantic import ValidationError

from retrorise.errors import invalid
from retrorise.paths import user_path
from retrorise.tasks.retro.integration import RAIDERS, SPACE_INVADERS
from retrorise.tasks.retro.task import RetroTask

SHOOTER = ("NOOP", "LEFT", "RIGHT", "FIRE", "LEFT+FIRE", "RIGHT+FIRE")

NAMED = {
    task.name: task
    for name, game in {"nes-space-invaders": SPACE_INVADERS, "nes-raiders": RAIDERS}.items()
    for task in (
        RetroTask(name=name, game=game, buttons=SHOOTER),
        RetroTask(name=f"{name}-ram", game=game, buttons=SHOOTER, observe="ram"),
    )
}

# Spelt out, so that an id is known for one even where stable-retro is not installed.
GAME_ID = re.compile(
    r".+-(32x|Arcade|Atari2600|GameBoy|GameGear|GbAdvance|GbColor|Genesis|N64|Nes|NintendoDs"
    r"|PCEngine|Saturn|SCD|Sms|Snes)(-v\d+)?",
    re.IGNORECASE,
)


def find(name: str, /, **fields: Any) -> RetroTask | None:
    """The task for a stable-retro id or an integration's folder, or None for any other name."""
    folder = user_path(name)
    if (folder / "data.json").is_file():
        name, fields = folder.resolve().name, {"integration": folder, **fields}
    elif not GAME_ID.fullmatch(name) and not fields.get("integration"):
        return None
    try:
        task = RetroTask.model_validate({"name": name, "game": name, **fields})
    except ValidationError as error:
        raise invalid(f"Cannot set up {name}", error) from error
    game = task.locate().game
    task = task.model_copy(update={"name": game, "game": game})
    return task.settled() if task.has_rom() else task
