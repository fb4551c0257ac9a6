"""Made-up relief and objects, shaded as a side-scan would show them, to lay over a real seabed."""

from collections.abc import Callable
from functools import cache

import numpy as np

from leadline.contacts.views import MINE_LIKE, OBJECT
from leadline.model.compiled import kernel
from leadline.model.soundings import Array
from leadline.simulation.chance import Random, between, happens

_FIELD = 512
#: From distances along and across an object, in cells, to its height.
Shape = Callable[[Random, Array, Array], Array]


@cache
def _field(octave: int) -> Array:
    frequency = np.hypot(*np.meshgrid(np.fft.rfftfreq(_FIELD), np.fft.fftfreq(_FIELD))) * 2 ** (octave / 2)
    white = np.fft.rfft2(np.random.default_rng(octave + 9).standard_normal((_FIELD, _FIELD)))
    field = np.fft.irfft2(white * np.exp(-2 * frequency**2))
    return np.asarray(np.tile((field - field.mean()) / field.std(), (2, 2)), "f4")


def noise(random: Random, shape: tuple[int, ...], size: float) -> Array:
    """Of unit variance, in blobs about `size` cells across."""
    top, left = random.integers(_FIELD, size=2)
    field = _field(round(2 * np.log2(size)))[:: random.choice([-1, 1]), :: random.choice([-1, 1])]
    return field[top : top + shape[0], left : left + shape[1]]


def patches(random: Random, shape: tuple[int, ...]) -> Array:
    """From 0 to 1: some of the tile, or all of it."""
    edge = noise(random, shape, between(random, 40, 160)) + random.uniform(-0.7, 2)
    return np.asarray(np.clip(edge * between(random, 0.7, 5), 0, 1))


def ground(random: Random, shape: tuple[int, ...]) -> Array:
    """Heights in cells: ripples, rough ground, hollows, furrows and pebbles, none of which is an object."""
    height = np.zeros(shape, "f4")
    rows, columns = np.arange(shape[0], dtype="f4")[:, None], np.arange(shape[1], dtype="f4")
    if happens(random, 0.35):
        length, turn = between(random, 3.5, 24), random.uniform(0, np.pi)
        phase = (rows * float(np.sin(turn)) + columns * float(np.cos(turn))) * (2 * np.pi / length)
        phase += noise(random, shape, length * between(random, 2, 8)) * random.uniform(0.5, 2.5)
        uneven = 1 + random.uniform(0.1, 0.5) * noise(random, shape, 2 * length)
        height += np.sin(phase) * uneven * patches(random, shape) * (length * between(random, 0.01, 0.075))
    if happens(random, 0.35):
        size = between(random, 2, 9)
        lumps = np.maximum(noise(random, shape, size), random.uniform(-2, 0.8))
        height += (lumps - lumps.mean()) * patches(random, shape) * (size * between(random, 0.025, 0.17))
    if happens(random, 0.2):
        size = between(random, 10, 50)
        height += noise(random, shape, size) * (size * between(random, 0.005, 0.04))
    if happens(random, 0.25):
        hollows = noise(random, shape, between(random, 6, 20)) - random.uniform(1.5, 2.5)
        height -= np.maximum(hollows, 0) * random.uniform(0.5, 3)
    if happens(random, 0.1):
        turn = random.uniform(0, np.pi)
        off = (rows - random.uniform(0, shape[0])) * float(np.sin(turn)) + noise(random, shape, 90) * 3
        off = (off + (columns - random.uniform(0, shape[1])) * float(np.cos(turn))) / between(random, 1, 4)
        height += (off**2 - 1) * np.exp(-np.minimum(off**2, 40) / 2) * between(random, 0.2, 1.2)
    if happens(random, 0.25):
        pebbles = noise(random, shape, between(random, 2, 4)) - random.uniform(2, 3)
        height += np.clip(3 * pebbles, 0, random.uniform(0.5, 1.6)) * patches(random, shape)
    return height


def _dome(share: Array) -> Array:
    return np.asarray(np.sqrt(np.maximum(1 - share**2, 0)))


def _edge(inside: Array) -> Array:
    return np.asarray(np.clip(inside + 0.5, 0, 1))


def _cylinder(random: Random, along: Array, across: Array) -> Array:
    radius = random.uniform(1.6, 3.1)
    body = _edge(radius * random.uniform(2, 5) - np.abs(along)) * _edge(radius - np.abs(across))
    return np.asarray(body * radius * (_dome(across / (radius + 0.5)) + random.uniform(0, 1)))


def _cone(random: Random, along: Array, across: Array) -> Array:
    radius = random.uniform(3, 5.8)
    slope = np.clip((1 - np.hypot(along, across) / radius) / random.uniform(0.3, 0.65), 0, 1)
    return np.asarray(slope * radius * random.uniform(0.55, 1))


def _wedge(random: Random, along: Array, across: Array) -> Array:
    half = random.uniform(3.5, 5.5)
    body = _edge(half - np.abs(along)) * _edge(
        half * random.uniform(0.6, 0.85) - 0.2 * along - np.abs(across)
    )
    return np.asarray(body * random.uniform(2.2, 4) * np.clip(1 - along / half * 0.5, 0, 1.15))


def _ball(random: Random, along: Array, across: Array) -> Array:
    radius = random.uniform(2.2, 4.5)
    return (
        _dome(np.hypot(along / random.uniform(1, 1.4), across) / radius) * radius * random.uniform(0.8, 1.6)
    )


def _tyre(random: Random, along: Array, across: Array) -> Array:
    radius = random.uniform(3.5, 7)
    ring = _dome((np.hypot(along, across) - radius) / (radius * random.uniform(0.25, 0.45)))
    return np.asarray(ring * np.maximum(random.uniform(1.2, 4) + along * random.uniform(0, 0.4), 0))


def _crate(random: Random, along: Array, across: Array) -> Array:
    body = _edge(random.uniform(4, 11) - np.abs(along)) * _edge(random.uniform(3, 7) - np.abs(across))
    return np.asarray(body * random.uniform(1.5, 7) * (1 + 0.25 * noise(random, along.shape, 3)))


def _pole(random: Random, along: Array, across: Array) -> Array:
    bent = across + along**2 * random.normal(0, 0.008)
    body = _edge(random.uniform(13, 24) - np.abs(along)) * _dome(bent / 1.6)
    return np.asarray(body * random.uniform(1.2, 3))


def _boulder(random: Random, along: Array, across: Array) -> Array:
    radius = between(random, 3, 9)
    rough = noise(random, along.shape, radius * random.uniform(0.7, 1.6))
    share = np.hypot(along / random.uniform(1, 1.8), across) / radius * (1 + 0.2 * rough.clip(-2, 2))
    lumpy = 1 + random.uniform(0.05, 0.3) * noise(random, along.shape, 3)
    return np.asarray(_dome(share) * lumpy * radius * random.uniform(0.4, 1.1))


#: With the kind of each, and how often it is drawn.
SHAPES: tuple[tuple[Shape, int, float], ...] = (
    (_cylinder, MINE_LIKE, 0.24),
    (_cone, MINE_LIKE, 0.14),
    (_wedge, MINE_LIKE, 0.08),
    (_ball, MINE_LIKE, 0.12),
    (_tyre, OBJECT, 0.06),
    (_crate, OBJECT, 0.07),
    (_pole, OBJECT, 0.04),
    (_boulder, OBJECT, 0.25),
)


def brighten(amplitude: Array, energy: Array, level: float) -> None:
    """Raise the faces that the beam meets until the brightest reaches `level`."""
    faces = np.sqrt(np.maximum(energy - 1.2, 0))
    if faces.max() > 0:
        amplitude += faces / faces.max() * max(level - amplitude.flat[faces.argmax()], 0)


def add_glints(random: Random, amplitude: Array, energy: Array) -> None:
    """Metal returns a few points far brighter than any stone, from the faces that the beam meets."""
    if energy.size and energy.max() > 0:
        chance = np.square(energy, dtype="f8").ravel() ** 1.5
        down, over = np.indices(energy.shape)
        for point in random.choice(energy.size, 1 + random.poisson(1), p=chance / chance.sum()):
            row, column = divmod(point, energy.shape[1])
            spread = np.hypot(
                (down - row) / between(random, 0.9, 2.2), (over - column) / between(random, 0.9, 2)
            )
            amplitude += np.exp(-(spread**2)) * between(random, 1.2, 6)


def shaded(height: Array, hardness: Array, altitude: float, first_column: float) -> Array:
    """The echo's energy over that of a level seabed. Columns are slant range, and lengths are in cells."""
    edges = np.maximum(np.arange(height.shape[1] + 1) + first_column, altitude + 0.01)
    energy = np.zeros(height.shape, "f4")
    _shade(np.minimum(height, 0.6 * altitude), hardness, np.sqrt(edges**2 - altitude**2), altitude, energy)
    return energy


@kernel
def _shade(height: Array, hardness: Array, out: Array, altitude: float, energy: Array) -> None:
    """Each cell returns the share of the beam that it is first to meet, at its own range."""
    columns = height.shape[1]
    for row in range(len(height)):
        horizon, before = out[0] / (altitude - height[row, 0]), height[row, 0]
        for column in range(columns):
            step, z = out[column + 1] - out[column], height[row, column]
            if step < 0.1:
                energy[row, column] += 1
                horizon, before = out[column + 1] / (altitude - z), z
                continue
            look = out[column + 1] / (altitude - z)
            met, horizon = max(look - horizon, 0.0) * altitude / step, max(look, horizon)
            slant = np.sqrt(out[column + 1] ** 2 + altitude**2)
            # What stands proud is heard sooner.
            place = column - (z + before) / 2 * altitude / slant
            whole, before = int(np.floor(place)), z
            if 0 <= whole < columns:
                energy[row, whole] += met * hardness[row, column] * (1 - place + whole)
            if -1 <= whole < columns - 1:
                energy[row, whole + 1] += met * hardness[row, column] * (place - whole)
