"""Frames to MP4 or GIF, through the ffmpeg that comes in a wheel."""

import itertools
from collections.abc import Iterable
from contextlib import closing

import imageio_ffmpeg
import numpy as np

from retrorise.errors import RetroriseError
from retrorise.paths import PathLike, replacing, writable
from retrorise.rollout.episode import Episode
from retrorise.views.overlay import enlarged

VIDEOS = (".mp4", ".gif")
VIDEO_SIDE = 640
EVEN_SIDES = "pad=ceil(iw/2)*2:ceil(ih/2)*2"  # players need them
# A palette for each frame, so that a long game is never held in memory whole.
PALETTE = "split[a][b];[a]palettegen=stats_mode=single[p];[b][p]paletteuse=new=1:dither=none"
ENCODERS = {
    ".mp4": ("libx264", "yuv420p", ["-vf", EVEN_SIDES, "-preset", "veryfast", "-crf", "20"]),
    ".gif": ("gif", "pal8", ["-vf", PALETTE]),
}


def write_video(frames: Iterable[np.ndarray], path: PathLike, per_second: float) -> None:
    path = writable(path, *VIDEOS)
    codec, pixels, options = ENCODERS[path.suffix.lower()]
    first = next(frames := iter(frames))
    with replacing(path) as draft:
        encoder = imageio_ffmpeg.write_frames(
            str(draft.absolute()),
            first.shape[1::-1],
            fps=per_second,
            codec=codec,
            pix_fmt_out=pixels,
            quality=None,
            macro_block_size=1,
            output_params=options,
            ffmpeg_log_level="error",
        )
        with closing(encoder):
            encoder.send(None)
            for frame in itertools.chain([first], frames):
                encoder.send(np.ascontiguousarray(frame))


def save_episode(episode: Episode, path: PathLike) -> None:
    if episode.frames is None:
        raise RetroriseError(f"{episode.name} draws no pictures, so there is no video of it.")
    write_video((enlarged(f, VIDEO_SIDE) for f in episode.frames), path, episode.steps_per_second)
