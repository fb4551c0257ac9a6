"""Where the sonar was at each ping, and which way it pointed."""

from dataclasses import dataclass

import numpy as np

from leadline.model.soundings import Array
from leadline.model.waterfall import Waterfall
from leadline.sidescan.filters import bridged, extended, smoothed, without_bumps
from leadline.sidescan.fixes import fresh_rows, legs_of, ping_clock

#: Seconds over which positions, the logged heading and the course are smoothed.
_POSITION_SIGMA, _HEADING_SIGMA, _COURSE_SIGMA = 2.0, 0.3, 4.0
#: Degrees. A heading further than this from the course is no crab angle, but a compass that does not work.
MOST_CRAB = 35.0
#: Degrees a second.
_TURNING = 1.2
#: Seconds from a fix, beyond which a ping has no position worth drawing.
_STALE = 20.0
#: Metres a second, below which a course means nothing.
_LEAST_SPEED = 0.05


@dataclass(frozen=True)
class Track:
    """One value a ping, as in `PreparedRun`."""

    easting: Array
    northing: Array
    heading: Array
    along: Array
    position_error: Array
    heading_error: Array
    #: The logged heading less the course; NaN where none was logged.
    crab: Array
    turning: Array
    placed: Array


def follow(waterfall: Waterfall, use_course: bool = False, lead_in: int = 0) -> Track:
    """Smooth the navigation and apply the layback. `use_course` sets the logged heading aside.

    The first `lead_in` pings only show where the ship had been, and are not in the result.
    """
    pings = len(waterfall)
    clock = ping_clock(waterfall.time, waterfall.ping)
    usable = (np.abs(waterfall.easting) < 1e8) & (np.abs(waterfall.northing) < 1e8)
    logged = np.where(usable, waterfall.easting, np.nan) + 1j * np.where(usable, waterfall.northing, np.nan)
    logged[logged == 0] = np.nan
    legs = legs_of(logged, clock)
    place = np.full(pings, complex(np.nan, np.nan))
    heading, along, error, heading_error, crab = np.full((5, pings), np.nan)
    turning, placed = np.zeros((2, pings), bool)
    layback = without_bumps(bridged(waterfall.layback, np.abs(waterfall.layback) < 2e4), 5)
    starts = [0, *(int(leg[0]) for leg in legs[1:])]
    for fixes, start, stop in zip(legs, starts, [*starts[1:], pings], strict=False):
        rows, run_so_far = slice(start, stop), along[start - 1] if start else 0.0
        leg = _Leg(clock[rows], clock[fixes], logged[fixes])
        astern = leg.smooth(layback[rows], _POSITION_SIGMA)
        place[rows], swing = leg.towed(astern)
        course = leg.course(place[rows])
        heading[rows], heading_error[rows], crab[rows] = _pointing(
            leg, waterfall.heading[rows], course, use_course
        )
        along[rows] = run_so_far + _distance_run(place[rows])
        # Half a metre for the receiver; a fish strays from the track by a few hundredths of its layback.
        error[rows] = np.sqrt(
            0.5**2 + leg.scatter**2 + (0.05 * leg.age) ** 2 + (0.03 * astern + 0.2 * swing) ** 2
        )
        turning[rows] = np.abs(np.gradient(leg.smooth(heading[rows], _COURSE_SIGMA), leg.clock)) > _TURNING
        placed[rows] = leg.age <= max(_STALE, 2 * leg.fix_interval)
    values = place.real, place.imag, heading % 360, along - along[lead_in], error, heading_error, crab
    return Track(*(each[lead_in:] for each in (*values, turning, placed)))


class _Leg:
    """An unbroken stretch of track. Places are easting + i northing."""

    def __init__(self, clock: Array, when: Array, fixes: Array) -> None:
        self.clock = clock
        self._ping_interval = float(np.median(np.diff(clock)))
        self.fix_interval = float(np.median(np.diff(when)))
        self.place = self.smooth(extended(clock, when, fixes, 3 * _POSITION_SIGMA), _POSITION_SIGMA)
        self.scatter = float(np.median(np.abs(np.interp(when, clock, self.place) - fixes)))
        following = np.searchsorted(when, clock).clip(1, len(when) - 1)
        #: Seconds to the nearest fix.
        self.age = np.minimum(np.abs(clock - when[following - 1]), np.abs(clock - when[following]))

    def smooth(self, values: Array, seconds: float) -> Array:
        """Each side of a pause in the pings is smoothed by itself."""
        pauses = np.flatnonzero(np.diff(self.clock) > max(1.0, 5 * self._ping_interval)) + 1
        parts = zip(np.split(values, pauses), np.split(self.clock, pauses), strict=True)
        return np.concatenate([smoothed(part, seconds / self._ping_interval, clock) for part, clock in parts])

    def towed(self, layback: Array) -> tuple[Array, Array]:
        """The fish, dragged toward the ship; and how far a turn has swung it from dead astern."""
        if not layback.any():
            return self.place, layback
        astern = self.place - layback * 1j * np.exp(-1j * np.radians(self.course(self.place)))
        fish, path = complex(astern[0]), []
        for ship, length, straight in zip(
            self.place.tolist(), layback.tolist(), astern.tolist(), strict=True
        ):
            # A sonar ahead of the antenna is fixed to the hull.
            fish = (
                ship + length * (fish - ship) / abs(fish - ship) if length > 0 and fish != ship else straight
            )
            path.append(fish)
        return np.array(path), np.abs(path - astern)

    def course(self, place: Array) -> Array:
        """Unwrapped, in degrees."""
        velocity = np.gradient(self.smooth(place, _COURSE_SIGMA), self.clock)
        moving = np.abs(velocity) >= min(_LEAST_SPEED, np.abs(velocity).max())
        course = np.zeros(len(place))
        course[moving] = np.unwrap(90 - np.angle(velocity[moving], deg=True), period=360)
        return bridged(course, moving)


def _pointing(leg: _Leg, logged: Array, course: Array, use_course: bool) -> tuple[Array, Array, Array]:
    """The heading to use, its error and the crab angle.

    The beams are square to the sonar, not to its track, so the logged heading is used where it is credible.
    An offset from the course may be a current or an uncorrected compass, so the error covers both.
    """
    logged = np.where(np.abs(logged) <= 720, logged, np.nan)
    rows = fresh_rows(logged)
    offset = _wrapped(logged[rows] - course[rows])
    steady = np.abs(_wrapped(offset - without_bumps(offset, 3))) < 10 if len(rows) else np.zeros(0, bool)
    if len(rows) > 3:
        steady[[0, -1]] = np.abs(_wrapped(offset[[0, -1]] - offset[[1, -2]])) < 10
    rows, offset = rows[steady], offset[steady]
    # Some loggers write 0 for "none", and a heading that never changes cannot follow a turn.
    if not len(rows) or (len(rows) == 1 and (logged[rows[0]] == 0 or np.ptp(course) > 10)):
        return course, np.full(len(course), 3.0), np.full(len(course), np.nan)
    heading = np.interp(leg.clock, leg.clock[rows], course[rows] + np.unwrap(offset, period=360))
    crab = heading - course
    lasting = _wrapped(leg.smooth(crab, 5 * _COURSE_SIGMA))
    if use_course or np.median(np.abs(_wrapped(crab))) > MOST_CRAB:
        return course, np.full(len(course), 3.0), lasting
    return leg.smooth(heading, _HEADING_SIGMA), np.hypot(1.0, lasting / 1.96), lasting


def _wrapped(degrees: Array) -> Array:
    return np.asarray((degrees + 180) % 360 - 180)


def _distance_run(place: Array) -> Array:
    return np.cumsum(np.abs(np.diff(place, prepend=place[0])))
