"""The objects that a side-scan search is for, and the stones and fish that it should pass over.

A builder's `site.size` is the cube root of the volume wanted, which the object has roughly.
"""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from leadline.model.soundings import Array
from leadline.simulation import objects
from leadline.simulation.chance import Random, between, happens, whole_between
from leadline.simulation.objects import BALL, BOX, ROD, SOLID, UP, Builder, Site, Solid, rod
from leadline.simulation.seabed import Seabed


def _halves(site: Site, proportions: tuple[float, float, float], fill: float) -> Array:
    """Half sides in these proportions, for a shape that fills the share `fill` of its box."""
    return np.asarray(site.size * np.array(proportions) / (8 * fill * np.prod(proportions)) ** (1 / 3))


def boulder(site: Site) -> list[Solid]:
    """A rounded or angular stone with a few lobes, partly sunk."""
    random, axes = site.random, site.axes(0.15)
    half = _halves(site, (between(random, 1, 1.8), 1, random.uniform(0.65, 1.2)), 0.47)
    centre = site.ground() + UP * half[2] * random.uniform(0.25, 0.8)
    solids: list[Solid] = [(centre, axes, tuple(half), BALL, 1.0)]
    for _ in range(random.integers(0, 5)):
        shape, scale = (BOX, 0.45) if happens(random, 0.4) else (BALL, 0.65)
        lobe = centre + (half * random.uniform(-0.45, 0.45, 3)) @ axes
        solids.append((lobe, site.axes(0.6), tuple(half * scale * random.uniform(0.7, 1.2, 3)), shape, 1.0))
    return solids


def block(site: Site) -> list[Solid]:
    """From a cube to a slab or a container."""
    half = _halves(site, (between(site.random, 1, 3), 1, between(site.random, 0.5, 1.4)), 0.92)
    return [(site.ground() + UP * half[2] * 0.85, site.axes(0.08), tuple(half), BOX, 1.0)]


def cylinder(site: Site) -> list[Solid]:
    """A tank, a mine or a length of pipe, on its side."""
    half = _halves(site, (between(site.random, 1.3, 6), 1, 1), 0.73)
    return [
        (site.ground() + UP * half[2] * site.random.uniform(0.6, 1), site.axes(0.08), tuple(half), ROD, 1.0)
    ]


def stump(site: Site) -> list[Solid]:
    """A drum, a caisson or a broken pile, on end."""
    half, foot = _halves(site, (between(site.random, 0.7, 5), 1, 1), 0.78), site.ground()
    top = foot + 2 * half[0] * (UP + site.random.normal(0, 0.08, 3) * [1, 1, 0])
    return [rod(foot, top, half[1])]


def debris(site: Site) -> list[Solid]:
    """A heap of plates, beams and drums."""
    random, solids = site.random, block(replace(site, size=0.8 * site.size))
    for _ in range(random.integers(3, 9)):
        half = (site.length(0.3, 0.9), site.length(0.08, 0.3), site.length(0.05, 0.25))
        centre = site.ground(random.uniform(-0.7, 0.7, 2) * site.size) + UP * site.length(0.1, 0.5)
        solids.append((centre, site.axes(0.6), half, BOX if happens(random, 0.6) else ROD, 1.0))
    return solids


def moored(site: Site) -> list[Solid]:
    """A float or a mine in mid-water, on a tether."""
    half, anchor = _halves(site, (between(site.random, 1, 2), 1, 1), 0.52), site.ground()
    centre = anchor + UP * (half[2] + min(between(site.random, 0.5, 5), 0.5 * anchor[2]))
    return [(centre, site.axes(), tuple(half), BALL, 1.0), rod(anchor, centre, 0.015, 0.5)]


def frame(site: Site) -> list[Solid]:
    return objects.platform(replace(site, size=0.3 * site.size))


def wreck(site: Site) -> list[Solid]:
    """A whole hull with a deckhouse and masts, and with gear on its deck and fallen beside it."""
    random, solids = site.random, objects.wreck(replace(site, size=0.15 * site.size))
    middle, axes, half = solids[0][0], solids[0][1], np.array(solids[0][2])
    for _ in range(whole_between(random, 4, 40)):
        centre = middle + (half * [*random.uniform(-0.85, 0.85, 2), 0.8]) @ axes
        if happens(random, 0.3):
            beside = axes[0] * half[0] * random.uniform(-1, 1) + axes[1] * half[1] * random.uniform(-1.7, 1.7)
            centre = site.ground(beside)
        sides = (site.length(0.04, 0.3), site.length(0.02, 0.1), site.length(0.02, 0.1))
        solids.append((centre, site.axes(0.4), sides, BOX if happens(random, 0.6) else ROD, 1.0))
    return solids


def hulk(site: Site) -> list[Solid]:
    """An open, rotted hull: broken planking, ribs, deck beams, a heap of cargo and perhaps a post."""
    random, axes = site.random, site.axes()
    length, beam, side = site.length(1.4, 2.4), site.length(0.4, 0.8), site.length(0.15, 0.45)
    keel, planked = site.ground(), random.uniform(0.3, 1)
    solids: list[Solid] = [(keel, axes, (0.95 * length, 0.7 * beam, 0.3 * side), BALL, 1.0)]
    stations = np.linspace(-1, 1, whole_between(random, 10, 26))
    for hand in (-1, 1):
        edge = [
            keel + axes[0] * length * at + axes[1] * hand * beam * (1 - abs(at) ** 2.6) for at in stations
        ]
        heights = side * between(random, 0.5, 1) * np.exp(random.normal(0, 0.13, len(edge)).cumsum())
        for (foot, next_foot), height in zip(pairwise(edge), heights, strict=False):
            solids.append(rod(foot, foot + UP * height * random.uniform(0.9, 1.3), 0.09))
            if happens(random, planked):
                run = next_foot - foot
                along = run / np.linalg.norm(run)
                plate = np.array([along, [-along[1], along[0], 0], UP])
                solids.append(
                    (foot + run / 2, plate, (float(np.linalg.norm(run)) / 2, 0.1, height), BOX, 1.0)
                )
            if happens(random, 0.25):
                across = axes[1] * ((keel - foot) @ axes[1]) * random.uniform(0.7, 2)
                solids.append(
                    rod(foot + UP * height * 0.8, foot + across + UP * height * random.random(), 0.1)
                )
    for _ in range(random.integers(1, 4)):
        east, north, _ = keel + axes[0] * length * random.uniform(-0.7, 0.7)
        solids += debris(replace(site, easting=east, northing=north, size=beam * random.uniform(0.3, 0.7)))
    if happens(random, 0.5):
        solids.append(site.upright(keel + axes[0] * length * random.uniform(-0.9, 0.9), side * 3, 0.2))
    return solids


#: Each with its share of the objects, and its least and greatest volume in cubic metres.
TARGETS: dict[Builder, tuple[float, float, float]] = {
    boulder: (0.35, 1, 20),
    block: (0.2, 1, 40),
    cylinder: (0.15, 1, 15),
    stump: (0.07, 1, 8),
    debris: (0.1, 1, 20),
    moored: (0.04, 1, 4),
    frame: (0.02, 15, 100),
    wreck: (0.03, 30, 6000),
    hulk: (0.04, 30, 3000),
}


def _balls(random: Random, centres: Array, halves: Array, echo: float) -> Array:
    solids, turn = np.zeros(len(centres), SOLID), random.uniform(0, np.pi, len(centres))
    solids["centre"], solids["half"], solids["shape"], solids["echo"] = centres, halves, BALL, echo
    axes = solids["axes"]
    axes[:, 0, 0], axes[:, 0, 1], axes[:, 2, 2] = np.cos(turn), np.sin(turn), 1
    axes[:, 1, 0], axes[:, 1, 1] = -np.sin(turn), np.cos(turn)
    return solids


def stones(random: Random, seabed: Seabed, places: Array) -> tuple[Array, Array]:
    """Solids and finishes of cobbles and small stones, none over 0.3 m high, at (easting, northing)."""
    halves = 0.05 * 4 ** random.random((len(places), 1)) ** 2 * random.uniform(0.7, 1.3, (len(places), 3))
    centres = np.column_stack([places, seabed.depths_at(*places.T) - 0.15 * halves[:, 2]])
    return _balls(random, centres, halves, 1.0), np.tile([between(random, 0.3, 1.5), 0, 0], (len(places), 1))


def fish(random: Random, seabed: Seabed, place: Array, headroom: float) -> tuple[Array, Array]:
    """The same for a school: single fish in loose company, or clouds that sound partly passes through."""
    loose, size = happens(random, 0.5), between(random, 0.7, 4)
    count = whole_between(random, 1, 80) if loose else whole_between(random, 2, 7)
    centre = [*place, seabed.depth(*place) - random.uniform(0.15, 0.9) * headroom]
    centres = centre + random.normal(0, size * (1 if loose else 0.5), (count, 3)) * [1, 1, 0.3]
    shape = np.array([0.2, 0.05, 0.06]) if loose else size * np.array([0.7, 0.5, 0.3])
    halves = shape * random.uniform(0.5, 1.3, (count, 3))
    finish = [between(random, 0.3, 3), 0, 0] if loose else [between(random, 0.2, 1.5), 0, size]
    return _balls(random, centres, halves, 1.0 if loose else between(random, 0.03, 0.25)), np.tile(
        finish, (count, 1)
    )
