"""Seeded side-scan searches whose truth is known, for training the detector and for scoring it."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from leadline.model.soundings import Array
from leadline.model.waterfall import Waterfall
from leadline.simulation.chance import Random, between, happens, whole_between
from leadline.simulation.multibeam import Track
from leadline.simulation.objects import Builder, Site, build_objects
from leadline.simulation.planted import Planted, measure, seen_from
from leadline.simulation.seabed import SIDE, Seabed
from leadline.simulation.sidescan import ScanLine
from leadline.simulation.sidescan_bottom import make_bottom, object_finishes
from leadline.simulation.sidescan_grounds import Ground, make_ground, scour
from leadline.simulation.sidescan_plans import random_sonar, random_towing, random_water
from leadline.simulation.sidescan_targets import TARGETS, fish, stones
from leadline.simulation.sidescan_towing import Passage, Towing, tow

#: Seeds below the first are for training, and those from the second are for the final test only.
VALIDATION, TEST = 100_000, 200_000
#: By the seed's remainder. The rough two cover most of their scenes, and so hold a third of all objects.
GROUNDS = ("sand waves", "rock", "ripples", "plain", "plain")
#: Metres of open seabed between one object and the next.
_APART = 6.0


@dataclass(frozen=True)
class Practice:
    seed: int
    objects: list[Planted]
    #: What makes each line; its `passage` has the sonar's true path.
    scans: list[ScanLine]

    @cached_property
    def lines(self) -> list[Waterfall]:
        return [scan.scan() for scan in self.scans]


def practice_scene(seed: int) -> Practice:
    """One to three lines of a random sonar over a random seabed."""
    random = np.random.default_rng([seed, 3])
    sonar = random_sonar(random)
    towing, reach = random_towing(random, sonar), sonar.slant_range
    length = max(random.uniform(800, 1300) * towing.advance, 70)
    apart = reach * random.uniform(0.5, 1.5)
    lines = int(random.choice([1, 2, 3], p=[0.4, 0.45, 0.15]))
    cell = math.hypot(length, (lines - 1) * apart + 2 * reach) / SIDE
    depth = 1.25 * towing.altitude + between(random, 0.5, 40)
    ground = make_ground(random, GROUNDS[seed % len(GROUNDS)], depth, cell, towing.altitude)
    passages = _passages(random, ground.seabed, towing, lines, length, apart)
    objects, solids = _plant(random, ground, passages, reach)
    finishes, cobbles = object_finishes(random, solids), _stones(random, ground.seabed, passages, reach)
    covers = ground.covers["rock"], ground.covers["ripples"]
    bottom = make_bottom(random, ground.seabed, solids, finishes, ground.backscatter, *covers)
    water, schools, scans = random_water(random), between(random, 1, 8) * happens(random, 0.5), []
    for number, passage in enumerate(passages):
        heard = bottom.with_solids(*cobbles)
        for _ in range(random.poisson(schools)):  # Fish do not stay for the next line.
            place = _place(random, [passage], 0.7 * reach)
            heard = heard.with_solids(*fish(random, ground.seabed, place, towing.altitude))
        scans.append(ScanLine(heard, sonar, water, passage, (seed, number)))
    return Practice(seed, objects, scans)


def _passages(
    random: Random, seabed: Seabed, towing: Towing, lines: int, length: float, apart: float
) -> list[Passage]:
    heading, passages = random.uniform(0, 2 * math.pi), []
    for number in range(lines):
        course, across = heading + math.pi * (number % 2), apart * (number - (lines - 1) / 2)
        east = SIDE * seabed.cell / 2 + across * math.cos(heading) - length / 2 * math.sin(course)
        north = SIDE * seabed.cell / 2 - across * math.sin(heading) - length / 2 * math.cos(course)
        turn = random.normal(0, 0.05) / length
        track = Track(
            f"line_{number:04d}", (east, north), course, round(length), 1.0, turn, clock=900 * number
        )
        passages.append(tow(random, seabed, track, towing if number == 0 else replace(towing, swerve=0.0)))
    return passages


def _place(random: Random, passages: list[Passage], reach: float) -> Array:
    """Anywhere in a swath, the nadir and the far edge included."""
    passage = passages[random.integers(len(passages))]
    ping, out = random.integers(len(passage)), random.uniform(-reach, reach)
    heading = passage.heading[ping]
    return np.array(
        [passage.easting[ping] + out * np.cos(heading), passage.northing[ping] - out * np.sin(heading)]
    )


def _target(random: Random, reach: float) -> tuple[float, Builder]:
    """Over half of the compact objects are under 2 cubic metres, and some more are too small to count."""
    build = list(TARGETS)[random.choice(len(TARGETS), p=[share for share, _, _ in TARGETS.values()])]
    _, least, most = TARGETS[build]
    if least == 1 and happens(random, 0.15):
        return between(random, 0.05, 1), build
    span, skew = min(most, (reach / 5) ** 3) / least, 3 if least == 1 else 1
    return 1.05 * least * span ** (random.random() ** skew), build


def _plant(
    random: Random, ground: Ground, passages: list[Passage], reach: float
) -> tuple[list[Planted], Array]:
    current, scoured = random.uniform(0, 2 * math.pi), happens(random, 0.5)
    objects: list[Planted] = []
    solids = [build_objects([])]
    wanted = [_target(random, reach) for _ in range(random.integers(10, 17) + 4 * len(passages))]
    # The largest go first, or they would seldom find room.
    for volume, build in sorted(wanted, key=lambda target: -target[0]):
        east, north = _place(random, passages, reach if happens(random, 0.9) else 0.2 * reach)
        parts = build_objects([(build, Site(random, ground.seabed, east, north, volume ** (1 / 3), 0.0))])
        thing = measure(build.__name__, parts, ground.seabed)
        room = _APART + math.hypot(thing.length, thing.width) / 2
        if all(other.distance(thing.easting, thing.northing) > room for other in objects):
            lines = seen_from(thing, passages, reach)
            objects.append(replace(thing, ground=ground.kind_at(east, north), lines=lines))
            parts["object"] = len(objects)
            solids.append(parts)
    for thing in objects:
        if scoured and thing.ground != "rock" and happens(random, 0.6):
            scour(random, ground, thing, current)
    return objects, np.concatenate(solids)


def _stones(random: Random, seabed: Seabed, passages: list[Passage], reach: float) -> tuple[Array, Array]:
    """Strewn everywhere and gathered in fields."""
    places = [random.uniform(0, SIDE * seabed.cell, (whole_between(random, 5, 1000), 2))]
    for _ in range(random.integers(0, 4)):
        spread = between(random, 2, 12)
        places.append(
            random.normal(_place(random, passages, reach), spread, (whole_between(random, 10, 150), 2))
        )
    return stones(random, seabed, np.concatenate(places))
