"""From pings in the ship's frame to the columns of soundings on the map."""

import numpy as np

from leadline.formats.sonar.pings import Pings
from leadline.formats.sonar.projection import Projection
from leadline.formats.sonar.records import bounds_of
from leadline.model.compiled import kernel
from leadline.model.reasons import Reason
from leadline.model.soundings import Array

#: Metres. No sonar sees further across or deeper; a larger number is damage.
_FURTHEST, _DEEPEST = 50_000.0, 12_000.0
_NO_DETECTION, _BAD_POSITION, _OBJECT = int(Reason.NO_DETECTION), int(Reason.BAD_POSITION), int(Reason.OBJECT)


def place(pings: Pings, projection: Projection) -> dict[str, Array]:
    """Every column of `Soundings` that the beams give, by name."""
    table, columns = pings.table, dict(pings.beams)
    along, across, depth = columns.pop("along"), columns.pop("across"), columns["depth"]
    bounds = bounds_of(table["count"])
    extremes = [pick.reduce(offsets) for pick in (np.fmin, np.fmax) for offsets in (along, across)]
    reach = float(np.clip(np.fmax.reduce(np.abs([*extremes, 0])), 100, _FURTHEST))
    terms, holds = projection.expansions(table["longitude"], table["latitude"], reach)
    origins = projection.origins(table["longitude"], table["latitude"])
    heading = np.radians(table["heading"])
    sine, cosine = np.sin(heading), np.cos(heading)

    easting, northing = np.empty(len(pings)), np.empty(len(pings))
    _expand(bounds, origins, terms, sine, cosine, along, across, easting, northing)
    if not holds.all():
        rows = np.repeat(~holds, table["count"])
        ping = np.repeat(np.flatnonzero(~holds), table["count"][~holds])
        with np.errstate(invalid="ignore"):
            east = along[rows] * sine[ping] + across[rows] * cosine[ping]
            north = along[rows] * cosine[ping] - across[rows] * sine[ping]
        exact = projection.exactly(table["longitude"][ping], table["latitude"][ping], east, north)
        easting[rows], northing[rows] = exact.T

    rejected = np.empty(len(pings), "?")
    _judge(along, across, depth, easting, columns["reason"], rejected)
    sonar = np.column_stack([table["sonar_along"], table["sonar_across"], table["sonar_depth"]]).astype("f4")
    forward = terms[:, 0] * sine[:, None] + terms[:, 1] * cosine[:, None]
    starboard = terms[:, 0] * cosine[:, None] - terms[:, 1] * sine[:, None]
    axes = np.column_stack([forward, starboard]).astype("f4")
    ray_east, ray_north, ray_down, slant, angle = (np.empty(len(pings), "f4") for _ in range(5))
    _cast_rays(bounds, sonar, axes, along, across, depth, ray_east, ray_north, ray_down, slant, angle)
    if "travel_time" in columns:
        _range_by_time(bounds, columns.pop("travel_time"), rejected, slant)
    if "beam_angle" in columns:
        angle = np.where(np.isnan(columns["beam_angle"]), angle, columns["beam_angle"])
    columns.update(easting=easting, northing=northing, rejected=rejected, range=slant, beam_angle=angle)
    return columns | {"ray_east": ray_east, "ray_north": ray_north, "ray_down": ray_down}


@kernel
def _expand(
    bounds: Array,
    origins: Array,
    terms: Array,
    sine: Array,
    cosine: Array,
    along: Array,
    across: Array,
    easting: Array,
    northing: Array,
) -> None:
    for ping in range(len(origins)):
        sin, cos = sine[ping], cosine[ping]
        for axis in range(2):
            out = northing if axis else easting
            origin, e, n = origins[ping, axis], terms[ping, 0, axis], terms[ping, 1, axis]
            ee, en, nn = terms[ping, 2, axis], terms[ping, 3, axis], terms[ping, 4, axis]
            for i in range(bounds[ping], bounds[ping + 1]):
                east, north = along[i] * sin + across[i] * cos, along[i] * cos - across[i] * sin
                out[i] = origin + east * (e + east * ee + north * en) + north * (n + north * nn)


@kernel
def _judge(along: Array, across: Array, depth: Array, easting: Array, reason: Array, rejected: Array) -> None:
    """Add the rejections that keep every accepted sounding finite and near its ship."""
    for i in range(len(depth)):
        placed = (abs(along[i]) <= _FURTHEST) & (abs(across[i]) <= _FURTHEST) & (abs(easting[i]) < np.inf)
        fault = (0 if placed else _BAD_POSITION) if abs(depth[i]) <= _DEEPEST else _NO_DETECTION
        flagged = (reason[i] != 0) & (reason[i] != _OBJECT)
        rejected[i] = flagged | (fault != 0)
        reason[i] = reason[i] if flagged | (fault == 0) else fault


@kernel
def _cast_rays(
    bounds: Array,
    sonar: Array,
    axes: Array,
    along: Array,
    across: Array,
    depth: Array,
    ray_east: Array,
    ray_north: Array,
    ray_down: Array,
    slant: Array,
    angle: Array,
) -> None:
    # Several short loops, since one with all these arrays would not be given vector instructions.
    for ping in range(len(sonar)):
        x, y, z = sonar[ping, 0], sonar[ping, 1], sonar[ping, 2]
        a, b, c, d = axes[ping, 0], axes[ping, 1], axes[ping, 2], axes[ping, 3]
        start, end = bounds[ping], bounds[ping + 1]
        for i in range(start, end):
            forward, starboard = along[i] - x, across[i] - y
            ray_east[i], ray_north[i] = a * forward + c * starboard, b * forward + d * starboard
        for i in range(start, end):
            forward, starboard, down = along[i] - x, across[i] - y, depth[i] - z
            ray_down[i], slant[i] = down, np.sqrt(forward * forward + starboard * starboard + down * down)
        for i in range(start, end):
            # atan2 by Abramowitz and Stegun 4.4.47, good to 0.001°; the library's costs more than all the rest.
            starboard, down = across[i] - y, depth[i] - z
            t = min(abs(starboard), abs(down)) / max(abs(starboard), abs(down), np.float32(1e-9))
            u = t * t
            turn = t * (0.9998660 + u * (-0.3302995 + u * (0.1801410 + u * (-0.0851330 + u * 0.0208351))))
            turn = np.pi / 2 - turn if abs(starboard) > abs(down) else turn
            turn = np.pi - turn if down < 0 else turn
            angle[i] = (-turn if starboard < 0 else turn) * (180 / np.pi)


@kernel
def _range_by_time(bounds: Array, travel_time: Array, rejected: Array, slant: Array) -> None:
    """Make ranges follow the logged times, at the mean speed of sound that each ping's own rays imply."""
    zero = np.float32(0)
    for ping in range(len(bounds) - 1):
        metres = seconds = zero
        for i in range(bounds[ping], bounds[ping + 1]):
            length, time = slant[i], travel_time[i]
            timed = (time > 0) & (time < 100) & ~rejected[i]
            metres += length if timed else zero
            seconds += time if timed else zero
        if seconds > 0:
            for i in range(bounds[ping], bounds[ping + 1]):
                length, time = slant[i], travel_time[i]
                slant[i] = time * (metres / seconds) if (time > 0) & (time < 100) else length
