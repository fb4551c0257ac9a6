"""Rasters as pictures. Colours are arrays of red, green and blue from 0 to 255."""

import base64
import io
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PIL import Image

from leadline.model.soundings import Array
from leadline.reporting.axes import Tick, ticks

#: Both darken steadily, so they read in grey and to colour-blind eyes.
DEPTH_COLOURS = ("#fdf0bd", "#bfe5a6", "#74cbab", "#45aab9", "#3f85bb", "#4560a8", "#45418a")
UNCERTAINTY_COLOURS = ("#eef3e6", "#f7dc94", "#f0a053", "#d55a45", "#932667", "#400f5c")
#: A share of a picture, and pixels.
_LEAST_FILLED, _MOST_GROWTH = 0.002, 10


class ColourScale(NamedTuple):
    colours: Sequence[str]
    low: float
    high: float
    #: Whether some values lie beyond the ends.
    clipped: bool

    @property
    def ticks(self) -> list[Tick]:
        """At percentages of the length."""
        return ticks(self.low, self.high, 0, 100, 7)

    def paint(self, values: Array) -> Array:
        stops = np.array([rgb(colour) for colour in self.colours])
        steps = np.linspace(0, len(stops) - 1, 256)
        table = np.column_stack([np.interp(steps, range(len(stops)), channel) for channel in stops.T])
        share = np.nan_to_num((values - self.low) / (self.high - self.low)).clip(0, 1)
        return np.asarray(table.astype("f4").take((share * 255).astype("u1"), axis=0))


def colour_scale(colours: Sequence[str], values: Array, trim: float) -> ColourScale:
    """Over all but the share `trim` at each end, so that one mast does not take all the colours."""
    known = values[np.isfinite(values)]
    low, high = np.quantile(known[:: len(known) // 50_000 + 1], [trim, 1 - trim]).tolist()
    high = max(high, low + 0.01, low + abs(low) * 1e-4)
    return ColourScale(colours, low, high, bool(known.min() < low or known.max() > high))


def rgb(colour: str) -> tuple[int, ...]:
    return tuple(bytes.fromhex(colour[1:]))


def too_sparse(filled: Array) -> bool:
    return bool(np.count_nonzero(filled) < _LEAST_FILLED * filled.size)


def enlarged(values: Array) -> Array:
    """Grow patches that would be specks on a map of distant places, until they can be seen."""
    for _ in range(_MOST_GROWTH):
        if not too_sparse(np.isfinite(values)):
            break
        padded = np.pad(values, 1, constant_values=np.nan)
        beside = np.fmin.reduce([padded[1:-1, :-2], padded[1:-1, 2:], padded[:-2, 1:-1], padded[2:, 1:-1]])
        values = np.where(np.isnan(values), beside, values)
    return values


def _slopes(depth: Array, cell: float) -> tuple[Array, Array]:
    """Downward to the east and to the south."""
    padded = np.pad(depth, 1, constant_values=np.nan)

    def slope(before: Array, after: Array) -> Array:
        one, other = depth - before, after - depth
        return np.asarray(np.nan_to_num(np.fmin(one, other) + np.fmax(one, other)) / (2 * cell))

    return slope(padded[1:-1, :-2], padded[1:-1, 2:]), slope(padded[:-2, 1:-1], padded[2:, 1:-1])


def exaggeration(depth: Array, cell: float) -> float:
    """What gentle relief needs to be seen."""
    usual = np.hypot(*_slopes(depth, cell))[np.isfinite(depth)]
    return min(max(0.5 / (float(np.quantile(usual[:: len(usual) // 50_000 + 1], 0.9)) + 1e-9), 1), 5)


def shading(depth: Array, cell: float, gain: float | None = None) -> Array:
    """Brightness under a sun in the north-west: 1 on level ground. Tiles of one map must share a `gain`."""
    gain = gain or exaggeration(depth, cell)
    east, south = _slopes(depth, cell)
    steepness = np.hypot(east, south)
    return np.asarray(((1 - 0.7 * gain * (east + south)) / np.sqrt(1 + (gain * steepness) ** 2)).clip(0, 1.4))


def shaded(colours: Array, light: Array) -> Array:
    return np.asarray(colours * (0.42 + 0.58 * light)[..., None])


def with_alpha(colours: Array, shown: Array) -> Array:
    """Bytes of red, green, blue and opacity; clear where `shown` is false."""
    pixels = np.empty((*shown.shape, 4), np.uint8)
    pixels[..., :3], pixels[..., 3] = colours.clip(0, 255), 255
    pixels *= shown[..., None]
    return pixels


def data_address(colours: Array, shown: Array) -> str:
    """A picture to be placed in the page itself."""
    return _address(Image.fromarray(with_alpha(colours, shown)))


def indexed_address(indices: Array, colours: Sequence[tuple[int, ...]]) -> str:
    """The same for few colours, in a quarter of the room. They count from 1, and 0 is clear."""
    image = Image.fromarray(indices.astype("u1"))
    image.putpalette([0, 0, 0, *(level for colour in colours for level in colour)])
    image.info["transparency"] = 0
    return _address(image)


def _address(image: Image.Image) -> str:
    file = io.BytesIO()
    image.save(file, "PNG", compress_level=1)
    return png_address(file.getvalue())


def png_address(png: bytes) -> str:
    return f"data:image/png;base64,{base64.b64encode(png).decode('ascii')}"
