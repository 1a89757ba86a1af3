"""The layers that turn a console's RAM into features."""

import torch
from torch import Tensor, nn
from torch.nn import functional

PERIODS = (256, 128, 64, 32, 16, 8)  # of the waves that spell out a distance
GATE_PACE = 5  # a gate speaks for thousands of weights, so it may learn faster than they do
FEWEST_PLACES = 8  # a byte with fewer values is more likely an echo of the joystick


class Bits(nn.Module):
    """Each byte as its 8 bits and its value, since RAM holds flags as well as quantities."""

    def __init__(self, live_bytes: list[int]) -> None:
        super().__init__()
        self.live: Tensor
        self.register_buffer("live", torch.tensor(live_bytes), persistent=False)
        values = torch.arange(256)[:, None]
        table = torch.cat([values >> torch.arange(8) & 1, values / 255], dim=1)
        self.table: Tensor
        self.register_buffer("table", 2 * table - 1, persistent=False)
        self.features = len(live_bytes) * table.shape[1]

    def forward(self, ram: Tensor) -> Tensor:
        return functional.embedding(self._bytes(ram), self.table).flatten(1)

    def _bytes(self, ram: Tensor) -> Tensor:
        return ram.index_select(1, self.live).round().clamp(0, 255).int()


class Offsets(Bits):
    """Each byte's bits, and its distance from the byte that the player steers.

    So "a shot is above the cannon" is learned once, and not again for every place. Most bytes are
    not places, and many do not matter at all: learned gates turn those down.
    """

    def __init__(self, live_bytes: list[int]) -> None:
        super().__init__(live_bytes)
        angles = 2 * torch.pi * torch.arange(256)[:, None] / torch.tensor(PERIODS)
        self.waves: Tensor
        self.register_buffer("waves", torch.cat([angles.sin(), angles.cos()], 1), persistent=False)
        self.steered: Tensor
        self.register_buffer("steered", torch.zeros(1, dtype=torch.int64))
        self.gates = nn.Parameter(torch.zeros(2 * len(live_bytes)))
        self.features += len(live_bytes) * self.waves.shape[1]

    def fit(self, before: Tensor, actions: Tensor, after: Tensor) -> None:
        """Find the steered byte: the one whose rises and falls depend most on the action."""
        values = self._bytes(before)
        moves = (self._bytes(after) - values).sign().float()
        taken = functional.one_hot(actions).float()
        by_action = taken.T @ moves / taken.sum(0).clamp(min=1)[:, None]
        places = 1 + values.sort(0).values.diff(dim=0).count_nonzero(0)
        self.steered[0] = (by_action[actions].var(0) * (places >= FEWEST_PLACES)).argmax()

    def forward(self, ram: Tensor) -> Tensor:
        values = self._bytes(ram)
        offsets = values - values.index_select(1, self.steered) & 255
        bits, waves = (GATE_PACE * self.gates.view(2, -1)).softmax(1) * len(self.live)
        spelled = [_spelled(values, self.table, bits), _spelled(offsets, self.waves, waves)]
        return torch.cat(spelled, dim=1)


def _spelled(values: Tensor, table: Tensor, gates: Tensor) -> Tensor:
    """Each value's row of the table, times its gate."""
    device = values.device.type
    if torch.is_autocast_enabled(device):  # these are the network's largest arrays
        table = table.to(torch.get_autocast_dtype(device))
    rows = functional.embedding(values, table).flatten(1)
    return rows * gates.repeat_interleave(table.shape[1]).to(rows)
