"""Real things on and above the seabed, each built of a few boxes, balls and rods."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from leadline.model.soundings import Array
from leadline.simulation.chance import Random, between, happens, whole_between
from leadline.simulation.seabed import Seabed

BOX, BALL, ROD = 0, 1, 2
UP = np.array([0.0, 0.0, -1.0])

#: Positions are (easting, northing, depth). A rod lies along the first of its three unit `axes`.
#: `echo` is the chance that a beam which meets the solid reports it, and not what lies behind.
SOLID = np.dtype(
    [
        ("centre", "f8", 3),
        ("axes", "f8", (3, 3)),
        ("half", "f8", 3),
        ("shape", "i8"),
        ("echo", "f8"),
        ("object", "i8"),
    ]
)
Solid = tuple[Array, Array, Sequence[float], int, float]


@dataclass(frozen=True)
class Site:
    """Where an object goes, and the size in metres of a modest object at this depth."""

    random: Random
    seabed: Seabed
    easting: float
    northing: float
    size: float
    #: Of the line that passes, in radians clockwise from north.
    course: float

    def ground(self, offset: Array | None = None) -> Array:
        east, north = (0.0, 0.0) if offset is None else offset[:2]
        east, north = self.easting + east, self.northing + north
        return np.array([east, north, self.seabed.depth(east, north)])

    def length(self, low: float, high: float) -> float:
        return self.size * between(self.random, low, high)

    def height(self, low: float, high: float) -> float:
        """Never more than most of the water."""
        return min(self.length(low, high), self.random.uniform(0.5, 0.85) * float(self.ground()[2]))

    def axes(self, tilt: float = 0.0) -> Array:
        bearing = self.random.uniform(0, 2 * np.pi)
        forward = np.array([np.cos(bearing), np.sin(bearing), self.random.normal(0, tilt / 3)])
        return _frame(forward, UP + self.random.normal(0, tilt, 3))

    def thin_echo(self) -> float:
        return 1.0 if happens(self.random, 0.6) else self.random.uniform(0.4, 1)

    def upright(self, foot: Array, height: float, radius: float) -> Solid:
        lean = self.random.normal(0, 0.2 if happens(self.random, 0.25) else 0.005, 3)
        return rod(foot, foot + height * (UP + lean * [1, 1, 0]), radius, self.thin_echo())


def _frame(forward: Array, upward: Array) -> Array:
    forward = forward / np.linalg.norm(forward)
    side = np.cross(forward, upward)
    side /= np.linalg.norm(side)
    return np.array([forward, side, np.cross(side, forward)])


def rod(start: Array, end: Array, radius: float, echo: float = 1.0) -> Solid:
    half = (float(np.linalg.norm(end - start)) / 2, radius, radius)
    return (start + end) / 2, _frame(end - start, np.array([0.31, 0.57, -0.76])), half, ROD, echo


def boulder(site: Site) -> list[Solid]:
    half = site.length(0.2, 2.0) * site.random.uniform(0.6, 1.4, 3)
    centre = site.ground() + UP * half[2] * site.random.uniform(0, 0.8)
    return [(centre, site.axes(0.2), tuple(half), BALL, 1.0)]


def block(site: Site) -> list[Solid]:
    """A container, an anchor block or debris."""
    half = (site.length(0.3, 5), site.length(0.3, 1.5), site.height(0.4, 4) / 2)
    return [(site.ground() + UP * half[2] * 0.9, site.axes(0.08), half, BOX, 1.0)]


def pile(site: Site) -> list[Solid]:
    """One pile, or the row that a jetty left."""
    step, radius = site.axes()[0] * site.length(1.5, 6), site.length(0.06, 0.6)
    count = 1 if happens(site.random, 0.85) else whole_between(site.random, 2, 6)
    return [site.upright(site.ground(step * n), site.height(1.2, 14), radius) for n in range(count)]


def wreck(site: Site) -> list[Solid]:
    """A hull with a deckhouse, masts and spars."""
    random, axes = site.random, site.axes(0.12)
    half = np.array([site.length(4, 22), site.length(1.2, 4), site.height(1.5, 7) / 2])
    hull = site.ground() + UP * half[2] * 0.7
    solids: list[Solid] = [(hull, axes, tuple(half), int(random.choice([BOX, BOX, BALL, ROD])), 1.0)]
    if happens(random, 0.7):
        house = hull + axes[0] * half[0] * random.uniform(-0.6, 0.6) + axes[2] * half[2]
        solids.append((house, axes, tuple(half * random.uniform([0.1, 0.4, 0.3], [0.3, 0.8, 0.9])), BOX, 1.0))
    for _ in range(random.integers(1, 4)):
        foot = hull + axes[0] * half[0] * random.uniform(-0.8, 0.8)
        height = min(half[2] + site.length(2, 12), 0.85 * abs(foot[2]) + 1e-3)
        solids.append(site.upright(foot, height, site.length(0.06, 0.45)))
        if happens(random, 0.25):
            yard, arm = foot + UP * height * random.uniform(0.5, 0.9), site.axes(0.5)[0] * site.length(1, 4)
            solids.append(rod(yard - arm, yard + arm, site.length(0.06, 0.2), site.thin_echo()))
    return solids


def _strung(site: Site, length: float, radius: float, clearance: Array, echo: float) -> list[Solid]:
    heading = site.axes()[0]
    # Pipes and cables are often surveyed along their length, where they look most like a faulty beam.
    if happens(site.random, 0.25):
        course = site.course + site.random.normal(0, 0.03)
        heading = np.array([np.sin(course), np.cos(course), 0.0])
    offsets = np.linspace(-length / 2, length / 2, len(clearance))
    joints = [site.ground(heading * offset) + UP * up for offset, up in zip(offsets, clearance, strict=True)]
    return [rod(start, end, radius, echo) for start, end in pairwise(joints)]


def pipe(site: Site) -> list[Solid]:
    radius = site.length(0.12, 0.7)
    return _strung(site, site.length(15, 90), radius, np.full(13, radius * site.random.uniform(0, 1)), 1.0)


def free_span(site: Site) -> list[Solid]:
    """A pipe that lifts off the seabed, or never touches it where it was surveyed."""
    arch = np.sin(np.linspace(0, np.pi, 13)) ** site.random.choice([0, 1, 2]).item()
    clearance = arch * site.height(0.5, 6)
    return _strung(site, site.length(8, 70), site.length(0.1, 0.6), clearance, 1.0)


def cable(site: Site) -> list[Solid]:
    """A slack cable or chain, from the seabed or between two heights."""
    sag = np.linspace(site.random.uniform(-1, 0), 1, 13) ** 2
    floor = site.random.uniform(0, 0.7)
    clearance = (floor + (1 - floor) * sag) * site.height(1, 12)
    return _strung(site, site.length(8, 60), site.length(0.03, 0.2), clearance, site.thin_echo())


def moored(site: Site) -> list[Solid]:
    """A float or a mine in mid-water, whose tether may be too thin to hear."""
    radius, anchor = site.length(0.25, 1.5), site.ground()
    centre = anchor + UP * site.height(1.5, 16)
    half = (radius * (1 if happens(site.random, 0.7) else between(site.random, 1, 3)), radius, radius)
    solids: list[Solid] = [(centre, site.axes(), half, BALL if happens(site.random, 0.85) else BOX, 1.0)]
    if happens(site.random, 0.25):
        solids.append(rod(anchor, centre, site.size * 0.02, site.random.uniform(0.05, 0.5)))
    return solids


def platform(site: Site) -> list[Solid]:
    """Four legs with braces between them, and perhaps a deck."""
    axes, half, height = site.axes(), site.length(1.5, 6), site.height(3, 12)
    feet = [
        site.ground(half * (ahead * axes[0] + aside * axes[1]))
        for ahead, aside in ((1, 1), (1, -1), (-1, -1), (-1, 1), (1, 1))
    ]
    radius, solids = site.length(0.08, 0.4), []
    for foot, next_foot in pairwise(feet):
        brace = next_foot + UP * height * site.random.uniform(0, 1)
        solids += [
            rod(foot, foot + UP * height, radius),
            rod(foot + UP * height, brace, radius / 2, site.thin_echo()),
        ]
    deck: Solid = (site.ground() + UP * height, axes, (half, half, radius), BOX, 1.0)
    return [*solids, deck] if happens(site.random, 0.4) else solids


Builder = Callable[[Site], list[Solid]]
BUILDERS: tuple[Builder, ...] = (boulder, block, pile, wreck, pipe, free_span, cable, moored, platform)


def build_objects(placed: Sequence[tuple[Builder, Site]]) -> Array:
    """The solids of all objects, which are numbered from 1."""
    rows = [(*solid, number) for number, (build, site) in enumerate(placed, 1) for solid in build(site)]
    return np.array(rows, SOLID)
