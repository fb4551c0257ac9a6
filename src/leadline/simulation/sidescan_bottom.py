"""What a side-scan hears of a scene beyond its shape: sediment, fine relief, and how hard each solid is."""

from dataclasses import dataclass, replace

import numpy as np

from leadline.model.soundings import Array
from leadline.simulation.chance import Random, between, happens
from leadline.simulation.seabed import SIDE, Seabed, with_random_phases
from leadline.simulation.sidescan_echoes import TILE


@dataclass(frozen=True)
class Bottom:
    #: Rasters on the seabed's cells: depth, backscatter, and the spread in metres of lumps and of ripples.
    layers: Array
    cell: float
    #: Repeating relief of unit spread: one tile for grain and lumps, and one for ripples.
    tiles: Array
    #: Metres a tile's cell for grain, lumps and ripples; the grain's spread; mottling; sparkle of shell.
    texture: Array
    solids: Array
    #: For each solid: backscatter, glint, and how many metres sound goes into it.
    finishes: Array

    def with_solids(self, solids: Array, finishes: Array) -> "Bottom":
        return replace(
            self, solids=np.concatenate([self.solids, solids]), finishes=np.vstack([self.finishes, finishes])
        )


def surface(random: Random, side: int, longest: float, decay: float, stretch: float = 1.0) -> Array:
    """A repeating surface of unit spread: features up to `longest` cells, and smaller by a power law."""
    along, across = _wave_numbers(random, side)
    return with_random_phases(random, (1 + longest**2 * ((along * stretch) ** 2 + across**2)) ** (-decay / 2))


def waves(random: Random, side: int, wavelength: float, disorder: float) -> Array:
    """Crests about `wavelength` cells apart, which fork and wander more as `disorder` nears 0.5."""
    along, across = _wave_numbers(random, side)
    off = (np.abs(along) * wavelength - 1) ** 2 + (across * wavelength) ** 2
    return with_random_phases(random, np.exp(-np.minimum(off / (2 * disorder**2), 30)))


def patches(random: Random, size: float, cover: float, sharpness: float) -> Array:
    """From 0 to 1 on the seabed's cells: patches of about `size` cells over the share `cover` of it."""
    field = surface(random, SIDE, size, random.uniform(2.1, 3.0), between(random, 1, 4))
    edge = float(np.quantile(field[::8, ::8], 1 - cover))
    return np.asarray(np.clip(0.5 + sharpness * (field - edge), 0, 1))


def _wave_numbers(random: Random, side: int) -> tuple[Array, Array]:
    east, north = np.fft.rfftfreq(side).astype("f4"), np.fft.fftfreq(side).astype("f4")[:, None]
    turn = np.float32(random.uniform(0, np.pi))
    return east * np.cos(turn) + north * np.sin(turn), north * np.cos(turn) - east * np.sin(turn)


def sediment(random: Random, cell: float) -> Array:
    """Backscatter, about 1: mottling, patches of mud or gravel, and the marks of trawls and anchors."""
    decibels = between(random, 0.3, 2) * surface(random, SIDE, between(random, 5, 80) / cell, 1.7)
    for _ in range(random.integers(0, 3)):
        cover = patches(
            random, between(random, 8, 150) / cell, random.uniform(0.05, 0.5), between(random, 1, 15)
        )
        decibels += cover * random.uniform(-8, 7)
    if happens(random, 0.25):
        east, north = np.ogrid[:SIDE, :SIDE]
        for _ in range(random.integers(1, 6)):
            turn, (x, y) = random.uniform(0, np.pi), random.uniform(0.2, 0.8, 2) * SIDE
            off = np.abs((east - x) * np.cos(turn) + (north - y) * np.sin(turn))
            decibels += random.uniform(-4, 4) * np.maximum(1 - off / random.uniform(1, 2.5), 0)
    return np.asarray(10 ** ((decibels - np.median(decibels[::8, ::8])) / 10))


def make_bottom(
    random: Random,
    seabed: Seabed,
    solids: Array,
    finishes: Array,
    backscatter: Array,
    rocky: Array,
    rippled: Array,
) -> Bottom:
    """`rocky` and `rippled` run from 0 to 1 on the seabed's cells."""
    grain, wavelength = between(random, 0.04, 0.12), between(random, 0.35, 2.5)
    lumps = between(random, 0.15, 0.4)
    # Smooth slabs lie beside rubble, and bare mud beside worked ground.
    uneven = np.clip(1 + random.uniform(0.1, 0.6) * surface(random, SIDE, 15 / seabed.cell, 2.2), 0.15, 1.8)
    roughness = lumps * uneven * (between(random, 0.01, 0.15) + rocky * between(random, 0.2, 0.6))
    ripple_height = rippled * (1 - rocky) * wavelength * between(random, 0.012, 0.045)
    backscatter = backscatter * (1 + rocky * between(random, 0.3, 2.5))
    tiles = [
        surface(random, TILE, between(random, 8, 24), 1.9),
        waves(random, TILE, 10, between(random, 0.07, 0.3)),
    ]
    texture = [grain, lumps, wavelength / 10, grain * between(random, 0.01, 0.1), between(random, 0.02, 0.2)]
    texture.append(between(random, 1, 25) * happens(random, 0.5))
    layers = np.array([seabed.depths, backscatter, roughness, ripple_height], "f8")
    return Bottom(layers, seabed.cell, np.array(tiles, "f4"), np.array(texture), solids, finishes)


def object_finishes(random: Random, solids: Array) -> Array:
    """From steel and concrete to things so soft or smooth that little but their shadow shows."""
    count = int(solids["object"].max(initial=0)) + 1
    weak = random.random(count) < 0.2
    decibels = np.where(weak, random.uniform(-16, -5, count), random.uniform(-5, 6, count))
    glint = random.uniform(0, 10, count) * (random.random(count) < 0.4)
    finishes = np.column_stack([10 ** (decibels / 10), glint, np.zeros(count)])
    return np.asarray(finishes[solids["object"]])
