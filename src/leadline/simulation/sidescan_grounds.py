"""Seabeds for a side-scan search, with relief in metres whatever the size of the cell."""

from dataclasses import dataclass

import numpy as np

from leadline.model.soundings import Array
from leadline.simulation.chance import Random, between, happens
from leadline.simulation.multibeam import ORIGIN
from leadline.simulation.planted import Planted
from leadline.simulation.seabed import SIDE, Seabed
from leadline.simulation.sidescan_bottom import patches, sediment, surface


@dataclass(frozen=True)
class Ground:
    seabed: Seabed
    backscatter: Array
    #: From 0 to 1 on the seabed's cells, for "rock", "sand waves" and "ripples" in that order.
    covers: dict[str, Array]

    def kind_at(self, easting: float, northing: float) -> str:
        covers = ((name, Seabed(cover, self.seabed.cell)) for name, cover in self.covers.items())
        return next((name for name, cover in covers if cover.depth(easting, northing) > 0.5), "plain")


def make_ground(random: Random, kind: str, depth: float, cell: float, altitude: float) -> Ground:
    """Mostly of one `kind`, with slopes and hollows that a sonar at `altitude` can clear."""
    bare, backscatter = np.zeros((SIDE, SIDE)), sediment(random, cell)
    covers = {"rock": bare, "sand waves": bare, "ripples": bare}
    heights = surface(random, SIDE, SIDE / 2, 3.0) * altitude * between(random, 0.005, 0.06)
    heights += _along(random) * cell * between(random, 0.001, 0.03)
    if kind in ("rock", "sand waves"):
        cover = patches(random, SIDE / 3, random.uniform(0.85, 0.99), 6 if kind == "rock" else 2)
        relief = _rock(random, cell) if kind == "rock" else _sand_waves(random, cell)
        limit = 0.3 * altitude
        covers[kind], heights = cover.astype("f8"), heights + cover * limit * np.tanh(relief / limit)
        if kind == "sand waves":  # Shell and gravel gather in the troughs, or mud does.
            backscatter *= np.exp(cover * relief / relief.std() * random.uniform(-0.35, 0.2))
    if kind == "ripples" or happens(random, 0.4):
        share = random.uniform(0.6, 0.98) if kind == "ripples" else random.uniform(0.05, 0.4)
        covers["ripples"] = patches(random, between(random, 20, 150) / cell, share, 3).astype("f8")
    if happens(random, 0.25):
        for east, north in random.uniform(0.15, 0.85, (random.integers(3, 25), 2)) * SIDE * cell:
            radius = between(random, 1, 5)
            window, pockmark = _hollow(cell, east, north, radius, radius, 0.0)
            heights[window] -= pockmark * radius * between(random, 0.05, 0.25)
    return Ground(Seabed((depth - heights).astype("f8"), cell), backscatter, covers)


def scour(random: Random, ground: Ground, thing: Planted, current: float) -> None:
    """Dig the pit that a current on the bearing `current` leaves in an object's lee, floored with shell."""
    width = 0.4 * (thing.width + min(thing.length, 2 * thing.width))
    length = width * between(random, 1.2, 4)
    east = thing.easting - ORIGIN[0] + 0.6 * length * np.sin(current)
    north = thing.northing - ORIGIN[1] + 0.6 * length * np.cos(current)
    window, pit = _hollow(ground.seabed.cell, east, north, length, width, current)
    ground.seabed.depths[window] += pit * min(thing.height, width) * random.uniform(0.1, 0.4)
    ground.backscatter[window] *= 1 + pit * random.uniform(-0.5, 2)


def _hollow(
    cell: float, east: float, north: float, length: float, width: float, turn: float
) -> tuple[tuple[slice, slice], Array]:
    """Some rows and columns of the raster, and on them a bowl of depth 1."""
    low, high = (
        np.clip((np.array([north, east]) + way * length) / cell, 0, SIDE).astype(int) for way in (-2, 2)
    )
    window = slice(low[0], high[0]), slice(low[1], high[1])
    y, x = np.arange(low[0], high[0])[:, None] * cell - north, np.arange(low[1], high[1]) * cell - east
    along, across = x * np.sin(turn) + y * np.cos(turn), x * np.cos(turn) - y * np.sin(turn)
    return window, np.exp(-1.5 * ((along / length) ** 2 + (across / width) ** 2))


def _along(random: Random) -> Array:
    """Cells from the middle of the raster, on a random bearing."""
    cells, turn = np.arange(SIDE, dtype="f4") - SIDE / 2, np.float32(random.uniform(0, 2 * np.pi))
    return np.asarray(cells * np.cos(turn) + cells[:, None] * np.sin(turn))


def _sand_waves(random: Random, cell: float) -> Array:
    """Sinuous crests with a steep lee, 3 to 40 m apart and up to 2 m high."""
    wavelength = between(random, max(3, 7 * cell), 40)
    wander = surface(random, SIDE, wavelength / cell * between(random, 4, 10), 3.2)
    phase = (_along(random) * cell / wavelength + random.uniform(0.15, 0.6) * wander) % 1
    lee = random.uniform(0.18, 0.45)
    profile = np.minimum(phase / lee, (1 - phase) / (1 - lee)) ** random.uniform(1, 1.8) - 0.45
    # Short crests are the ones that look like objects.
    uneven = np.clip(
        1 + 0.4 * surface(random, SIDE, between(random, 1.5, 6) * wavelength / cell, 3.2), 0.1, 1.6
    )
    return np.asarray(profile * uneven * min(wavelength * between(random, 0.035, 0.09), 1.3))


def _rock(random: Random, cell: float) -> Array:
    """Outcrop: ridges and gullies, mostly broken into ledges of up to a metre."""
    size = between(random, 15, 60)
    relief = surface(random, SIDE, size / cell, random.uniform(2.0, 2.5), between(random, 1, 3))
    if happens(random, 0.4):
        relief = 1.3 - 1.6 * np.abs(relief)
    heights = relief * size * between(random, 0.006, 0.02)
    if happens(random, 0.7):
        beds = surface(random, SIDE, 2 * size / cell, 2.5, between(random, 1, 4)) * between(random, 0.7, 2.5)
        heights += (np.round(beds) - 0.7 * beds) * between(random, 0.2, 1.0)
    return np.asarray(heights + 0.3)
