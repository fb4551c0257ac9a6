"""False soundings. Each is a wrong range along a true beam, as it is in a sonar."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from leadline.model.reasons import Reason
from leadline.model.soundings import Array
from leadline.model.tolerance import least_error
from leadline.simulation.chance import Random, between, happens, whole_between

#: A sounding moved by fewer standard deviations of its noise is neither right nor wrong to reject.
SLIGHT = 4.0


@dataclass(frozen=True)
class Window:
    """Some pings and beams of a swath, which one fault will spoil."""

    random: Random
    #: True ranges, the downward part of each unit ray, and the noise of the range.
    ranges: Array
    down: Array
    noise: Array
    #: The shortest range of each ping, over its whole swath, as a column.
    first_return: Array
    #: The share of the displacements that are toward the sonar.
    shoal_share: float

    def jump(self, low: float = 5.0, high: float = 0.7) -> float:
        """A vertical displacement from `low` times the noise to `high` times the altitude; up is positive."""
        altitude = float((self.ranges * self.down).mean())
        least = max(low * float((self.noise * self.down).mean()), float(least_error(altitude)))
        size = between(self.random, least, max(high * altitude, 1.5 * least))
        return size if happens(self.random, self.shoal_share) else -size

    def raised(self, height: Array | float) -> Array:
        """Ranges for a height above the seabed, measured either upright or along the beam."""
        slant = self.down if happens(self.random, 0.5) else self.down.mean()
        return np.asarray(self.ranges - height / slant)

    def scatter(self) -> Array:
        return self.random.standard_normal(self.ranges.shape)

    def jitter(self, most: float = 4.0) -> Array:
        return np.asarray(self.noise * self.scatter() * between(self.random, 0.5, most))

    def spread(self) -> tuple[Array, Array]:
        """Each sounding's place in the window, from -1 to 1, along and across the track."""
        pings, beams = self.ranges.shape
        return ((2 * np.arange(pings) + 1) / pings - 1)[:, None], ((2 * np.arange(beams) + 1) / beams - 1)[
            None
        ]

    def oval(self) -> Array:
        """1 at the middle of the window and 0 on the oval that fits it."""
        along, across = self.spread()
        return np.asarray(1 - along**2 - across**2)

    def some(self, ranges: Array, least: float = 0.3, within: Array | bool = True) -> Array:
        """Spoil all of the soundings, or a share of them; the rest are NaN."""
        share = 1.0 if happens(self.random, 0.45) else self.random.uniform(least, 1)
        return np.where(within & (self.random.random(self.ranges.shape) < share), ranges, np.nan)


def spike(window: Window) -> Array:
    return window.raised(window.jump(4.0, 0.9)) + window.jitter()


def spikes(window: Window) -> Array:
    """Lone echoes sprinkled over a stretch of the line."""
    random, shape = window.random, window.ranges.shape
    least, most = sorted((abs(window.jump(4.0, 0.05)), abs(window.jump(12.0, 0.9))))
    heights = least * (most / least) ** random.random(shape)
    heights *= np.where(random.random(shape) < window.shoal_share, 1, -1)
    return np.where(random.random(shape) < between(random, 0.001, 0.05), window.raised(heights), np.nan)


def bad_ping(window: Window) -> Array:
    """A wrong heave, roll or bottom lock, on one ping or a few."""
    random, (along, across) = window.random, window.spread()
    form = (1 + 0 * across, across, across**2, 1 + np.sin(across * random.uniform(2, 12)) / 2)
    heights = window.jump(high=0.4) * form[random.choice(4, p=[0.6, 0.2, 0.1, 0.1])]
    heights = heights * (1 + random.choice([0, 0.5]) * random.standard_normal(along.shape))
    ragged = heights * window.scatter() * (between(random, 0.03, 1) if happens(random, 0.4) else 0)
    return window.some(window.raised(heights + ragged) + window.jitter(2), 0.6)


def ribbon(window: Window) -> Array:
    """A dead or deafened beam."""
    random, along = window.random, window.spread()[0]
    wander = random.uniform(0, 0.5) * np.sin(along * between(random, 0.5, 10) + random.uniform(0, 7))
    heights = window.jump(high=0.35) * (1 + wander * happens(random, 0.5))
    ragged = heights * window.scatter() * (between(random, 0.03, 0.6) if happens(random, 0.3) else 0)
    return window.some(window.raised(heights + ragged) + window.jitter(2), 0.4)


def side_lobe(window: Window) -> Array:
    """Beams lock on to the first return, at nadir or up a slope, and draw an arc."""
    nearest = (
        window.first_return if happens(window.random, 0.75) else window.ranges.min(axis=1, keepdims=True)
    )
    delay = 1 + (between(window.random, 0.001, 0.05) if happens(window.random, 0.3) else 0)
    return window.some(
        nearest * delay + window.jitter(2), 0.3, happens(window.random, 0.7) | (window.oval() > 0)
    )


def multiple(window: Window) -> Array:
    """The echo that went down and up twice."""
    twice = 2 * window.ranges if happens(window.random, 0.7) else window.ranges + window.first_return
    draught = 1 + window.random.uniform(0, 0.1) * happens(window.random, 0.5)
    return window.some(
        twice * draught + window.jitter(), 0.3, happens(window.random, 0.6) | (window.oval() > 0)
    )


def layer(window: Window) -> Array:
    """A strong interface or scattering layer in the water."""
    level = float((window.ranges * window.down).min()) * window.random.uniform(0.15, 0.93)
    thickness = level * between(window.random, 0.001, 0.05) * window.scatter()
    ranges = (level + thickness) / window.down + window.jitter(2)
    return window.some(ranges, 0.1, happens(window.random, 0.5) | (window.oval() > 0))


def lost_track(window: Window) -> Array:
    """A patch that follows the seabed at the wrong depth, as when the sonar hears into soft mud."""
    ranges = window.raised(window.jump(high=0.4)) + window.jitter(5)
    return window.some(ranges, 0.5, happens(window.random, 0.5) | (window.oval() > 0))


def stuck(window: Window) -> Array:
    """A bottom tracker that holds one depth."""
    level = float((window.ranges * window.down).mean()) - window.jump(10.0)
    return window.some(level / window.down + window.jitter(2) * happens(window.random, 0.7), 0.5)


def curl(window: Window) -> Array:
    """Beams that bend away from the seabed, more and more toward one side."""
    side = (1 + window.random.choice([-1, 1]) * window.spread()[1]) / 2
    return window.some(
        window.raised(window.jump(15.0, 0.3) * side ** window.random.uniform(1, 2)) + window.jitter(), 0.6
    )


def school(window: Window) -> Array:
    """Fish: a cloud in mid-water."""
    height, oval = abs(window.jump(25.0)), window.oval()
    thickness = height * between(window.random, 0.03, 0.5) + 3 * (window.noise * window.down).mean()
    inside = window.scatter() / 2 if happens(window.random, 0.5) else window.random.uniform(-1, 1, oval.shape)
    dome = np.sqrt(np.maximum(oval, 0.05)) ** window.random.integers(2)
    return window.some(window.raised(np.abs(height + thickness * dome * inside)), 0.15, oval > 0)


def weed(window: Window) -> Array:
    """Kelp or a plume: echoes from anywhere between the seabed and a top."""
    heights = abs(window.jump(12.0, 0.6)) * window.random.random(window.ranges.shape)
    thinned = window.random.random(heights.shape) < window.random.uniform(0.15, 0.9)
    return window.some(window.raised(heights), 0.5, thinned & (window.oval() > 0))


def bubbles(window: Window) -> Array:
    """Air under the hull: ranges close to the sonar, or anywhere."""
    random = window.random
    low, high = ((0.02, 0.25), (0.1, 1.0), (0.3, 1.5), (0.6, 1.2))[random.integers(4)]
    return window.some(window.ranges * random.uniform(low, high, window.ranges.shape), 0.1)


def weak_signal(window: Window) -> Array:
    """Weather: detections that scatter about the seabed."""
    bias = window.random.uniform(-1, 1) * happens(window.random, 0.4)
    return window.some(window.raised(window.jump(8.0, 0.25) * (window.scatter() + bias)), 0.1)


def interference(window: Window) -> Array:
    """Another sonar's pulse, heard every few pings, at a range or on beams that drift."""
    random, (along, across) = window.random, window.spread()
    heard = (np.arange(len(along)) % random.integers(1, 12) == 0)[:, None]
    if happens(random, 0.5):
        drift = (random.random() + along * random.uniform(-2, 2)) % 1
        ranges = window.ranges.mean() * (0.4 + 0.8 * drift) + window.jitter()
        return window.some(ranges, 0.1, heard & (np.abs(across) < random.uniform(0.1, 1)))
    streak = np.abs((across + along * random.uniform(-4, 4) + 1) % 2 - 1) < between(random, 0.005, 0.08)
    heights = window.jump(high=0.5) * (1 + between(random, 0.01, 0.6) * window.scatter())
    return window.some(window.raised(heights), 0.5, heard & streak)


@dataclass(frozen=True)
class Fault:
    spoil: Callable[[Window], Array]
    reason: Reason
    #: The least and most pings that it lasts, and share of the swath that it covers.
    pings: tuple[int, int]
    width: tuple[float, float]
    #: The chance that it lies at an edge of the swath.
    at_edge: float = 0.0
    #: The chance that it lies round or beside the beam of the first return.
    at_nadir: float = 0.0


FAULTS = {
    "spikes": Fault(spikes, Reason.SPIKE, (60, 600), (1.0, 1.0)),
    "clusters": Fault(spike, Reason.SPIKE, (1, 2), (0.002, 0.025)),
    "bad pings": Fault(bad_ping, Reason.BAD_PING, (1, 4), (0.08, 3.0), 0.4),
    "ribbons": Fault(ribbon, Reason.RIBBON, (8, 400), (0.001, 0.014)),
    "side lobes": Fault(side_lobe, Reason.SIDE_LOBE, (1, 60), (0.015, 0.4), at_nadir=0.5),
    "multiples": Fault(multiple, Reason.FALSE_BOTTOM, (1, 50), (0.015, 0.5), 0.1),
    "layers": Fault(layer, Reason.FALSE_BOTTOM, (3, 60), (0.05, 0.6)),
    "lost track": Fault(lost_track, Reason.FALSE_BOTTOM, (1, 25), (0.015, 0.25), 0.2),
    "stuck": Fault(stuck, Reason.FALSE_BOTTOM, (1, 8), (0.015, 0.3), 0.2),
    "curls": Fault(curl, Reason.FALSE_BOTTOM, (1, 10), (0.03, 0.2), 0.8),
    "fish": Fault(school, Reason.WATER_COLUMN, (3, 45), (0.015, 0.2)),
    "weed": Fault(weed, Reason.WATER_COLUMN, (5, 50), (0.025, 0.15)),
    "bubbles": Fault(bubbles, Reason.NOISE, (1, 14), (0.05, 2.0), 0.3),
    "weak signal": Fault(weak_signal, Reason.NOISE, (3, 300), (0.015, 0.2), 0.75),
    "interference": Fault(interference, Reason.NOISE, (10, 200), (0.1, 1.5)),
}


def add_faults(
    random: Random, ranges: Array, down: Array, noise: Array, rates: Mapping[str, float]
) -> tuple[Array, Array]:
    """False ranges (NaN where true) and the `Reason` of each, at about the rates given by name."""
    false, reasons = np.full(ranges.shape, np.nan), np.zeros(ranges.shape, "u1")
    first_return, shoal_share = ranges.min(axis=1, keepdims=True), random.uniform(0.3, 0.8)
    for name, rate in rates.items():
        fault, owed = FAULTS[name], rate * ranges.size
        for _ in range(1000):
            where = _place(random, fault, ranges)
            window = Window(
                random, ranges[where], down[where], noise[where], first_return[where[0]], shoal_share
            )
            spoilt = np.maximum(fault.spoil(window), 0.02 * window.ranges)
            hit = np.isfinite(spoilt)
            # A fault larger than what is owed happens in proportion, which keeps the rate right on average.
            if random.random() * hit.sum() < owed:
                false[where][hit], reasons[where][hit] = spoilt[hit], fault.reason
            owed -= hit.sum()
            if owed <= 0:
                break
    return false, reasons


def _place(random: Random, fault: Fault, ranges: Array) -> tuple[slice, slice]:
    pings, beams = ranges.shape
    length = min(whole_between(random, *fault.pings), pings)
    width = int(np.clip(round(between(random, *fault.width) * beams), 1, beams))
    ping, beam = random.integers(pings - length + 1), random.integers(beams - width + 1)
    if happens(random, fault.at_edge):
        beam = random.choice([0, beams - width])
    elif happens(random, fault.at_nadir):
        beam = np.clip(ranges[ping].argmin() - round(width * random.uniform(-0.3, 1.3)), 0, beams - width)
    return slice(ping, ping + length), slice(beam, beam + width)
