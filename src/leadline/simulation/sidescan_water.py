"""What the water adds to a side-scan record: the surface, multiples, refraction, wakes and other sonars."""

from dataclasses import dataclass

import numpy as np

from leadline.model.soundings import Array
from leadline.simulation.chance import Random, between
from leadline.simulation.sidescan_towing import Passage, drift


@dataclass(frozen=True)
class Water:
    """Levels are of power, as a share of an ordinary seabed's; 0 leaves an effect out."""

    #: The first echo of the surface, which the chop beyond it follows.
    surface: float = 0.0
    #: The seabed heard again by way of the surface.
    multiple: float = 0.0
    #: The depth, in nepers, of the wavy bands that a thermocline makes at far range.
    refraction: float = 0.0
    #: The same for the bands across the record that pitching makes.
    banding: float = 0.0
    #: A cloud of bubbles that a boat left.
    wake: float = 0.0
    #: The pulses of an echo sounder on another clock.
    interference: float = 0.0


def disturb(
    random: Random, water: Water, passage: Passage, pings: range, ranges: Array, power: Array
) -> None:
    """Change `power`, by side, ping and sample. Every run of a line must bring the same `random`."""
    rows, sample = slice(pings.start, pings.stop), float(ranges[1] - ranges[0])
    outward, depth = ranges / ranges[-1], passage.depth[rows, None].astype("f4")

    def along(low: float, high: float) -> Array:
        """A smooth series down the line, with a period between so many pings."""
        return drift(random, len(passage), between(random, low, high))[rows, None].astype("f4")

    if water.refraction:
        for side in power:
            phase = between(random, 30, 110) * outward**2 + 2.5 * along(60, 300) + 2 * outward * along(25, 90)
            bands = np.sin(phase) + 0.7 * np.sin(1.7 * phase + 2 * along(40, 200))
            onset = np.clip((outward - random.uniform(0.45, 0.7) + 0.06 * along(200, 900)) / 0.2, 0, 1)
            side *= np.exp(water.refraction * onset * (bands - 0.7))
    if water.banding:
        for side in power:
            side *= np.exp(water.banding * (along(8, 60) + 0.5 * along(2, 5)))
    if water.multiple:
        for ping, delay in enumerate((depth[:, 0] / sample).astype(int) + 1):
            power[:, ping, delay:] += water.multiple * power[:, ping, :-delay]
    if water.surface:
        beyond = ranges - depth - between(random, 0.02, 0.2) * along(10, 50)
        chop = (
            between(random, 0.01, 0.15)
            * np.exp(0.5 * along(5, 40))
            / (1 + np.abs(beyond) / (1 + 0.3 * depth))
        )
        power += water.surface * (beyond > 0) * (1 / (1 + (beyond / max(0.15, sample)) ** 2) + chop)
    if water.wake:
        middle = random.uniform(0, len(passage)) + between(random, 30, 600) * (outward - 0.5)
        off = (np.asarray(pings, "f4")[:, None] - middle + 4 * along(20, 90)) / between(random, 6, 40)
        lumps = np.exp(0.5 * drift(random, len(ranges), between(random, 2, 8) / sample)).astype("f4")
        power[random.integers(2)] += water.wake * (ranges > depth) * lumps / (1 + off**2) ** 2
    if water.interference:
        period, length = len(ranges) * between(random, 1.02, 9), int(between(random, 2, 25))
        for start in np.arange(0, len(passage) * len(ranges), period).astype(int):
            ping, first = divmod(int(start), len(ranges))
            if ping in pings:
                power[:, ping - pings.start, first : first + length] += water.interference
    power[:, passage.silent[rows]] *= 0.002
