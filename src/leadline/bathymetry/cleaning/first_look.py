"""The first look at a run of pings: pass the plainly good, and note what the swath says of the rest."""

import zlib
from dataclasses import dataclass

import numpy as np

from leadline.bathymetry.cleaning.context import odds
from leadline.bathymetry.cleaning.groups import over_groups
from leadline.bathymetry.cleaning.model import Judge, suspects_among
from leadline.bathymetry.cleaning.records import FAULTS, PASSED, POINT, SUSPECT, Kind
from leadline.bathymetry.cleaning.swath_evidence import SwathEvidence
from leadline.bathymetry.cleaning.swath_image import Swath, swaths
from leadline.bathymetry.cleaning.swath_screen import screen_swath
from leadline.model.reasons import Reason
from leadline.model.soundings import Array, Soundings

#: Pings of the line before and after a run that it needs to see.
HALO_PINGS = 24


@dataclass(frozen=True)
class FirstLook:
    #: `POINT`s: the soundings that passed, and those with no order, which a tile must screen.
    points: Array
    #: `SUSPECT`s.
    suspects: Array


def line_number(name: str) -> int:
    """From the name alone, so that it does not depend on the order of the files."""
    return zlib.crc32(name.encode("utf-8", "replace"))


def first_look(soundings: Soundings, core: slice, block: int, judge: Judge) -> FirstLook:
    """Look at the rows in `core`; the rest are the halo. Rows are then counted from the core's start."""
    rows = np.arange(len(soundings), dtype=np.int32) - core.start
    points = np.zeros(len(soundings), POINT)
    points["easting"], points["northing"], points["depth"] = (
        soundings.easting,
        soundings.northing,
        soundings.depth,
    )
    points["line"] = np.array([line_number(name) for name in soundings.line_names], "u4").take(soundings.line)
    points["block"], points["row"] = block, rows
    wanted = ~soundings.rejected & (rows >= 0) & (rows < core.stop - core.start)
    found = [np.empty(0, SUSPECT)]
    for swath in swaths(soundings):
        seen = swath.rows[swath.valid]
        down = np.maximum(swath.ray_down, np.float32(0.1) * swath.range)
        points["lean_east"][seen] = (swath.ray_east / down)[swath.valid]
        points["lean_north"][seen] = (swath.ray_north / down)[swath.valid]
        suspects = _suspects(swath, points, judge)
        suspects = suspects.compress(wanted[suspects["row"] + core.start])
        wanted[suspects["row"] + core.start] = False
        points["row"][seen] = PASSED
        found.append(suspects)
    return FirstLook(points.compress(wanted), np.concatenate(found))


def _suspects(swath: Swath, points: Array, judge: Judge) -> Array:
    screen = screen_swath(swath)
    pixels = np.flatnonzero(screen.odd() & swath.valid)
    named = points["row"].take(swath.rows.take(pixels))
    chosen = suspects_among(judge("swath screen", screen.features(pixels), named)[1])
    pixels, named = pixels[chosen], named[chosen]
    evidence = SwathEvidence(swath, screen, pixels)
    summary, chances = judge("swath", evidence.features(), named)
    real = chances[:, Kind.OBJECT] + chances[:, Kind.SUMMIT]
    size, mean, _, greatest = over_groups(evidence.patches, 8 * chances[:, Kind.SEABED], 8 * real)
    setting = [
        evidence.height / evidence.noise,
        evidence.spacing / evidence.noise,
        np.log2(evidence.advance / evidence.footprint),
    ]
    suspects = np.empty(len(pixels), SUSPECT)
    suspects[list(POINT.names or ())] = points.take(swath.rows.take(pixels))
    suspects["ping"], suspects["noise"], suspects["spacing"] = evidence.ping, evidence.noise, evidence.spacing
    ribbon = 8 * chances[:, len(Kind) + FAULTS.index(Reason.RIBBON)]
    suspects["evidence"] = np.column_stack([summary, odds(chances), size, *mean, *greatest, *setting, ribbon])
    return suspects.compress(suspects_among(chances, 0.004))
