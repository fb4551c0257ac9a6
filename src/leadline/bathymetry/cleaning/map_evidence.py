"""What the soundings round a suspect, of its own line and of others, say about it.

A real thing is hit from several pings and lines, is as sharp as the seabed, and stops the beams that
meet it. Heights are turned by `side`, so that every suspect is seen as standing above the seabed.
"""

import math
from dataclasses import dataclass

import numpy as np

from leadline.bathymetry.cleaning.groups import link_neighbours, over_groups
from leadline.bathymetry.cleaning.planes import fit_planes
from leadline.bathymetry.cleaning.point_tree import EVERY_LINE, Neighbours, PointTree
from leadline.model.compiled import kernel
from leadline.model.soundings import Array


@dataclass(frozen=True)
class Ground:
    """The trusted soundings of a tile, with the lines' offsets taken out."""

    points: Array
    lines: Array
    #: East and north run of each ray for a metre down.
    leans: tuple[Array, Array]
    tree: PointTree


@dataclass(frozen=True)
class Suspects:
    points: Array
    lines: Array
    pings: Array
    noise: Array
    spacing: Array
    #: From the screen, one row a feature.
    evidence: Array


@dataclass(frozen=True)
class MapEvidence:
    features: Array
    #: Above the seabed of the suspect's own line.
    height: Array
    #: Other suspects: the nearest in space, the nearest of other lines, and the nearest on the map.
    #: Distances are in units of the spacing.
    near: Neighbours
    confirming: Neighbours
    column: Neighbours
    #: Suspects that hang together in space.
    clusters: Array


def map_evidence(ground: Ground, suspects: Suspects, sign_assumed: bool) -> MapEvidence:
    points, spacing, noise = suspects.points, suspects.spacing, suspects.noise
    own = ground.tree.nearest(points, 10, suspects.lines, 400 * spacing, in_space=False)
    other = ground.tree.nearest(points, 7, ~suspects.lines, 6 * spacing, in_space=False)
    height = fit_planes(ground.points, own.rows, points, 1, spacing).height
    side = np.copysign(np.float32(1), height)
    tree = PointTree(points, suspects.lines)

    def among_suspects(count: int, lines: Array | int, reach: float, in_space: bool, skip: int) -> Neighbours:
        rows, distances = tree.nearest(points, count + skip, lines, reach * spacing, in_space=in_space)
        return Neighbours(np.ascontiguousarray(rows[:, skip:]), distances[:, skip:] / spacing[:, None])

    near = among_suspects(10, EVERY_LINE, 25, True, 1)
    confirming = among_suspects(3, ~suspects.lines, 15, True, 0)
    column = among_suspects(12, EVERY_LINE, 3, False, 1)
    shape = np.empty((14, len(points)), np.float32)
    _cloud_shape(points, suspects.lines, suspects.pings, near.rows, spacing, noise, shape[:7])
    _column_shape(points, suspects.lines, height, column.rows, column.distances, spacing, shape[7:])
    misses = _rays_through(ground, suspects, other, height)
    others = _against_seabed(ground, suspects, other, side)
    clusters = link_neighbours(near.rows, near.distances < np.maximum(2.5, 4 * noise / spacing)[:, None])
    lift = np.abs(height) / spacing
    columns = [
        0 * side if sign_assumed else side,
        np.full(len(side), sign_assumed),
        lift,
        *_against_seabed(ground, suspects, own, side),
        *others,
        *misses,
        *(4 * near.distances.T[[0, 1, 3, 6, 9]]),
        *(4 * confirming.distances.T[[0, 2]]),
        *shape,
        *_over_clusters(
            suspects, clusters, side, lift, [misses[0], confirming.distances[:, 0], shape[2], others[0]]
        ),
    ]
    features = np.vstack([suspects.evidence, *columns], dtype=np.float32)
    return MapEvidence(features, height, near, confirming, column, clusters)


def _against_seabed(ground: Ground, suspects: Suspects, around: Neighbours, side: Array) -> list[Array]:
    noise, spacing = suspects.noise, suspects.spacing
    planes = fit_planes(ground.points, around.rows, suspects.points, 1, spacing)
    found = around.rows >= 0
    depths = np.append(ground.points[:, 2], 0.0).take(around.rows.T) - suspects.points[:, 2]
    drops = (depths * found.T * (side / noise)).astype("f4")
    return [
        side * planes.height / noise,
        planes.misfit / noise,
        4 * planes.lopsided,
        4 * np.hypot(planes.east_slope, planes.north_slope),
        *(4 * around.distances.T[[0, 3, -1]] / spacing),
        *drops[:2],
        drops.min(axis=0),
        drops.max(axis=0),
    ]


def _rays_through(ground: Ground, suspects: Suspects, other: Neighbours, height: Array) -> list[Array]:
    """How closely the beams of up to two other lines pass a shoal on their way to the seabed beyond it."""
    misses = np.full((2, 2, len(height)), 8, np.float32)
    shoal = np.flatnonzero((other.rows[:, 0] >= 0) & (height > 3 * suspects.noise))
    beneath = other.rows[shoal]
    lines = ground.lines[beneath]
    second = np.argmax((lines != lines[:, :1]) & (beneath >= 0), axis=1)
    for turn, (chosen, guide) in enumerate(
        [(shoal, beneath[:, 0]), (shoal[second > 0], beneath[second > 0, second[second > 0]])]
    ):
        points, spacing, line = suspects.points[chosen], suspects.spacing[chosen], ground.lines[guide]
        # Follow that line's rays from the suspect down to the seabed, and once more from where they land.
        for count in (1, 5):
            drop = ground.points[guide, 2] - points[:, 2]
            landing = points + np.column_stack([*(lean[guide] * drop for lean in ground.leans), drop])
            landed = ground.tree.nearest(landing, count, line, 30 * spacing, in_space=False).rows
            guide = np.where(landed[:, 0] >= 0, landed[:, 0], guide)
        east, north, drops = (ground.points[landed, axis] - points[:, axis, None] for axis in range(3))
        miss = np.hypot(east - ground.leans[0][landed] * drops, north - ground.leans[1][landed] * drops)
        beyond = (landed >= 0) & (drops > 0.3 * height[chosen, None])
        miss = np.sort(np.where(beyond, np.minimum(miss / spacing[:, None], 8), 8), axis=1)
        misses[turn][:, chosen] = miss[:, [0, 3]].T
    return list(4 * np.vstack([misses.min(axis=0), misses.max(axis=0)]))


def _over_clusters(
    suspects: Suspects, clusters: Array, side: Array, lift: Array, shared: list[Array]
) -> list[Array]:
    points, spacing = suspects.points, suspects.spacing
    logarithms = (np.log2(1 + np.abs(values)) for values in shared)
    size, mean, least, greatest = over_groups(clusters, *points.T, lift, suspects.pings, *logarithms)
    extent, depth = greatest - least, points[:, 2].astype("f4")
    to_top, to_foot = np.where(
        side > 0, [depth - least[2], greatest[2] - depth], [greatest[2] - depth, depth - least[2]]
    )
    lengths = np.array([np.hypot(extent[0], extent[1]), to_top, to_foot]) / spacing
    return [size, *lengths, least[3], greatest[3], np.minimum(extent[4], 100), *mean[5:]]


@kernel
def _cloud_shape(
    points: Array, lines: Array, pings: Array, near: Array, spacing: Array, noise: Array, out: Array
) -> None:
    """Whether a suspect and its nearest fellows make a rod, a sheet or a cloud, and who heard them."""
    for suspect in range(len(points)):
        total, sx, sy, sz = 1.0, 0.0, 0.0, 0.0
        xx = xy = xz = yy = yz = zz = soften = 0.0
        other_pings = other_lines = 0
        for slot in range(near.shape[1]):
            row = near[suspect, slot]
            if row < 0:
                break
            x, y = points[row, 0] - points[suspect, 0], points[row, 1] - points[suspect, 1]
            z = points[row, 2] - points[suspect, 2]
            if slot == 0:
                soften = 9 * max(x * x + y * y + z * z, spacing[suspect] ** 2)
                out[0, suspect] = 4 * abs(z) / math.sqrt(x * x + y * y + z * z + 1e-12)
            weight = 1 / (1 + ((x * x + y * y + z * z) / soften) ** 2)
            total, sx, sy, sz = total + weight, sx + weight * x, sy + weight * y, sz + weight * z
            xx, xy, xz = xx + weight * x * x, xy + weight * x * y, xz + weight * x * z
            yy, yz, zz = yy + weight * y * y, yz + weight * y * z, zz + weight * z * z
            other_lines += lines[row] != lines[suspect]
            other_pings += lines[row] == lines[suspect] and pings[row] != pings[suspect]
        if near[suspect, 0] < 0:
            out[0, suspect] = 0
        x, y, z = sx / total, sy / total, sz / total
        xx, yy, zz = xx / total - x * x, yy / total - y * y, zz / total - z * z
        xy, xz, yz = xy / total - x * y, xz / total - x * z, yz / total - y * z
        # Ratios of the three invariants stand in for the eigenvalues.
        trace = xx + yy + zz + 1e-12
        minors = max(xx * yy + xx * zz + yy * zz - xy * xy - xz * xz - yz * yz, 0.0) + 1e-24
        volume = max(xx * (yy * zz - yz * yz) - xy * (xy * zz - yz * xz) + xz * (xy * yz - yy * xz), 0.0)
        out[1, suspect] = 8 * math.sqrt(minors / trace) / spacing[suspect]
        out[2, suspect] = 4 * math.sqrt(volume / minors) / noise[suspect]
        out[3, suspect] = 4 * zz / trace
        out[4, suspect] = 4 * math.sqrt((x * x + y * y + z * z) / trace)
        out[5, suspect], out[6, suspect] = other_pings, other_lines


@kernel
def _column_shape(
    points: Array, lines: Array, height: Array, column: Array, distances: Array, spacing: Array, out: Array
) -> None:
    """Whether other suspects lead from this one straight down to the seabed, as on a pile or a mast."""
    for suspect in range(len(points)):
        span = abs(height[suspect]) + 1e-6
        below = above = seen_again = 0.0
        step, reach, off_axis, storeys = span, 0.0, 0.0, 0
        for slot in range(column.shape[1]):
            row = column[suspect, slot]
            if row < 0:
                break
            down = (points[row, 2] - points[suspect, 2]) * (1 if height[suspect] > 0 else -1)
            weight = 1 / (1 + distances[suspect, slot] ** 2)
            if down < -0.3 * spacing[suspect]:
                above += weight
            elif 0.3 * spacing[suspect] < down < span:
                below, off_axis = below + weight, off_axis + weight * distances[suspect, slot]
                seen_again += weight * (lines[row] != lines[suspect])
                step, reach = min(step, down), max(reach, down)
                storeys |= 1 << int(8 * down / span)
        filled = 0
        for storey in range(8):
            filled += (storeys >> storey) & 1
        out[0, suspect], out[1, suspect], out[2, suspect], out[3, suspect] = (
            4 * below,
            4 * above,
            4 * seen_again,
            filled,
        )
        out[4, suspect], out[5, suspect] = step / spacing[suspect], 4 * reach / span
        out[6, suspect] = 8 * (off_axis + 0.03) / (below + 0.01)
