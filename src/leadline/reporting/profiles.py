"""The soundings round a doubtful place, seen from the side."""

from typing import NamedTuple

import numpy as np

from leadline.reporting.axes import Tick, ticks
from leadline.reporting.evidence import DOUBTFUL, KEPT, OBJECT, REJECTED, Section

WIDTH, HEIGHT = 440, 210
_STYLES = {KEPT: "kept", REJECTED: "rejected", OBJECT: "object", DOUBTFUL: "doubtful"}


class Profile(NamedTuple):
    #: The compass points at its left and right.
    ends: tuple[str, str]
    #: An SVG path of dots for each verdict, in the order of drawing.
    dots: dict[str, str]
    distances: list[Tick]
    depths: list[Tick]
    least_depth_at: float


def profiles(section: Section) -> list[Profile]:
    """Two at right angles, on one depth scale."""
    shoal, deep = _depth_range(section)
    drawn = []
    for strip, ends in zip(section.strips, [("West", "East"), ("South", "North")], strict=True):
        x = (strip["along"] / section.reach + 1) * (WIDTH / 2)
        y = (strip["depth"] - shoal) / (deep - shoal) * HEIGHT
        spots, inside = np.column_stack([x, y]), (y >= 0) & (y <= HEIGHT)
        dots = {
            style: "".join(
                f"M{x:.1f} {y:.1f}h0" for x, y in spots[inside & (strip["verdict"] == verdict)].tolist()
            )
            for verdict, style in _STYLES.items()
        }
        distances, depths = (
            ticks(-section.reach, section.reach, 0, WIDTH, 8),
            ticks(shoal, deep, 0, HEIGHT, 6),
        )
        least_depth_at = (section.place.least_depth - shoal) / (deep - shoal) * HEIGHT
        drawn.append(Profile(ends, dots, distances, depths, round(least_depth_at, 1)))
    return drawn


def _depth_range(section: Section) -> tuple[float, float]:
    """All that was kept, and what was rejected near it."""
    dots, place = np.concatenate(section.strips), section.place
    kept = np.append(dots["depth"][dots["verdict"] != REJECTED], place.least_depth)
    span = max(float(np.ptp(kept)), 0.5)
    near = dots["depth"][(dots["depth"] > kept.min() - span / 2) & (dots["depth"] < kept.max() + span / 4)]
    shown = np.append(near, place.least_depth)
    return float(shown.min()) - span / 6, float(shown.max()) + span / 10
