"""Adam, and SOAP (Vyas et al., 2024): Adam along the principal axes of each layer's gradients.

Neighbouring pixels and frames are nearly alike, so a few directions swamp a layer's gradient, and
Adam crawls along the rest. Along the principal axes it can give each direction a pace of its own.
"""

import numpy as np
import torch
from torch import Tensor, nn

from retrorise.agents.archive import section

WIDEST_ROTATED = 400  # a layer's axes cost the square of its inputs or outputs, at every update
UPDATES_PER_AXES = 40
MEMORY = 0.99  # of the covariances, and of Adam's second moment along their axes
LONGEST_STRIDE = 3  # times the rate; new axes inherit second moments that may be too small


class Rotation:
    """A layer's weights as Adam sees them. Adam moves `stride`, which is then turned back."""

    def __init__(self, weights: Tensor) -> None:
        self.weights = weights
        self.stride = weights.new_zeros(_matrix(weights).shape)
        self.axes = [torch.eye(side, device=weights.device) for side in self.stride.shape]
        self.covariances = [torch.zeros_like(axes) for axes in self.axes]

    def take_gradient(self, momentum: Tensor, find_axes: bool) -> None:
        assert self.weights.grad is not None
        gradient, self.weights.grad = _matrix(self.weights.grad), None
        for covariance, rows in zip(self.covariances, (gradient, gradient.T), strict=True):
            covariance.addmm_(rows, rows.T, beta=MEMORY, alpha=1 - MEMORY)
        if find_axes:
            self._find_axes(momentum)
        self.stride.grad = self._along_axes(gradient)

    def move(self, rate: float) -> None:
        self.stride.clamp_(-LONGEST_STRIDE * rate, LONGEST_STRIDE * rate)
        _matrix(self.weights).add_(self._as_weights(self.stride))
        self.stride.zero_()

    def _find_axes(self, momentum: Tensor) -> None:
        unturned = self._as_weights(momentum)
        for axes, covariance in zip(self.axes, self.covariances, strict=True):
            # A diverged run is reported by the learner, and must not fail here first.
            axes.copy_(torch.linalg.eigh(covariance.nan_to_num().double()).eigenvectors)
        momentum.copy_(self._along_axes(unturned))

    def _along_axes(self, matrix: Tensor) -> Tensor:
        return self.axes[0].T @ matrix @ self.axes[1]

    def _as_weights(self, matrix: Tensor) -> Tensor:
        return self.axes[0] @ matrix @ self.axes[1].T


class Optimiser:
    """Moves a network's weights: the matrices in `rotated` by SOAP, and the rest by Adam."""

    def __init__(self, network: nn.Module, rotated: nn.Module | None = None) -> None:
        self.rate = 0.0
        self._rotations = [
            Rotation(weights)
            for weights in (rotated.parameters() if rotated else ())
            if weights.ndim > 1 and max(_matrix(weights).shape) <= WIDEST_ROTATED
        ]
        taken = {rotation.weights for rotation in self._rotations}
        plain = [weights for weights in network.parameters() if weights not in taken]
        strides = [rotation.stride for rotation in self._rotations]
        self._moved = [*plain, *strides]
        self._adam = torch.optim.Adam(
            [{"params": plain, "eps": 1e-6}, {"params": strides, "eps": 1e-8}],
            betas=(0.9, MEMORY if rotated else 0.999),
            fused=True,
        )

    @torch.no_grad()
    def step(self, updates: int) -> None:
        """Follow the gradients, and clear them. `updates` is how many steps came before."""
        for rotation in self._rotations:
            momentum = self._adam.state[rotation.stride].get("exp_avg", rotation.stride)  # or 0
            rotation.take_gradient(momentum, find_axes=updates % UPDATES_PER_AXES == 0)
        for group in self._adam.param_groups:
            group["lr"] = self.rate
        self._adam.step()
        self._adam.zero_grad()
        for rotation in self._rotations:
            rotation.move(self.rate)

    def state(self) -> dict[str, np.ndarray]:
        tensors = self._rotations_state()
        for index, weights in enumerate(self._moved):
            moments = self._adam.state[weights]
            tensors |= {f"adam/{index}/{name}": moment for name, moment in moments.items()}
        return {name: tensor.cpu().numpy() for name, tensor in tensors.items()}

    def restore(self, state: dict[str, np.ndarray]) -> None:
        for name, tensor in self._rotations_state().items():
            tensor.copy_(torch.from_numpy(state[name]))
        for index, weights in enumerate(self._moved):
            # Fused Adam needs each moment laid out in memory exactly as its weights are.
            self._adam.state[weights] = {
                name: torch.tensor(moment, device=weights.device)
                if name == "step"
                else torch.empty_like(weights).copy_(torch.from_numpy(moment))
                for name, moment in section(state, f"adam/{index}").items()
            }

    def _rotations_state(self) -> dict[str, Tensor]:
        return {
            f"soap/{index}/{name}/{side}": tensor
            for index, rotation in enumerate(self._rotations)
            for name in ("axes", "covariances")
            for side, tensor in enumerate(getattr(rotation, name))
        }


def _matrix(weights: Tensor) -> Tensor:
    """A view of a layer's weights, outputs by inputs. Convolutions must lie channels-last."""
    return (weights.movedim(1, -1) if weights.ndim == 4 else weights).view(len(weights), -1)
