"""RISE (Petsiuk, Das and Saenko, 2018), for every action at once.

    S(pixel) = 1/(pN) · Σ f(I∘Mᵢ) · Mᵢ(pixel)

Summed as written, this mostly counts how often each pixel happened to be kept, because an agent's
softmax hardly moves. Three changes keep its expectation and remove that noise: scores are centred,
cells that hide nothing are left out, and the masks form orthogonal blocks. Blocks are independent
of each other, so their spread gives the standard error.
"""

import math
from collections.abc import Callable

import numpy as np
import torch
from pydantic import Field, PositiveInt
from torch import Tensor

from retrorise.errors import RetroriseError
from retrorise.saliency.estimate import Estimate
from retrorise.saliency.masks import (
    Cover,
    Frames,
    ShiftedGrid,
    Variables,
    independent_cells,
    orthogonal_cells,
)
from retrorise.saliency.method import Method
from retrorise.saliency.shortcut import Shortcut
from retrorise.saliency.subject import Subject

USUAL_MASKS = 8192
USUAL_GRID = 28  # cells a side on a square screen, at the usual number of masks
SMALLEST_USUAL_BLOCK, LARGEST_BLOCK = 64, 1024
FEWEST_BLOCKS = 8


class Rise(Method):
    masks: int = Field(USUAL_MASKS, ge=16, le=2**24)
    grid: PositiveInt | tuple[PositiveInt, PositiveInt] | None = None
    keep: float = Field(0.5, gt=0, lt=1)
    frames: PositiveInt | None = None  # hide whole frames of a stack this deep, not places

    @torch.no_grad()
    def __call__(self, subject: Subject, luck: np.random.Generator) -> Estimate:
        new_cover, foreground = self._covers(subject, luck), subject.foreground
        q_under = _q_under_masks(subject, luck)
        rows = self._block_size(int(new_cover().touching(foreground).sum()))
        blocks = math.ceil(self.masks / rows)
        # Running means, so that memory does not grow with the masks.
        baseline, mean, squares = torch.zeros(3, 1, dtype=torch.float64, device=foreground.device)
        for block in range(1, blocks + 1):
            cover = new_cover()
            live = cover.touching(foreground)
            cells = self._cells(rows, live, luck)
            scores = subject.score(q_under(cover, cells).double())
            baseline = baseline + (scores.mean(0) - baseline) / block
            maps = cover.maps(self._effects(scores, baseline, cells, live)).double()
            surprise = maps - mean
            mean = mean + surprise / block
            squares = squares + surprise * (maps - mean)
        return self._estimate(mean, squares / (blocks * (blocks - 1)), baseline, rows, blocks)

    def _cells(self, rows: int, live: Tensor, luck: np.random.Generator) -> Tensor:
        cells = torch.zeros(len(live), rows, device=live.device)
        kept = orthogonal_cells(rows, int(live.sum()), self.keep, luck)
        cells[live] = torch.from_numpy(kept.T).to(cells)
        return cells.T.contiguous()

    def _effects(self, scores: Tensor, baseline: Tensor, cells: Tensor, live: Tensor) -> Tensor:
        """cov(score, cell kept) / p, for each action and cell."""
        return (scores - baseline).float().T @ (cells - self.keep) * live / (self.keep * len(cells))

    def _estimate(
        self, mean: Tensor, variance: Tensor, baseline: Tensor, rows: int, blocks: int
    ) -> Estimate:
        baseline = baseline.reshape(-1, *[1] * (mean.ndim - 1))
        maps, stderr, scores = (t.float().cpu().numpy() for t in (mean, variance.sqrt(), baseline))
        return Estimate(
            maps=maps, stderr=stderr, baseline=scores, masks=rows * blocks, blocks=blocks
        )

    def _block_size(self, live_cells: int) -> int:
        """A power of two: a row for each cell, so that they are orthogonal, if the masks allow it.

        Larger blocks would waste masks, because a block shares one shift.
        """
        enough = max(SMALLEST_USUAL_BLOCK, 2 ** live_cells.bit_length())
        return min(enough, LARGEST_BLOCK, 2 ** int(math.log2(self.masks / FEWEST_BLOCKS)))

    def _covers(self, subject: Subject, luck: np.random.Generator) -> Callable[[], Cover]:
        screen = subject.observation
        if not subject.is_screen:
            if self.grid or self.frames:
                raise RetroriseError("grid and frames are for screens; this is a vector.")
            return Variables
        if self.frames is not None:
            if screen.shape[2] % self.frames:
                raise RetroriseError(f"{screen.shape[2]} channels are not {self.frames} frames.")
            frames = Frames(screen, self.frames)
            return lambda: frames
        grid = self._grid(*screen.shape[:2])
        return lambda: ShiftedGrid(screen, grid, luck)

    def _grid(self, height: int, width: int) -> tuple[int, int]:
        if self.grid is None:
            # Square cells, as fine as this many masks can resolve.
            cells_a_side = USUAL_GRID * min(1, self.masks / USUAL_MASKS) ** (1 / 3)
            cell = max(1, round(math.sqrt(height * width) / cells_a_side))
            return math.ceil(height / cell), math.ceil(width / cell)
        grid = (self.grid, self.grid) if isinstance(self.grid, int) else self.grid
        if max(grid) > max(height, width):
            raise RetroriseError(f"grid={self.grid} is finer than the {height}×{width} screen.")
        return grid


class PublishedRise(Rise):
    """The sum as written, with independent masks on an 8×8 grid: for teaching."""

    masks: int = Field(2048, ge=16, le=2**24)

    def _cells(self, rows: int, live: Tensor, luck: np.random.Generator) -> Tensor:
        kept = independent_cells(rows, len(live), self.keep, luck)
        return torch.from_numpy(kept).to(live.device, torch.float32)

    def _effects(self, scores: Tensor, baseline: Tensor, cells: Tensor, live: Tensor) -> Tensor:
        published = scores.T @ cells.double() / (self.keep * len(cells))
        return (published - scores.mean(0)[:, None]).float()

    def _block_size(self, live_cells: int) -> int:
        return min(32, self.masks // FEWEST_BLOCKS)  # small, since a block shares one shift

    def _grid(self, height: int, width: int) -> tuple[int, int]:
        return (8, 8) if self.grid is None else super()._grid(height, width)


def _q_under_masks(
    subject: Subject, luck: np.random.Generator
) -> Callable[[Cover, Tensor], Tensor]:
    shortcut = subject.function.split and Shortcut(subject, subject.function.split)

    def q_under(cover: Cover, cells: Tensor) -> Tensor:
        if shortcut and isinstance(cover, ShiftedGrid):
            return shortcut.q_values(cover, cells)
        fill_rows = None
        if len(subject.fills) > 1:
            fill_rows = torch.from_numpy(luck.integers(len(subject.fills), size=len(cells)))
        return subject.q_masked(
            len(cells), lambda rows: cover.masks(cells[rows].clone()), fill_rows
        )

    return q_under
