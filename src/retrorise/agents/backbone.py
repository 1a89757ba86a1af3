"""A frozen pretrained network that turns a picture into features."""

from typing import Any, Self

import torch
from torch import nn

from retrorise.errors import RetroriseError, import_extra

WEIGHTS = "mobilenetv3_small_100.lamb_in1k"  # timm's; Apache-2.0, 10 MB
# The map is taken at one cell per 16 pixels, with 48 channels. Later ones are too coarse to aim
# by, and the usual pooled features do not say where anything is.
STAGES, CHANNELS, STRIDE = 4, 48, 16
MOST_CELLS = 14  # along each side: a larger frame's map is pooled down to this


class Backbone(nn.Module):
    """Frames of 0 to 255, `(N, C, H, W)`, to `(N, features)`. Gradients reach the frames.

    Three channels are one colour picture. Any other number are that many grey ones.
    """

    def __init__(self, frame_shape: tuple[int, ...]) -> None:
        super().__init__()
        channels, *sides = frame_shape
        self.colours = 3 if channels == 3 else 1
        rows, columns = (min(-(-side // STRIDE), MOST_CELLS) for side in sides)
        self.features = channels // self.colours * CHANNELS * rows * columns
        mobilenet = _pretrained()
        stem = mobilenet.conv_stem, mobilenet.bn1
        self.stages = nn.Sequential(*stem, *mobilenet.blocks[:STAGES])
        self.pool = nn.AdaptiveAvgPool2d((rows, columns))
        for name in ("mean", "std"):
            values = torch.tensor(mobilenet.pretrained_cfg[name])
            self.register_buffer(name, 255 * values.view(3, 1, 1), persistent=False)
        self.requires_grad_(False).eval()

    def train(self, mode: bool = True) -> Self:
        return super().train(False)  # or its batch normalisation would drift

    def forward(self, frames: torch.Tensor) -> torch.Tensor:
        pictures = frames.reshape(-1, self.colours, *frames.shape[2:])
        scaled = (pictures - self.get_buffer("mean")) / self.get_buffer("std")
        feature_map = self.stages(scaled.contiguous(memory_format=torch.channels_last))
        return self.pool(feature_map).reshape(len(frames), self.features)


def _pretrained() -> Any:
    timm = import_extra("timm", "desktop")
    try:
        with torch.random.fork_rng(devices=[]):  # building it must not shift a seeded run
            return timm.create_model(WEIGHTS, pretrained=True)
    except (OSError, RuntimeError) as error:
        raise RetroriseError(
            f"Cannot fetch the pretrained {WEIGHTS} from Hugging Face ({error}). Its first use "
            'needs a connection; network="conv" learns from scratch without one.'
        ) from error
