"""A run of pings laid out as images, one row a ping and one column a beam."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from leadline.bathymetry.cleaning.image_filters import fill_holes
from leadline.model.reasons import Reason
from leadline.model.soundings import Array, Soundings

#: With fewer pings or beams than these, the order tells too little and soundings are judged by place alone.
FEWEST_PINGS, FEWEST_BEAMS = 5, 16


@dataclass(frozen=True)
class Swath:
    """Images of one head. Holes, where `valid` is false, are filled from the beams beside them."""

    #: Each pixel's row in the soundings.
    rows: Array
    valid: Array
    depth: Array
    #: From the first sounding, in metres.
    east: Array
    north: Array
    #: From the sonar to the sounding.
    ray_east: Array
    ray_north: Array
    ray_down: Array

    @cached_property
    def range(self) -> Array:
        return np.asarray(np.sqrt(self.ray_east**2 + self.ray_north**2 + self.ray_down**2 + np.float32(1e-6)))


def swaths(soundings: Soundings) -> Iterator[Swath]:
    """A swath for each head that has enough pings and beams."""
    ping = soundings.ping
    # Rays need to know which way is down.
    if not soundings.in_ping_order or soundings.sign_assumed or ping is None or not len(soundings):
        return
    starts = np.flatnonzero(np.r_[True, ping[1:] != ping[:-1]])
    sizes = np.diff(starts, append=len(ping))
    # Extra detections follow the beams of their ping, and are no part of the image.
    extra = np.flatnonzero(soundings.reason == Reason.EXTRA_DETECTION)
    sizes -= np.searchsorted(extra, starts + sizes) - np.searchsorted(extra, starts)
    usable = np.logical_or.reduceat(~soundings.rejected, starts)
    heads = np.zeros(len(starts), "u1") if soundings.head is None else soundings.head[starts]
    for head in sorted(set(heads[usable].tolist())):
        chosen = np.flatnonzero(usable & (heads == head))
        if soundings.time is not None:
            chosen = chosen[np.argsort(soundings.time[starts[chosen]], kind="stable")]
        if len(chosen) >= FEWEST_PINGS and sizes[chosen].max() >= FEWEST_BEAMS:
            yield _swath(soundings, *_layout(soundings, starts[chosen], sizes[chosen]))


def _layout(soundings: Soundings, starts: Array, sizes: Array) -> tuple[Array, Array]:
    """Pings with fewer beams are spread over the same width, so that a column keeps to one direction."""
    width = int(sizes.max())
    rows = np.empty((len(starts), width), np.intp)
    valid = np.ones(rows.shape, bool)
    for size in set(sizes.tolist()):
        beams = np.arange(width) * size // width
        rows[sizes == size] = starts[sizes == size, None] + beams
        valid[sizes == size] = np.diff(beams, prepend=-1) > 0
    return rows, valid & ~soundings.rejected.take(rows)


def _swath(soundings: Soundings, rows: Array, valid: Array) -> Swath:
    def image(values: Array) -> Array:
        pixels = values.astype(np.float32, copy=False).take(rows)
        fill_holes(pixels, valid)
        return pixels

    first = rows.flat[np.argmax(valid)]
    depth = image(soundings.depth)
    east = image(soundings.easting - soundings.easting[first])
    north = image(soundings.northing - soundings.northing[first])
    columns = soundings.columns()
    if "ray_down" in columns:
        rays = image(columns["ray_east"]), image(columns["ray_north"]), image(columns["ray_down"])
    elif all(
        name in columns and np.isfinite(columns[name].take(rows[valid])).all()
        for name in ("beam_angle", "range")
    ):
        rays = _rays_from_angles(
            east, north, np.radians(image(columns["beam_angle"])), image(columns["range"])
        )
    else:
        rays = _guess_rays(east, north, depth)
    return Swath(rows, valid, depth, east, north, *rays)


def _rays_from_angles(east: Array, north: Array, angle: Array, slant: Array) -> tuple[Array, Array, Array]:
    """Each ping's starboard is the direction in which its soundings move as their angle grows."""
    across = slant * np.sin(angle)
    centred = across - across.mean(axis=1, keepdims=True)
    bearing = np.arctan2((centred * east).sum(axis=1), (centred * north).sum(axis=1))[:, None]
    return across * np.sin(bearing), across * np.cos(bearing), slant * np.cos(angle)


def _guess_rays(east: Array, north: Array, depth: Array) -> tuple[Array, Array, Array]:
    """With nothing to say where the sonar was: at the surface, above the middle of the ping."""
    middle = slice(max(east.shape[1] // 2 - 4, 0), east.shape[1] // 2 + 5)
    sonar_east, sonar_north = (np.median(axis[:, middle], axis=1, keepdims=True) for axis in (east, north))
    return east - sonar_east, north - sonar_north, depth
