"""The two kinds of emulator behind one small interface, a frame at a time."""

from typing import Protocol

import numpy as np

from retrorise.tasks.atari import AtariTask
from retrorise.tasks.layout import Layout
from retrorise.tasks.retro import RetroTask, memory
from retrorise.tasks.retro.buttons import button_masks
from retrorise.tasks.retro.console import NO_BUTTONS


class Machine(Protocol):
    names: Layout  # of the actions, and of RAM's bytes
    luck: np.random.Generator

    def reset(self, seed: int | None) -> None: ...

    def press(self, action: int | None) -> tuple[float, bool]:
        """Play a frame, with nothing held for None. Gives the reward, and whether it is over."""

    def screen(self) -> np.ndarray: ...

    def ram(self) -> np.ndarray: ...

    def lives(self) -> int: ...

    def close(self) -> None: ...


class AtariMachine:
    """Seeded as Gymnasium's Atari environments are, so that a seed gives the same game here."""

    def __init__(self, game: AtariTask, sticky: float, all_actions: bool) -> None:
        import ale_py

        self.names = game.layout()
        self._env = ale_py.AtariEnv(game.rom, repeat_action_probability=sticky)
        self._ale = ale = self._env.ale
        self._actions = ale.getLegalActionSet() if all_actions else ale.getMinimalActionSet()
        action_names = tuple(action.name for action in self._actions)
        self.names = self.names.model_copy(update={"action_names": action_names})
        self.luck = self._env.np_random

    def reset(self, seed: int | None) -> None:
        self._env.reset(seed=seed)
        self.luck = self._env.np_random

    def press(self, action: int | None) -> tuple[float, bool]:
        return self._ale.act(self._actions[action or 0]), self._ale.game_over()

    def screen(self) -> np.ndarray:
        return self._ale.getScreenRGB()

    def ram(self) -> np.ndarray:
        return self._ale.getRAM()

    def lives(self) -> int:
        return self._ale.lives()

    def close(self) -> None:
        self._env.close()


class RetroMachine:
    def __init__(self, game: RetroTask, sticky: float) -> None:
        self._masks = button_masks(game.locate().system(), game.settled().buttons)
        self._console = game.open_console()
        self.screen, self.ram = self._console.screen, self._console.ram
        self.close = self._console.close
        every_byte = (
            tuple(memory.all_addresses(self._console).tolist()) if game.observe == "ram" else ()
        )
        self.names = game.model_copy(update={"addresses": every_byte}).layout()
        self._sticky, self._held = sticky, NO_BUTTONS
        self.luck = np.random.default_rng()

    def reset(self, seed: int | None) -> None:
        self._console.reset()
        self._held = NO_BUTTONS
        if seed is not None:
            self.luck = np.random.default_rng(seed)

    def press(self, action: int | None) -> tuple[float, bool]:
        if self.luck.random() >= self._sticky:
            self._held = NO_BUTTONS if action is None else self._masks[action]
        return self._console.press(self._held)

    def lives(self) -> int:
        return self._console.variables.get("lives", 0)
