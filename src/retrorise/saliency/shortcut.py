"""RISE without making the masked screens, for a network that begins with a convolution.

A mask is linear in its cells, and so is the first convolution of the masked screen. So that layer's
answer to each cell is worked out once for a block, and each mask is then one small matrix product.
"""

import torch
from torch import Tensor
from torch.nn import functional

from retrorise.saliency.masks import ShiftedGrid
from retrorise.saliency.subject import SplitNetwork, Subject, checked

MASKS_PER_PASS = 256


class Shortcut:
    """In the products, r, c and o are the layer's rows, columns and filters; y, x and f are its
    kernel's rows, columns and channels; and i and j are the grid's rows and columns.
    """

    def __init__(self, subject: Subject, network: SplitNetwork) -> None:
        self._network, self._rows = network, subject.batch_size or MASKS_PER_PASS
        patches = self._windows(self._windows(subject.observation - subject.fills[0], 0), 1)
        self._by_pixel = torch.einsum("rcfyx,ofyx->rycxo", patches, network.weights).contiguous()
        self._all_hidden = network.first(subject.as_given(subject.fills))[0].permute(1, 2, 0)

    def q_values(self, grid: ShiftedGrid, cells: Tensor) -> Tensor:
        down, across = self._windows(grid.down, 0), self._windows(grid.across, 0)
        # Each of the layer's rows sees only a band of the grid's rows.
        seen = down.any(2)
        band = seen.argsort(dim=1, descending=True, stable=True)[:, : int(seen.sum(1).max())]
        in_band = down.take_along_dim(band[..., None], dim=1)
        by_row = torch.einsum("riy,rycxo->ricxo", in_band, self._by_pixel)
        by_cell = torch.einsum("cjx,ricxo->rijco", across, by_row).to(self._network.dtype)
        # The answer to the fill is one more cell, which every mask keeps.
        answers = torch.cat([by_cell.flatten(1, 2), self._all_hidden[:, None].to(by_cell)], dim=1)
        kept = cells.to(answers).unflatten(1, grid.cells)[:, band].flatten(2)
        kept = functional.pad(kept, (0, 1), value=1)
        return torch.cat([self._finish(part, answers) for part in kept.split(self._rows)])

    def _finish(self, kept: Tensor, answers: Tensor) -> Tensor:
        maps = answers.new_empty(len(kept), *self._all_hidden.shape)
        torch.bmm(kept.transpose(0, 1), answers.flatten(2), out=maps.flatten(2).transpose(0, 1))
        return checked(self._network.rest(maps.permute(0, 3, 1, 2)), len(kept))

    def _windows(self, values: Tensor, axis: int) -> Tensor:
        """What the kernel covers at each of its places along an axis, as a new last axis."""
        padding = [0, 0] * (values.ndim - 1 - axis) + [self._network.padding] * 2
        kernel = self._network.weights.shape[2]
        return functional.pad(values, padding).unfold(axis, kernel, self._network.stride)
