"""The echo of one fan of sound, by slant range: what is lit, what is in shadow, and what lies over what.

A direction in the fan is a `bend`: 0 straight down, 1 level and 2 straight up. It orders rays as their angle
does, and needs no arctangent.
"""

import math

import numpy as np

from leadline.model.compiled import kernel
from leadline.model.soundings import Array
from leadline.simulation.objects import BALL, BOX
from leadline.simulation.rays import entry
from leadline.simulation.seabed import depth_at

#: The share of the sound that a surface sends back however obliquely it is met.
DIFFUSE = 0.12
#: Steps of bend in the table of the beam pattern.
PATTERN_STEPS = 1024
#: Cells a side of the repeating tiles of fine relief; a power of two.
TILE = 512
_CLEAR = 1e30


@kernel
def echoes(
    layers: Array,
    cell: float,
    tiles: Array,
    texture: Array,
    solids: Array,
    finishes: Array,
    fans: Array,
    pattern: Array,
    sample: float,
    power: Array,
) -> None:
    """Add to `power`, by ping and sample, the echoes on one side of the sonar.

    `fans` has a row a ping: easting, northing, depth, the unit vector abeam, and the roll as a bend.
    The other arrays are those of `Bottom`.
    """
    steps = power.shape[1] + 2
    profile, nodes = np.empty((4, steps)), np.empty((4, int(steps * sample / (0.5 * cell)) + 4))
    # Rays are closer together than samples, because a shadow is many times longer than its object is tall.
    front = np.full((2, 4 * power.shape[1]), _CLEAR)
    struck, ray = np.empty(front.shape[1], np.int64), np.empty(3)
    for ping in range(len(fans)):
        fan, row = fans[ping], power[ping]
        _seabed(layers, cell, tiles, texture, fan, sample, nodes, profile)
        first, last = _solids(solids, finishes, fan, steps * sample, ray, front, struck)
        rays, horizon = front.shape[1] / 2, 0.0
        for step in range(1, steps):
            reach, bend = profile[0, step], profile[1, step]
            if bend <= horizon:
                continue
            lit = min((bend - horizon) / (bend - profile[1, step - 1]), 1.0)
            # What lies beyond this piece of seabed, as the sonar sees it, is buried or hidden.
            for index in range(max(int(horizon * rays), first), min(int(bend * rays), last) + 1):
                if front[0, index] > reach:
                    front[0, index] = _CLEAR
            middle, horizon = (horizon + bend) / 2, bend
            if front[0, int(middle * rays)] >= reach:
                energy = lit * profile[2, step] * _gain(pattern, bend + fan[5])
                _spread(row, profile[0, step - 1] / sample, reach / sample, energy / sample)
        before, was = _CLEAR, -1
        for index in range(first, last + 1):
            reach = front[0, index]
            if reach < _CLEAR:
                joined = before < _CLEAR and struck[index] == was and solids[was]["echo"] == 1
                energy = front[1, index] * _gain(pattern, index / rays + fan[5])
                _spread(row, (before if joined else reach) / sample, reach / sample, energy / sample)
            before, was, front[0, index] = reach, struck[index], _CLEAR


@kernel
def _seabed(
    layers: Array,
    cell: float,
    tiles: Array,
    texture: Array,
    fan: Array,
    sample: float,
    nodes: Array,
    profile: Array,
) -> None:
    """Slant range, bend and echo of the seabed at each step outward, before any shadow."""
    for node in range(nodes.shape[1]):
        out = (node - 1) * 0.5 * cell
        for layer in range(4):
            nodes[layer, node] = depth_at(layers[layer], cell, fan[0] + out * fan[3], fan[1] + out * fan[4])
    grain, lumps, ripples = texture[0], texture[1], texture[2]
    grain_height, mottle, sparkle = texture[3], texture[4], texture[5]
    before = 0.0
    for step in range(profile.shape[1]):
        out = step * sample
        east, north, place = fan[0] + out * fan[3], fan[1] + out * fan[4], out / (0.5 * cell) + 0.5
        node = int(place)
        # A quadratic spline, or every cell of the raster would show as a facet.
        c, a = 0.5 * (place - node) ** 2, 0.5 * (1 - place + node) ** 2
        b = 1 - a - c
        down = a * nodes[0, node] + b * nodes[0, node + 1] + c * nodes[0, node + 2] - fan[2]
        strength = a * nodes[1, node] + b * nodes[1, node + 1] + c * nodes[1, node + 2]
        rough = a * nodes[2, node] + b * nodes[2, node + 1] + c * nodes[2, node + 2]
        rippled = a * nodes[3, node] + b * nodes[3, node + 1] + c * nodes[3, node + 2]
        lump = _tiled(tiles, 0, north / lumps, east / lumps)
        fine = _tiled(tiles, 0, east / grain, north / grain)
        down -= rough * lump + (grain_height + 0.15 * rough) * fine
        strength *= (1 + mottle * lump) ** 2 + sparkle * max(fine + 0.5 * lump - 2.6, 0.0)
        if rippled > 0:
            down -= rippled * _tiled(tiles, 1, east / ripples, north / ripples)
        reach, rise = math.sqrt(out * out + down * down), down - before
        facing = (sample * down - rise * out) / reach
        profile[0, step], profile[1, step], before = reach, _bend(out, down), down
        square_on = facing / math.sqrt(sample * sample + rise * rise)
        profile[2, step] = strength * facing * (DIFFUSE + square_on)


@kernel
def _solids(
    solids: Array, finishes: Array, fan: Array, farthest: float, ray: Array, front: Array, struck: Array
) -> tuple[int, int]:
    """Put in `front` the range and echo of the nearest solid on each ray; return the rays' span."""
    rays = front.shape[1] / 2
    first, last = front.shape[1], -1
    for number in range(len(solids)):
        solid = solids[number]
        centre, half = solid["centre"], solid["half"]
        x, y, z = fan[0] - centre[0], fan[1] - centre[1], fan[2] - centre[2]
        if abs(x * fan[4] - y * fan[3]) > half[0] + half[1] + half[2]:
            continue
        axes, out = solid["axes"], -x * fan[3] - y * fan[4]
        ahead = wide = tall = 0.0
        for axis in range(3):
            ahead += half[axis] * abs(axes[axis, 0] * fan[4] - axes[axis, 1] * fan[3])
            wide += half[axis] * abs(axes[axis, 0] * fan[3] + axes[axis, 1] * fan[4])
            tall += half[axis] * abs(axes[axis, 2])
        if abs(x * fan[4] - y * fan[3]) > ahead or out + wide <= 0 or out - wide > farthest:
            continue
        near, far = max(out - wide, 0.0), out + wide
        low = int(rays * min(_bend(near, tall - z), _bend(far, tall - z)))
        high = min(int(rays * max(_bend(near, -tall - z), _bend(far, -tall - z))), front.shape[1] - 1)
        first, last = min(first, low), max(last, high)
        for index in range(low, high + 1):
            luck = 0.0 if solid["echo"] == 1 else _luck(index + 977.0 * x + 613.0 * y)
            if luck >= solid["echo"]:
                continue
            down = 1 - (index + 0.5) / rays
            across = 1 - abs(down)
            norm = math.sqrt(across * across + down * down)
            ray[0], ray[1], ray[2] = fan[3] * across / norm, fan[4] * across / norm, down / norm
            reach = entry(solid["shape"], axes, half, 0.0, x, y, z, ray)
            if 0 < reach < front[0, index]:
                east, north, deep = x + reach * ray[0], y + reach * ray[1], z + reach * ray[2]
                square_on = _square_on(solid["shape"], axes, half, east, north, deep, ray)
                # Fittings and growth: patches of a hand's breadth or two that every ping finds again.
                patch = _luck(
                    math.floor(east * 4) + 57.0 * math.floor(north * 4) + 131.0 * math.floor(deep * 4)
                )
                strength = finishes[number, 0] * (0.25 + 3 * patch**3 + 15 * patch**40)
                strength *= DIFFUSE + square_on + finishes[number, 1] * square_on**32
                front[1, index] = strength * reach / (rays * norm * norm)
                front[0, index] = reach + finishes[number, 2] * luck / solid["echo"]
                struck[index] = number
    return first, last


@kernel
def _square_on(shape: int, axes: Array, half: Array, x: float, y: float, z: float, ray: Array) -> float:
    """The cosine of the angle at which a ray meets a solid, at the point (x, y, z) from its centre."""
    towards = size = 0.0
    for axis in range(3):
        place = (x * axes[axis, 0] + y * axes[axis, 1] + z * axes[axis, 2]) / half[axis]
        pace = ray[0] * axes[axis, 0] + ray[1] * axes[axis, 1] + ray[2] * axes[axis, 2]
        if shape == BOX or (shape != BALL and axis == 0):
            if abs(place) > 1 - 1e-6:
                return float(abs(pace))
        else:
            towards, size = towards + pace * place / half[axis], size + (place / half[axis]) ** 2
    return abs(towards) / math.sqrt(size + 1e-12)


@kernel
def _bend(out: float, down: float) -> float:
    return 1 - down / (out + abs(down) + 1e-9)


@kernel
def _gain(pattern: Array, bend: float) -> float:
    return float(pattern[min(max(int(bend * PATTERN_STEPS / 2), 0), PATTERN_STEPS - 1)])


@kernel
def _luck(key: float) -> float:
    """From 0 to 1, and the same for the same key."""
    mixed = (int(key * 64) * 2654435761) & 0x7FFFFFFF
    return (((mixed ^ (mixed >> 15)) * 1103515245) & 0x7FFFFFFF) / 0x80000000


@kernel
def _tiled(tiles: Array, tile: int, x: float, y: float) -> float:
    column, row = math.floor(x), math.floor(y)
    x, y, wrap = x - column, y - row, TILE - 1
    west, east, south, north = column & wrap, (column + 1) & wrap, row & wrap, (row + 1) & wrap
    low = tiles[tile, south, west] * (1 - x) + tiles[tile, south, east] * x
    high = tiles[tile, north, west] * (1 - x) + tiles[tile, north, east] * x
    return float(low * (1 - y) + high * y)


@kernel
def _spread(row: Array, one: float, other: float, energy: float) -> None:
    """Share energy evenly among the samples between two ranges."""
    near, far = min(one, other), max(one, other) + 1e-3
    for index in range(int(near), min(int(far) + 1, len(row))):
        row[index] += energy * (min(far, index + 1.0) - max(near, float(index))) / (far - near)
