"""CartPole's screens. Lengths are in the pixels of Gymnasium's 400×600 picture."""

import numpy as np
from PIL import Image

WIDTH, PIXELS_PER_METRE = 600, 125
ROWS = slice(160, 320)  # all that ever moves
SHRINK = 5
STRIP = (32, 120)
CROP = (40, 90)

TRACK_ROW, AXLE_ROW = 299.5, 292.5
POLE_GREY, AXLE_GREY = 161, 139
REACH = 10  # columns of the strip, either side of the cart, that a leaning pole can touch


def draw_strips(positions: np.ndarray, angles: np.ndarray) -> np.ndarray:
    """Gymnasium's pictures of the whole track, grey and scaled down: `(n, 1, 32, 120)`.

    Each pixel takes a shape's colour by the share of it that the shape covers, so movements far
    smaller than a pixel still show.
    """
    carts = (WIDTH / 2 + PIXELS_PER_METRE * positions).astype(np.float32)[:, None, None]
    first = (carts // SHRINK - REACH).clip(0, STRIP[1] - 2 * REACH).astype(int)
    columns = first + np.arange(2 * REACH)
    rows = ROWS.start + SHRINK * (np.arange(STRIP[0], dtype=np.float32)[:, None] + 0.5)
    right, up = SHRINK * (columns.astype(np.float32) + 0.5) - carts, AXLE_ROW - rows
    sin, cos = (f(angles).astype(np.float32)[:, None, None] for f in (np.sin, np.cos))

    track = 255 * (1 - _cover(rows - TRACK_ROW, 1))
    grey = track * (1 - _cover(right, 51) * _cover(rows - TRACK_ROW, 31))
    pole = _cover(right * cos - up * sin, 11) * _cover(right * sin + up * cos - 57.5, 126)
    grey += pole * (POLE_GREY - grey)
    grey += _cover(right, 9) * _cover(up, 9) * (AXLE_GREY - grey)

    strips = np.empty((len(positions), *STRIP), np.uint8)
    strips[:] = np.rint(track)
    np.put_along_axis(strips, columns, np.rint(grey).astype(np.uint8), axis=2)
    return strips[:, None]


def _cover(distance: np.ndarray, width: float) -> np.ndarray:
    """The share of a strip pixel under a band of this width, whose middle is `distance` away."""
    return ((width + SHRINK) / 2 - np.abs(distance)).clip(0, min(width, SHRINK)) / SHRINK


def around_cart(picture: np.ndarray, position: float) -> np.ndarray:
    """The window, 60% of the picture wide, that follows the cart and stops at the edges."""
    window = int(0.6 * WIDTH)
    cart = int(WIDTH / 2 + PIXELS_PER_METRE * position)
    left = min(max(cart - window // 2, 0), WIDTH - window)
    return picture[ROWS, left : left + window]


def scale_crop(window: np.ndarray) -> np.ndarray:
    return np.asarray(Image.fromarray(window).resize(CROP[::-1], Image.Resampling.BICUBIC))
