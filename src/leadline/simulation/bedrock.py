"""Depth grids of bedrock outcrops among sediments, with boulder fields and sand waves as decoys."""

from typing import NamedTuple

import numpy as np
from scipy import ndimage

from leadline.model.soundings import Array
from leadline.simulation import seabed
from leadline.simulation.chance import Random, between, happens
from leadline.simulation.seabed import field

#: Cells a side.
SIDE = 320
#: What a cell is, by code from 1.
GROUNDS = "bedrock", "mud or flat sand", "sand waves", "boulder field"
BEDROCK, SMOOTH, SAND_WAVES, BOULDERS = 1, 2, 3, 4
#: Decibels, by code. Boulders echo as rock does.
_ECHOES = np.array([0, -15, -28, -22, -15.5])


class RockyGround(NamedTuple):
    #: In metres, positive down, with NaN in the survey's gaps.
    depth: Array
    backscatter: Array
    #: Codes of `GROUNDS`.
    truth: Array


def rocky_ground(random: Random, cell: float) -> RockyGround:
    """Rock is exposed where it stands above the sediment. A scene's depth says nothing of it."""
    sediment, banks, truth = _sediments(random)
    rock = _rock(random)
    exposed = ndimage.gaussian_filter((rock > 0).astype("f4"), 1.0) > 0.5
    truth[exposed] = BEDROCK
    # Bedforms and boulders thin out against an outcrop, which would otherwise wear them on its back.
    sediment *= np.clip(ndimage.distance_transform_edt(~exposed) / between(random, 1, 6), 0, 1)
    heights = _regional(random) + banks + sediment + np.maximum(rock, 0)
    heights = _surveyed(random, heights)
    depth = between(random, 8, 600) + cell * (np.nanmax(heights) - heights)
    echoes = _ECHOES[truth] + random.normal(0, 3) + 2.5 * _patchy(random, 200)
    echoes += random.normal(0, between(random, 1, 3), truth.shape)
    return RockyGround(depth.astype("f4"), (echoes + 0 * depth).astype("f4"), truth)


def _texture(random: Random, longest: float, decay: float, stretch: float = 1.0) -> Array:
    return field(random, longest, decay, stretch, SIDE)


def _patchy(random: Random, longest: float) -> Array:
    return _texture(random, longest, random.uniform(2.4, 3.6), between(random, 1, 2.5))


def _above(surface: Array, share: float) -> Array:
    """Shifted, so that this share of it is positive."""
    return np.asarray(surface - np.quantile(surface[::4, ::4], 1 - share))


# As in `seabed`, heights are in cells.


def _regional(random: Random) -> Array:
    """Basins, banks and inclines that rock and sediment share."""
    longest = between(random, 200, 700)
    heights = _texture(random, longest, random.uniform(3.2, 4.5)) * longest * between(random, 0.0005, 0.02)
    down, across = random.normal(0, between(random, 0.002, 0.08), 2)
    return np.asarray(heights + down * np.arange(SIDE)[:, None] + across * np.arange(SIDE))


def _rock(random: Random) -> Array:
    """Its height above the sediment; negative where it is buried."""
    rugged, longest = between(random, 0.05, 0.6), between(random, 12, 70)
    surface = _texture(random, longest, random.uniform(1.6, 2.3), between(random, 1, 2.5))
    if happens(random, 0.3):
        surface = 1.2 - 1.6 * np.abs(surface)
    if happens(random, 0.45):
        # Tilted beds: dip slopes and scarps along one strike.
        beds = (
            _texture(random, between(random, 60, 200), 2.6, between(random, 4, 15))
            * between(random, 1, 4)
            % 1
        )
        scarp = random.uniform(0.1, 0.4)
        surface = 0.7 * surface + between(random, 0.7, 2.5) * (
            np.minimum(beds / scarp, (1 - beds) / (1 - scarp)) - 0.5
        )
    for _ in range(random.integers(3)):
        joints = _texture(random, between(random, 40, 200), 2.8, between(random, 5, 20))
        away = np.abs(joints) / (np.hypot(*np.gradient(joints)) + 1e-6)
        surface -= between(random, 0.4, 1.8) * np.exp(-((away / between(random, 0.8, 2.5)) ** 2))
    knolls = _above(_patchy(random, between(random, 40, 300)), random.uniform(0.04, 0.5))
    height = between(random, 2.5, 8)
    return np.asarray(
        rugged * (longest / 30) ** 0.7 * (surface + height * np.tanh(knolls * between(random, 0.6, 2.5)))
    )


def _sediments(random: Random) -> tuple[Array, Array, Array]:
    """Their small forms, the banks that those lie on, and their codes."""
    banks = np.zeros((SIDE, SIDE), "f4")
    heights, truth = (
        _texture(random, 100, 2.6) * between(random, 0.005, 0.15),
        np.full((SIDE, SIDE), SMOOTH, "u1"),
    )
    if happens(random, 0.25):
        heights += _ploughed(random)
    if happens(random, 0.25):
        # Pockmarks, mounds and heaps of spoil.
        heights += _lumps(random, between(random, 1e-4, 2e-3), between(random, 1.5, 6)) * random.normal(
            0, 0.6
        )
    if happens(random, 0.3):
        # Sorted bedforms and dredged pits: low steps with sharp, ragged edges.
        edges = _above(_texture(random, 150, 2.2, between(random, 1, 4)), 0.3)
        heights -= np.clip(edges * between(random, 3, 20), 0, 1) * between(random, 0.03, 0.3)
    for code, landform in (SAND_WAVES, _sand_waves), (BOULDERS, _boulders):
        if happens(random, 0.8):
            inside = _above(_patchy(random, between(random, 120, 400)), random.uniform(0.15, 0.55))
            cover = np.clip(inside * between(random, 2, 10), 0, 1)
            # Banks and moraines stand as proud as outcrops do.
            banks += np.maximum(inside + 0.3, 0) ** 1.5 * between(random, 0.05, 2.0)
            heights = heights * (1 - 0.7 * cover) + cover * landform(random)
            truth[cover > 0.25] = code
    return heights, ndimage.gaussian_filter(banks, 2), truth


def _sand_waves(random: Random) -> Array:
    waves = seabed.sand_waves(random, 60, SIDE) * between(random, 0.2, 1)
    return np.asarray(waves - waves.mean())


def _boulders(random: Random) -> Array:
    """Blocks from under a cell to a few cells across, on hummocky till."""
    size = between(random, 0.02, 0.6)
    heights = (
        _texture(random, between(random, 20, 80), random.uniform(2.4, 3.4)) * size * between(random, 0.1, 1.2)
    )
    for width, most in (0.55, 0.2), (between(random, 0.8, 1.6), 0.03):
        heights += size * width * _lumps(random, most * between(random, 0.1, 1), width)
    return heights


def _lumps(random: Random, density: float, width: float) -> Array:
    """Scattered, and about 1 high."""
    tops = np.zeros(SIDE * SIDE, "f4")
    count = int(density * len(tops)) + 1
    tops[random.integers(0, len(tops), count)] = random.lognormal(-0.2, 0.5, count)
    return np.asarray(ndimage.gaussian_filter(tops.reshape(SIDE, SIDE), width) * 2 * np.pi * width**2)


def _ploughed(random: Random) -> Array:
    """Furrows with raised rims, as icebergs and trawls leave."""
    heights, width = np.zeros((SIDE, SIDE), "f4"), between(random, 1, 4)
    for _ in range(3):
        lines = _texture(random, between(random, 100, 400), 4.0, between(random, 2, 6))
        away = (lines / (np.hypot(*np.gradient(lines)) + 1e-6) / width) ** 2
        heights += (away - 1) * np.exp(-away / 2)
    return np.asarray(heights * width * between(random, 0.015, 0.12))


def _surveyed(random: Random, heights: Array) -> Array:
    """Blurred by the footprint, with noise, the stripes of survey lines, and gaps."""
    heights = ndimage.gaussian_filter(heights, between(random, 0.3, 1.1))
    rows, columns = np.ogrid[:SIDE, :SIDE]
    turn, noise = random.uniform(0, np.pi), between(random, 0.002, 0.03)
    along, across = rows * np.cos(turn) + columns * np.sin(turn), rows * np.sin(turn) - columns * np.cos(turn)
    spacing = between(random, 12, 120)
    line, outward = np.divmod((across + 2 * SIDE) / spacing, 1)
    line, outward = line.astype(int), 2 * outward - 1
    speckle = ndimage.gaussian_filter(
        random.standard_normal(heights.shape, np.float32), random.uniform(0, 0.8)
    )
    heights += noise * speckle * (1 + 1.5 * outward**4)
    if happens(random, 0.6):
        tide, refraction, phase = random.normal(0, 1, (3, line.max() + 1))[:, line]
        roll = np.sin(along / between(random, 0.7, 4) + 9 * phase) * outward * random.uniform(0, 1)
        heights += noise * between(random, 0.5, 3) * (tide + refraction * outward**2 + roll)
    if happens(random, 0.35):
        # Some lines have a rough seam at the nadir.
        seam = np.exp(-((outward * spacing / between(random, 2, 8)) ** 2))
        heights += (
            between(random, 0.02, 0.15)
            * seam
            * random.uniform(0, 1.5, line.max() + 1)[line] ** 2
            * (speckle / speckle.std() + random.normal(0, 0.5))
        )
    if happens(random, 0.35):
        heights[_above(_patchy(random, 200), between(random, 0.01, 0.2)) > 0] = np.nan
    if happens(random, 0.2):
        heights[random.random(heights.shape) < outward**8 * between(random, 0.05, 0.8)] = np.nan
    return heights
