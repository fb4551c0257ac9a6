"""From pings as they were logged to a prepared run."""

import numpy as np

from leadline.model.soundings import Array
from leadline.model.waterfall import Waterfall
from leadline.sidescan.bottom import track_bottom
from leadline.sidescan.cutting import joined
from leadline.sidescan.gain import find_dropouts, normalise
from leadline.sidescan.navigation import follow
from leadline.sidescan.prepared import PingState, PreparedRun

#: No sonar logs more, and sums of such samples still fit in 32 bits.
_LOUDEST = 1e30


def prepare(
    waterfall: Waterfall,
    core: slice | None = None,
    use_course: bool = False,
    earlier: Waterfall | None = None,
) -> PreparedRun:
    """Track the bottom, take out the gain and smooth the navigation of pings that share one range setting.

    `core` is the rows that are not halo: all of them if left out. `use_course` sets the logged heading aside.
    `earlier` is the navigation of the pings just before, without samples.
    """
    logged = {"port": waterfall.port, "starboard": waterfall.starboard}
    sides = {name: _amplitudes(side) for name, side in logged.items() if side is not None}
    dropouts = dict(zip(sides, find_dropouts(list(sides.values())), strict=True))
    # A channel that is logged but not connected is no side at all.
    names = [name for name in sides if not dropouts[name].all()] or list(sides)
    raw, lost = [sides[name] for name in names], [dropouts[name] for name in names]
    ranges = waterfall.slant_range[(waterfall.slant_range > 0) & np.isfinite(waterfall.slant_range)]
    sample_size = float(np.median(ranges)) / raw[0].shape[1] if len(ranges) else np.nan

    live = ~np.all(lost, axis=0)
    bottom, found = track_bottom(
        raw, live, waterfall.altitude / sample_size, waterfall.sensor_depth / sample_size
    )
    track = follow(joined([earlier, waterfall]) if earlier else waterfall, use_course, len(earlier or ()))
    state = np.zeros(len(waterfall), np.uint8)
    state[track.turning] = PingState.TURN
    state[~track.placed | np.isnan(sample_size)] = PingState.NO_POSITION
    state[~found] = PingState.NO_BOTTOM
    state[np.any(lost, axis=0)] = PingState.DROPOUT
    return PreparedRun(
        source=waterfall.source,
        crs=waterfall.crs,
        frequency=waterfall.frequency,
        ping=waterfall.ping,
        core=core or slice(0, len(waterfall)),
        slant=dict(zip(names, normalise(raw, bottom, lost), strict=True)),
        sample_size=sample_size,
        bottom=bottom,
        bottom_found=found,
        state=state,
        easting=track.easting,
        northing=track.northing,
        heading=track.heading,
        along=track.along,
        position_error=track.position_error,
        heading_error=track.heading_error,
        crab=track.crab,
        sensor_depth=waterfall.sensor_depth,
    )


def _amplitudes(side: Array) -> Array:
    """Signed samples give their size, and those that are no number give 0."""
    side = np.require(side, np.float32, ["C", "W"])
    if side.min() >= 0 and side.max() <= _LOUDEST:
        return side
    return np.where(np.abs(side) <= _LOUDEST, np.abs(side), np.float32(0))
