"""RISE's masks: which cells each one keeps, and how cells cover an observation."""

import functools
import math
from typing import Protocol

import numpy as np
import torch
from torch import Tensor


def independent_cells(rows: int, cells: int, keep: float, luck: np.random.Generator) -> np.ndarray:
    return luck.random((rows, cells), np.float32) < keep


def orthogonal_cells(rows: int, cells: int, keep: float, luck: np.random.Generator) -> np.ndarray:
    """Each row alone is as random as `independent_cells`, but together they form a balanced design.

    Each cell follows its own column of a Hadamard matrix, with a random sign. So at keep 0.5 any
    two cells meet in all four ways equally often, and no cell's effect leaks into another's.
    `rows` is a power of two.
    """
    # Columns of the upper half come first: with those alone, no product of two is a third,
    # so pairs of cells that act together do not leak either.
    half = rows // 2
    columns = np.concatenate([half + luck.permutation(half), 1 + luck.permutation(half - 1)])
    bits = _hadamard(rows)[luck.permutation(np.resize(columns, cells))].T
    bits = bits ^ (luck.random(cells) < 0.5)
    return bits if keep == 0.5 else bits + luck.random(bits.shape, np.float32) < 2 * keep


@functools.cache
def _hadamard(size: int) -> np.ndarray:
    numbers = np.arange(size, dtype=np.uint16)
    return np.bitwise_count(numbers[:, None] & numbers) % 2 == 1


class Cover(Protocol):
    """How cells lie over an observation."""

    def touching(self, foreground: Tensor) -> Tensor:
        """Which cells, as a flat boolean tensor, cover any of the foreground."""

    def masks(self, cells: Tensor) -> Tensor:
        """`(n, cells)` to masks that broadcast over a batch of observations."""

    def maps(self, values: Tensor) -> Tensor:
        """A value for each action and cell, to a map for each action."""


class ShiftedGrid:
    """A coarse grid, enlarged bilinearly to one cell more than the screen and cropped at random."""

    def __init__(self, screen: Tensor, cells: tuple[int, int], luck: np.random.Generator) -> None:
        self._shape, self.cells = screen.shape, cells
        self.down, self.across = (  # each is (pixels, cells)
            _crop(side, count, luck).to(screen.device)
            for side, count in zip(screen.shape[:2], cells, strict=True)
        )

    def touching(self, foreground: Tensor) -> Tensor:
        return (self.down.T @ foreground.float() @ self.across > 0).flatten()

    def masks(self, cells: Tensor) -> Tensor:
        # With each column repeated, the product comes out with its channels already interleaved.
        across = self.across.T.repeat_interleave(self._shape[2], 1)
        return (self.down @ cells.unflatten(1, self.cells) @ across).view(-1, *self._shape)

    def maps(self, values: Tensor) -> Tensor:
        return self.down @ values.unflatten(1, self.cells) @ self.across.T


def _crop(side: int, cells: int, luck: np.random.Generator) -> Tensor:
    cell = math.ceil(side / cells)
    shift = int(luck.integers(cell))
    return _enlargement(cells, (cells + 1) * cell)[shift : shift + side]


@functools.cache
def _enlargement(cells: int, pixels: int) -> Tensor:
    """Linear interpolation as a `(pixels, cells)` matrix."""
    return torch.nn.functional.interpolate(torch.eye(cells)[None], pixels, mode="linear")[0].T


class Variables:
    """Each variable of a vector is a cell."""

    def touching(self, foreground: Tensor) -> Tensor:
        return foreground

    def masks(self, cells: Tensor) -> Tensor:
        return cells

    def maps(self, values: Tensor) -> Tensor:
        return values


class Frames(Variables):
    """Each frame of a stack of screens is a cell."""

    def __init__(self, screen: Tensor, frames: int) -> None:
        self._frames, self._channels = frames, screen.shape[2] // frames

    def touching(self, foreground: Tensor) -> Tensor:
        return foreground.any().expand(self._frames)

    def masks(self, cells: Tensor) -> Tensor:
        return cells.repeat_interleave(self._channels, 1)[:, None, None]
