"""Seabeds: landforms added together on one raster."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from leadline.model.compiled import kernel
from leadline.model.soundings import Array
from leadline.simulation.chance import Random, bearing, between, happens

#: Cells a side. The raster is mirrored at its edges, so a survey may be of any size.
SIDE = 768


@dataclass(frozen=True)
class Seabed:
    #: Depths, by northing then easting, from the scene's origin.
    depths: Array
    cell: float

    def depth(self, easting: float, northing: float) -> float:
        return depth_at(self.depths, self.cell, float(easting), float(northing))

    def depths_at(self, easting: Array, northing: Array) -> Array:
        return _depths_at(self.depths, self.cell, easting.flatten(), northing.flatten()).reshape(
            easting.shape
        )

    @cached_property
    def steepest(self) -> float:
        """A gradient that almost none of the seabed exceeds."""
        return float(np.quantile(np.hypot(*np.gradient(self.depths))[::2, ::2], 0.9995)) / self.cell


def field(random: Random, longest: float, decay: float, stretch: float = 1.0, side: int = SIDE) -> Array:
    """A random surface of unit spread: features up to `longest` cells, and smaller by a power law."""
    along, across = _turned(random, np.fft.rfftfreq(side)[None, :], np.fft.fftfreq(side)[:, None])
    amplitude = (1 + longest**2 * (along**2 * stretch**2 + across**2)) ** np.float32(-decay / 2)
    return with_random_phases(random, amplitude)


def with_random_phases(random: Random, amplitude: Array) -> Array:
    """A square, repeating surface of unit spread, from the amplitudes of half its spectrum."""
    phases = random.standard_normal((*amplitude.shape, 2), np.float32).view(np.complex64)[..., 0]
    surface = np.fft.irfft2(amplitude * phases, (len(amplitude),) * 2)
    return np.asarray((surface - surface.mean()) / surface.std())


def _turned(random: Random, east: Array, north: Array) -> tuple[Array, Array]:
    turn = bearing(random)
    cos, sin = np.cos(turn), np.sin(turn)
    return (east * cos + north * sin).astype("f4"), (north * cos - east * sin).astype("f4")


def _axes(random: Random, side: int = SIDE) -> tuple[Array, Array]:
    cells = np.arange(side) - side / 4
    return _turned(random, cells[None, :], cells[:, None])


# Landforms give heights in cells, which makes them the same to a sonar at any depth.


def mud(random: Random) -> Array:
    return field(random, between(random, 60, 400), random.uniform(2.0, 3.0)) * between(random, 0.05, 2.0)


def sand_waves(random: Random, longest: float = 200, side: int = SIDE) -> Array:
    wavelength = between(random, 6, longest)
    phase = _axes(random, side)[0] / wavelength + random.uniform(0.05, 0.5) * field(
        random, wavelength * 8, 3.5, side=side
    )
    lee = random.uniform(0.15, 0.5)
    profile = np.minimum(phase % 1 / lee, (1 - phase % 1) / (1 - lee)) ** random.uniform(1, 2)
    patchiness = np.clip(1 + 0.5 * field(random, 400, 3.5, side=side), 0, 2)
    return np.asarray(profile * patchiness * wavelength * between(random, 0.015, 0.13))


def rock(random: Random) -> Array:
    longest = between(random, 25, 300)
    surface = field(random, longest, random.uniform(1.55, 2.3), between(random, 1, 3))
    if happens(random, 0.3):
        surface = 1 - 1.6 * np.abs(surface)
    heights = surface * longest * between(random, 0.005, 0.07)
    if happens(random, 0.55):
        # Beds and joints break into sheer ledges, which follow the contours or cut across them.
        beds = surface if happens(random, 0.6) else field(random, longest, random.uniform(1.6, 2.4), 2.0)
        steps = np.round(beds * between(random, 0.4, 3))
        heights = heights * random.uniform(0, 1) + steps * between(random, 0.7, 9)
    if happens(random, 0.5):
        exposed = field(random, 300, 3.0) + random.uniform(-0.7, 0.7)
        heights = np.maximum(heights + 1.5 * heights.std(), 0) * np.clip(
            exposed * between(random, 1, 10), 0, 1
        )
    return heights


def slope(random: Random) -> Array:
    """From a steady incline to a scarp, a trench or a quay wall."""
    downhill = _axes(random)[0] + between(random, 0.5, 40) * field(random, 400, 3.0) + random.uniform(-80, 80)
    if happens(random, 0.3):
        drop, gradient = between(random, 1.5, 25), between(random, 0.5, 12)
    else:
        drop, gradient = between(random, 20, 160), between(random, 0.03, 1.0)
    heights = drop * np.tanh(downhill * gradient / drop)
    if drop < 25 and happens(random, 0.4):
        # A second wall makes a trench or a ridge.
        heights -= (
            drop * random.uniform(0.5, 1.5) * np.tanh((downhill - between(random, 2, 60)) * gradient / drop)
        )
    return np.asarray(heights)


def channel(random: Random) -> Array:
    """A broad, winding fairway."""
    across = _axes(random)[0] + 40 * field(random, 900, 4.0)
    return np.asarray(-20 * np.exp(-((across / 170) ** 2)))


def abyssal_hills(random: Random) -> Array:
    longest = between(random, 80, 500)
    hills = field(random, longest, random.uniform(1.8, 2.4), between(random, 1.5, 6))
    return hills * longest * between(random, 0.005, 0.035)


def peaks(random: Random) -> Array:
    """Cones, pinnacles and coral heads, and the pockmarks and scours that mirror them."""
    heights = np.zeros((SIDE, SIDE), "f4")
    widest = between(random, 3, 150)
    for _ in range(int(min(between(random, 5e3, 1e5) / widest**2, 400)) + 2):
        radius = int(between(random, max(widest / 4, 2), widest))
        row, column = random.integers(0, SIDE - 2 * radius, 2)
        reach = np.hypot(*np.ogrid[-radius:radius, -radius:radius]) / radius
        height = radius * between(random, 0.15, 2.5 if radius < 12 else 0.8)
        shape = np.maximum(1 - reach ** random.uniform(0.8, 2.5), 0) * (1 if happens(random, 0.8) else -0.4)
        heights[row : row + 2 * radius, column : column + 2 * radius] += height * shape
    return heights


Landform = Callable[[Random], Array]


def make_seabed(random: Random, depth: float, cell: float, landforms: Sequence[Landform]) -> Seabed:
    """A seabed round `depth` that never comes within a fifth of that depth of the surface."""
    heights = cell * np.sum([landform(random) for landform in landforms], axis=0)
    heights -= np.median(heights[: SIDE // 2 : 4, : SIDE // 2 : 4])
    limit = np.where(heights > 0, 0.8 * depth, 1.5 * depth)
    return Seabed((depth - limit * np.tanh(heights / limit)).astype("f8"), cell)


@kernel
def depth_at(depths: Array, cell: float, easting: float, northing: float) -> float:
    last = depths.shape[0] - 1.0
    x, y = abs(easting / cell), abs(northing / cell)
    x = min(last - abs(x - 2 * last * int(x / (2 * last)) - last), last - 1e-6)
    y = min(last - abs(y - 2 * last * int(y / (2 * last)) - last), last - 1e-6)
    column, row = int(x), int(y)
    x, y = x - column, y - row
    south = depths[row, column] * (1 - x) + depths[row, column + 1] * x
    north = depths[row + 1, column] * (1 - x) + depths[row + 1, column + 1] * x
    return float(south * (1 - y) + north * y)


@kernel
def _depths_at(depths: Array, cell: float, easting: Array, northing: Array) -> Array:
    found = np.empty(len(easting))
    for point in range(len(easting)):
        found[point] = depth_at(depths, cell, easting[point], northing[point])
    return found
