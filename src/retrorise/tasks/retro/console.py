"""A console with a game in it: press buttons for a frame, then read its screen, RAM and score."""

import threading
import weakref
from collections.abc import MutableMapping
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np

from retrorise.errors import RetroriseError
from retrorise.tasks.retro.integration import Integration, stable_retro
from retrorise.tasks.retro.rules import Values

# A game goes on exactly from a save state on these systems, so many can take turns on one emulator.
EXACT_STATES = ("Nes", "Genesis")
FRAMES_TO_BOOT = 16
NES_CARTRIDGE_RAM = 0x6000
NO_BUTTONS = np.zeros(16, np.uint8)


class EmulatorBusy(RetroriseError):
    """This process's one emulator is playing something that cannot share it."""


class Emulator:
    """The one emulator that stable-retro allows a process. It lives while a console holds it."""

    lock = threading.RLock()
    _running: ClassVar[MutableMapping[tuple[Path, ...], "Emulator"]] = weakref.WeakValueDictionary()

    @classmethod
    def shared(cls, *files: Path) -> "Emulator":
        emulator = cls._running.get(files) or cls(*files)
        cls._running[files] = emulator
        return emulator

    def __init__(self, rom: Path, variables: Path, scenario: Path) -> None:
        try:
            self.core = stable_retro().RetroEmulator(str(rom))
        except RuntimeError as error:
            if "multiple emulator" in str(error):
                raise EmulatorBusy(
                    "stable-retro allows a process one emulator, and it is in use: "
                    "close your other stable-retro environment."
                ) from None
            raise RetroriseError(f"The emulator cannot load {rom}: is it a whole ROM?") from error
        self.data = stable_retro().data.GameData()
        self.core.configure_data(self.data)
        if rom.suffix == ".nes":
            self._clear_cartridge_ram()
        for _ in range(FRAMES_TO_BOOT):
            self.core.step()
        self.booted = self.core.get_state()
        self.player: weakref.ref[Console] | None = None
        if not self.data.load(str(variables), str(scenario)):
            del self.core  # the traceback would keep it loaded
            raise RetroriseError(f"{variables} must give each variable an address and a type.")

    def _clear_cartridge_ram(self) -> None:
        """The NES emulator leaves whatever was in that memory before, which differs each time."""
        memory = self.data.memory
        for first, block in memory.blocks.items():
            if first >= NES_CARTRIDGE_RAM:
                for address in range(first, first + len(block), 4):
                    memory.assign(address, "<u4", 0)


class Console:
    """One game. Any number can be open if `can_share`: each is put aside while another plays."""

    def __init__(
        self, integration: Integration, state: str | None = None, scenario: str = "scenario"
    ) -> None:
        self.system = integration.system()
        self._rules = integration.rules(scenario)
        start = integration.start_state(state)
        files = (integration.rom(), *map(integration.file, ("data.json", f"{scenario}.json")))
        open_emulator = Emulator.shared if can_share(integration, scenario) else Emulator
        with Emulator.lock:
            self._emulator = open_emulator(*files)
        self._start = self._saved = start or self._emulator.booted
        self._screen: np.ndarray | None = None
        self._judged: tuple[Values, Values] | None = None
        try:
            self._check(integration.game)
            self.reset()
        except BaseException:
            self.close()
            raise

    def reset(self) -> None:
        """Go back to the start state."""
        with Emulator.lock:
            self._take_turn().set_state(self._start)
            self._emulate(NO_BUTTONS)
            if self._rules.scripts:
                self._emulator.data.reset()
                self._emulator.data.update_ram()
            self.variables: dict[str, int] = self._emulator.data.lookup_all()

    def press(self, buttons: np.ndarray) -> tuple[float, bool]:
        """Hold a mask of buttons for one frame. Gives the reward, and whether the game is over."""
        with Emulator.lock:
            self._emulate(buttons)
            data = self._emulator.data
            before, self.variables = self.variables, data.lookup_all()
            if self._rules.scripts:
                data.update_ram()
                return data.current_reward(), data.is_done()
        if self._judged != (self.variables, before):  # on most frames nothing changes
            self._verdict = self._rules.judge(self.variables, before)
            self._judged = (self.variables, before)
        return self._verdict

    def screen(self) -> np.ndarray:
        """The last frame, `(H, W, 3)`, cropped as the scenario says."""
        with Emulator.lock:
            if self._screen is None:
                core = self._emulator.core
                x, y, width, height = self._emulator.data.crop_info()
                rows = slice(y, y + height if height else None)
                columns = slice(x, x + width if width else None)
                self._screen = core.get_screen()[rows, columns]
                if turns := core.get_rotation():
                    self._screen = np.rot90(self._screen, turns)
            return self._screen

    def memory(self) -> dict[int, bytes]:
        """Each block of memory under its first address, lowest first."""
        with Emulator.lock:
            self._take_turn()
            return self._emulator.data.memory.blocks

    def ram(self) -> np.ndarray:
        """All the blocks, joined. The NES gives 10,240 bytes: its own 2,048, then a cartridge's."""
        return np.frombuffer(bytearray().join(self.memory().values()), np.uint8)

    def close(self) -> None:
        vars(self).pop("_emulator", None)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _emulate(self, buttons: np.ndarray) -> None:
        core = self._take_turn()
        self._screen = None
        core.set_button_mask(buttons, 0)
        core.step()

    def _take_turn(self) -> Any:
        emulator = self._emulator
        player = emulator.player() if emulator.player else None
        if player is not self:
            if player is not None and hasattr(player, "_emulator"):
                player.screen()  # a save state does not hold it
                player._saved = emulator.core.get_state()
            emulator.player = None  # so that an interrupt here spoils no game
            emulator.core.set_state(self._saved)
            emulator.player = weakref.ref(self)
        return emulator.core

    def _check(self, game: str) -> None:
        with Emulator.lock:
            if not self._take_turn().set_state(self._start):
                raise RetroriseError(f"The start state of {game} was not saved from this ROM.")
        if missing := self._rules.names() - set(self._emulator.data.lookup_all()):
            raise RetroriseError(
                f"The scenario of {game} reads {', '.join(sorted(missing))}, which its data.json "
                "must give a type and an address in the console's memory."
            )


def can_share(integration: Integration, scenario: str) -> bool:
    """A Lua script remembers things that no save state holds, so it needs a process to itself."""
    return integration.system() in EXACT_STATES and not integration.rules(scenario).scripts
