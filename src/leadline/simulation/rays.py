"""Where straight rays first meet the seabed or a solid."""

import math

import numpy as np

from leadline.model.compiled import kernel
from leadline.model.soundings import Array
from leadline.simulation.objects import BALL, BOX
from leadline.simulation.seabed import depth_at


@kernel
def range_to_seabed(depths: Array, cell: float, steepest: float, origins: Array, rays: Array) -> Array:
    """Ranges by ping and beam. Steps shrink with the clearance, so that no ridge is stepped over."""
    ranges = np.empty((rays.shape[0], rays.shape[1]))
    for ping in range(rays.shape[0]):
        x, y, z = origins[ping, 0], origins[ping, 1], origins[ping, 2]
        altitude = depth_at(depths, cell, x, y) - z
        for beam in range(rays.shape[1]):
            east, north, down = rays[ping, beam, 0], rays[ping, beam, 1], rays[ping, beam, 2]
            closing = down + steepest * math.sqrt(east * east + north * north)
            reach, clearance, step, before = 0.0, altitude, 0.0, 2.0 * altitude
            while clearance > 0:
                step, before = max(clearance / closing, 0.7 * cell), clearance
                reach += step
                clearance = depth_at(depths, cell, x + east * reach, y + north * reach) - z - down * reach
            ranges[ping, beam] = reach + step * clearance / (before - clearance)
    return ranges


@kernel
def meet_solids(
    solids: Array, origins: Array, rays: Array, capture: float, luck: Array, ranges: Array
) -> Array:
    """Shorten `ranges` where a solid is in the way, and return the number of the object met (0 for none).

    A beam has width, so it hears a solid that it misses by up to `capture` radians.
    """
    met = np.zeros(ranges.shape, np.int32)
    last = rays.shape[1] - 1
    for ping in range(rays.shape[0]):
        a, b, origin = rays[ping, 0], rays[ping, last], origins[ping]
        nx, ny, nz = a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]
        norm, farthest = math.sqrt(nx * nx + ny * ny + nz * nz), ranges[ping].max()
        for solid in solids:
            centre, half = solid["centre"], solid["half"]
            x, y, z = origin[0] - centre[0], origin[1] - centre[1], origin[2] - centre[2]
            distance = math.sqrt(x * x + y * y + z * z)
            pad = capture * distance
            bound = half[0] + half[1] + half[2] + 3 * pad
            if abs(x * nx + y * ny + z * nz) > norm * bound or distance > farthest + bound:
                continue
            for beam in range(last + 1):
                if luck[ping, beam] < solid["echo"]:
                    reach = entry(solid["shape"], solid["axes"], half, pad, x, y, z, rays[ping, beam])
                    if 0 < reach < ranges[ping, beam]:
                        ranges[ping, beam], met[ping, beam] = reach, solid["object"]
    return met


@kernel
def entry(
    shape: int, axes: Array, half: Array, pad: float, x: float, y: float, z: float, ray: Array
) -> float:
    """The range at which a ray from (x, y, z) enters a solid at the origin; -1 if it misses."""
    enter, leave = -1e30, 1e30
    a, b, c = 0.0, 0.0, -1.0
    for axis in range(3):
        start = (x * axes[axis, 0] + y * axes[axis, 1] + z * axes[axis, 2]) / (half[axis] + pad)
        pace = (ray[0] * axes[axis, 0] + ray[1] * axes[axis, 1] + ray[2] * axes[axis, 2]) / (half[axis] + pad)
        if shape == BOX or (shape != BALL and axis == 0):
            one, other = (-1 - start) / pace, (1 - start) / pace
            enter, leave = max(enter, min(one, other)), min(leave, max(one, other))
        else:
            a, b, c = a + pace * pace, b + start * pace, c + start * start
    if shape != BOX:
        if b * b < a * c:
            return -1.0
        root = math.sqrt(b * b - a * c)
        enter, leave = max(enter, (-b - root) / a), min(leave, (-b + root) / a)
    return enter if enter <= leave else -1.0
