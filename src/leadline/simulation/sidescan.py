"""A side-scan sonar: from the echoes of a scene to the samples that it logs."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from leadline.model.soundings import Array
from leadline.model.waterfall import Waterfall
from leadline.simulation.chance import Random
from leadline.simulation.multibeam import CRS
from leadline.simulation.sidescan_bottom import Bottom
from leadline.simulation.sidescan_echoes import DIFFUSE, PATTERN_STEPS, echoes
from leadline.simulation.sidescan_towing import Passage
from leadline.simulation.sidescan_water import Water, disturb

#: Pings beyond each end of a run whose echoes the beam's width brings into it.
_HALO = 24


@dataclass(frozen=True)
class SideScan:
    """Angles are in radians. Levels are of power, as a share of an ordinary seabed's."""

    slant_range: float
    samples: int
    frequency: float = 450e3
    #: Along the track, between the half-power points; and the least width in metres, near the array.
    beam_width: float = 0.007
    aperture: float = 0.1
    #: Samples that the pulse spans, and independent echoes averaged in each.
    pulse: float = 1.5
    looks: int = 2
    #: The vertical beam: its axis below level, its half width, and the depth of its side lobes (0 to 1).
    tilt: float = 0.4
    spread: float = 0.8
    side_lobes: float = 0.4
    #: The mirror-like echo from beneath the sonar.
    glare: float = 1.0
    #: What the gain leaves uncorrected: decibels from near to far, and of starboard over port.
    fade: float = -5.0
    imbalance: float = 0.0
    #: The noise near the sonar and at full range, and what each side hears of the other.
    noise: tuple[float, float] = (0.003, 0.03)
    crosstalk: float = 0.0
    #: Metres for which the transducer rings.
    ringing: float = 0.3
    #: Samples are amplitude to the power `compression`, with the seabed at `level` of full scale.
    bits: int = 16
    compression: float = 1.0
    level: float = 0.1

    @property
    def sample(self) -> float:
        return self.slant_range / self.samples

    def pattern(self) -> Array:
        down = 1 - 2 * (np.arange(PATTERN_STEPS) + 0.5) / PATTERN_STEPS
        off_axis = (np.arctan2(down, 1 - np.abs(down)) - self.tilt) / self.spread
        lobes = self.side_lobes * np.clip(off_axis**2, 0, 1) * np.sin(14 * off_axis) ** 2
        beneath = 1 + self.glare * np.exp(-(((1 - down) / 0.35) ** 2))
        return np.asarray((np.exp(-(off_axis**2)) + 0.02) * (1 - lobes) * beneath)


@dataclass(frozen=True)
class ScanLine:
    """One line, whose pings can be made in any order."""

    bottom: Bottom
    sonar: SideScan
    water: Water
    passage: Passage
    seed: tuple[int, ...]

    def scan(self, pings: range | None = None) -> Waterfall:
        pings = range(len(self.passage)) if pings is None else pings
        random, sonar = np.random.default_rng([*self.seed, pings.start]), self.sonar
        wider = slice(max(pings.start - _HALO, 0), pings.stop + _HALO)
        ranges = ((np.arange(sonar.samples) + 0.5) * sonar.sample).astype("f4")
        power = self._echoes(wider)
        _blur(power, self._beam_in_pings(ranges), sonar.pulse)
        power = power[:, pings.start - wider.start : pings.stop - wider.start]
        grazing = np.minimum(float(np.median(self.passage.altitude)) / ranges, 1)
        power /= grazing * (DIFFUSE + grazing)
        disturb(np.random.default_rng(self.seed), self.water, self.passage, pings, ranges, power)
        port, starboard = _logged(random, sonar, ranges, power)
        return Waterfall(
            source=self.passage.file,
            crs=CRS,
            frequency=sonar.frequency,
            ping=np.asarray(pings),
            port=port,
            starboard=starboard,
            slant_range=np.full(len(pings), sonar.slant_range),
            **{name: values[pings.start : pings.stop] for name, values in self.passage.logged.items()},
        )

    def _echoes(self, pings: slice) -> Array:
        passage, bottom, sonar = self.passage, self.bottom, self.sonar
        place = [passage.easting[pings], passage.northing[pings], passage.depth[pings]]
        heading = passage.heading[pings]
        power = np.zeros((2, len(heading), sonar.samples), "f4")
        scene = bottom.layers, bottom.cell, bottom.tiles, bottom.texture, bottom.solids, bottom.finishes
        for side, sign in enumerate((-1, 1)):
            abeam = [sign * np.cos(heading), -sign * np.sin(heading), sign * passage.roll[pings]]
            echoes(*scene, np.column_stack(place + abeam), sonar.pattern(), sonar.sample, power[side])
        return power

    def _beam_in_pings(self, ranges: Array) -> Array:
        """The standard deviation of the beam along the track."""
        advance = float(np.hypot(np.diff(self.passage.easting), np.diff(self.passage.northing)).mean())
        return np.asarray(np.hypot(self.sonar.aperture, ranges * self.sonar.beam_width) / 2.355 / advance)


def _blur(power: Array, pings: Array, pulse: float) -> None:
    """Spread echoes along the track by the beam, and outward by the pulse."""
    # Four passes of a decaying average come near a Gaussian, with tails like side lobes.
    variance = pings**2 / 4
    kept = ((1 + 2 * variance - np.sqrt(1 + 4 * variance)) / (2 * variance)).astype("f4")
    for rows in (power, power[:, ::-1]) * 2:
        for ping in range(1, rows.shape[1]):
            rows[:, ping] += kept * (rows[:, ping - 1] - rows[:, ping])
    for _ in range(round(pulse) - 1):
        power[..., 1:] += np.float32(0.35) * (power[..., :-1] - power[..., 1:])


def _logged(random: Random, sonar: SideScan, ranges: Array, power: Array) -> Array:
    outward = ranges / np.float32(sonar.slant_range)
    if sonar.crosstalk:
        power += np.float32(sonar.crosstalk) * power[::-1]
    near, far = sonar.noise
    power += near + (far - near) * outward**3 + 30 * np.exp(-np.minimum(6 * ranges / sonar.ringing, 50))
    decibels = sonar.fade * (outward - 0.4) + sonar.imbalance * np.array([-0.5, 0.5], "f4")[:, None, None]
    power *= 10 ** (decibels / 10)
    # Each ping takes its speckle from a random place in one long record, for a fraction of the cost.
    record = _speckle(random, sonar)
    power *= sliding_window_view(record, sonar.samples)[
        random.integers(0, len(record) - sonar.samples, power.shape[:2])
    ]
    full_scale = 2.0**sonar.bits - 1
    counts = power ** np.float32(sonar.compression / 2) * np.float32(sonar.level * full_scale)
    return np.asarray(np.minimum(np.rint(counts, out=counts), full_scale, out=counts))


def _speckle(random: Random, sonar: SideScan) -> Array:
    """Power of mean 1: the sum of a few looks, each Rayleigh in amplitude and as long as the pulse."""
    taps = np.exp(-2 * (np.arange(-4, 5) / sonar.pulse) ** 2).astype("f4")
    parts = random.standard_normal((2 * sonar.looks, 1 << 17), np.float32)
    record = np.sum([np.convolve(part, taps, "valid") ** 2 for part in parts], axis=0)
    return np.asarray(record / record.mean())
