"""Where a side-scan really went, and what its navigation logged."""

from dataclasses import dataclass

import numpy as np

from leadline.model.soundings import Array
from leadline.simulation.chance import Random, between, whole_between
from leadline.simulation.multibeam import ORIGIN, START, Track
from leadline.simulation.seabed import Seabed

#: Radians a metre. Beyond this the fans of a long range cross on the inside of the bend.
TURNING = np.radians(0.5)


@dataclass(frozen=True)
class Towing:
    """Lengths are in metres and angles in radians."""

    altitude: float
    #: From one ping to the next, and metres a second.
    advance: float
    speed: float
    #: How far the altitude wanders, as a share of itself.
    wander: float = 0.05
    #: The swing of heading, of roll and of depth with the swell, and the set of the bow off the course.
    yaw: float = 0.003
    roll: float = 0.01
    heave: float = 0.03
    crab: float = 0.0
    #: One sharp change of course in the line; 0 for none.
    swerve: float = 0.0
    #: Runs of pings with no echo, in a thousand pings.
    dropouts: float = 0.0
    layback: float = 0.0
    #: Pings for which a position is repeated.
    held: int = 1
    #: The spread of each fix and of each heading.
    fix_noise: float = 0.03
    heading_noise: float = 0.001
    logs_altitude: bool = True
    logs_heading: bool = True


@dataclass(frozen=True)
class Passage:
    """The sonar's true state at each ping of a line, from the scene's origin."""

    name: str
    easting: Array
    northing: Array
    depth: Array
    altitude: Array
    heading: Array
    roll: Array
    turning: Array
    silent: Array
    #: The navigation of a `Waterfall`, by field.
    logged: dict[str, Array]

    def __len__(self) -> int:
        return len(self.easting)

    @property
    def file(self) -> str:
        return f"{self.name}.xtf"


def drift(random: Random, count: int, period: float) -> Array:
    """A smooth random series of unit spread that swings about once in `period` steps."""
    rates, phases = random.uniform(0.4, 1.6, (5, 1)) / period, random.random((5, 1))
    return np.asarray(np.sin(2 * np.pi * (rates * np.arange(count) + phases)).sum(axis=0) / np.sqrt(2.5))


def tow(random: Random, seabed: Seabed, track: Track, towing: Towing) -> Passage:
    """Follow a ship's track from end to end."""
    pings = max(round(track.pings * track.advance / towing.advance), 2)
    swell = random.uniform(3, 9) * towing.speed / towing.advance
    steps = towing.advance * (1 + 0.03 * drift(random, pings, 6 * swell))
    run = np.cumsum(steps) - steps[0]
    bend = np.clip((run - random.uniform(0.3, 0.9) * run[-1]) / random.uniform(12, 30), 0, 1)
    course = track.heading + track.turn * run / track.advance + towing.swerve * bend**2 * (3 - 2 * bend)
    course += towing.yaw * drift(random, pings, 8 * swell)
    east = track.start[0] + np.cumsum(steps * np.sin(course))
    north = track.start[1] + np.cumsum(steps * np.cos(course))
    heading = course + towing.crab + towing.yaw * drift(random, pings, swell)
    floor = seabed.depths_at(east, north)
    flown = np.polyval(np.polyfit(run, floor, 1), run) - towing.altitude
    flown += towing.altitude * towing.wander * drift(random, pings, random.uniform(80, 300) / towing.advance)
    flown -= max(float(np.max(flown - floor)) + 0.4 * towing.altitude, 0)
    depth = np.maximum(flown, 0.5) + towing.heave * drift(random, pings, swell)
    silent = np.zeros(pings, bool)
    for start in random.integers(0, pings, random.poisson(towing.dropouts * pings / 1000)):
        silent[start : start + whole_between(random, 1, 20)] = True

    fix, unlogged = np.arange(pings) // towing.held * towing.held, np.full(pings, np.nan)
    error = random.normal(0, towing.fix_noise, (2, pings))
    compass = heading + random.normal(0, towing.heading_noise, pings)
    sounded = floor - depth + random.normal(0, between(random, 0.01, 0.1), pings)
    seconds = track.clock + np.arange(pings) * towing.advance / towing.speed
    logged = {
        "time": START + (1e6 * seconds).astype("m8[us]"),
        "easting": (ORIGIN[0] + track.offset[0] + east + towing.layback * np.sin(course) + error[0])[fix],
        "northing": (ORIGIN[1] + track.offset[1] + north + towing.layback * np.cos(course) + error[1])[fix],
        "heading": np.degrees(compass) % 360 if towing.logs_heading else unlogged,
        "layback": np.full(pings, towing.layback),
        "altitude": sounded if towing.logs_altitude else unlogged,
        "sensor_depth": depth,
    }
    roll, turning = (
        towing.roll * drift(random, pings, swell * 0.6),
        np.abs(np.gradient(course, run)) > TURNING,
    )
    return Passage(track.name, east, north, depth, floor - depth, heading, roll, turning, silent, logged)
