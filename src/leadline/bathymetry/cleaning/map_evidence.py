"""What the soundings round a suspect, of its own line and of others, say about it.

A real thing is hit from several pings and lines, is as sharp as the seabed, and stops the beams that
meet it. Heights are turned by `side`, so that every suspect is seen as standing above the seabed.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from leadline.bathymetry.cleaning.groups import link_neighbours, over_groups
from leadline.bathymetry.cleaning.planes import fit_planes
from leadline.bathymetry.cleaning.point_tree import EVERY_LINE, Neighbours, PointTree
from leadline.bathymetry.cleaning.shapes import cloud_shape, column_shape, longest_strides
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


class ClusterFacts(NamedTuple):
    """Of the cluster that each suspect is in. Lengths are in units of the spacing."""

    size: Array
    width: Array
    #: From the suspect to the cluster's top and foot, and from the seabed to its lowest and highest.
    to_top: Array
    to_foot: Array
    lowest: Array
    highest: Array
    #: From its first ping to its last.
    pings: Array
    #: These four are means of log2(1 + x). The miss of other lines' beams, times 4.
    miss: Array
    #: The distance to a suspect of another line.
    unconfirmed: Array
    #: Its thickness in units of the noise, times 4.
    blur: Array
    #: The height above other lines' seabed, in units of the noise.
    dissent: Array


@dataclass(frozen=True)
class MapEvidence:
    features: Array
    #: Above the seabed of the suspect's own line.
    height: Array
    #: The size of that in units of the spacing.
    lift: Array
    #: How many soundings the tile has.
    soundings: int
    #: The nearest trusted soundings of its own line, then the nearest suspects, as rows of `points`.
    around: Array
    points: Array
    #: Other suspects: the nearest in space, the nearest of other lines, and the nearest on the map.
    #: Distances are in units of the spacing.
    near: Neighbours
    confirming: Neighbours
    column: Neighbours
    #: Suspects that hang together in space.
    clusters: Array
    facts: ClusterFacts
    #: The share of its cluster that has a trusted sounding straight beneath.
    seabed_beneath: Array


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
    cloud_shape(points, suspects.lines, suspects.pings, near.rows, spacing, noise, shape[:7])
    column_shape(points, suspects.lines, height, column.rows, column.distances, spacing, shape[7:])
    misses = _rays_through(ground, suspects, other, height)
    others = _against_seabed(ground, suspects, other, side)
    clusters = link_neighbours(near.rows, near.distances < np.maximum(2.5, 4 * noise / spacing)[:, None])
    lift = np.abs(height) / spacing
    facts = _cluster_facts(
        suspects, clusters, side, lift, [misses[0], confirming.distances[:, 0], shape[2], others[0]]
    )
    landing = (
        ground.tree.nearest(points, 3, suspects.lines, 12 * spacing, in_space=True).distances.T / spacing
    )
    stride = landing[0].copy()
    longest_strides(near.rows, near.distances, stride)
    footprints, seabed_beneath = _footprints(suspects, clusters, own.distances[:, 0] / spacing, landing[0])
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
        *facts,
        *(4 * landing[[0, 2]]),
        4 * stride,
        *footprints,
    ]
    features = np.vstack([suspects.evidence, *columns], dtype=np.float32)
    trusted, fellows = own.rows[:, :8], column.rows[:, :8]
    # Only those of the ground's points that are wanted are copied.
    wanted = ground.points[trusted[trusted >= 0]]
    renumbered = np.where(trusted >= 0, np.cumsum(trusted >= 0, dtype="i4").reshape(trusted.shape) - 1, -1)
    around = np.hstack([renumbered, np.where(fellows >= 0, fellows + len(wanted), -1)])
    every, soundings = np.vstack([wanted, points]), len(ground.points) + len(points)
    return MapEvidence(
        features,
        height,
        lift,
        soundings,
        around,
        every,
        near,
        confirming,
        column,
        clusters,
        facts,
        seabed_beneath,
    )


def _footprints(
    suspects: Suspects, clusters: Array, shelter: Array, landing: Array
) -> tuple[list[Array], Array]:
    """Each cluster on the map: its length and breadth, how full it is, and how it meets the seabed.

    One ping draws a line, and an object hides the seabed under it and touches that along its rim.
    The share with seabed beneath it is also given by itself.
    """
    _, middle, _, _ = over_groups(clusters, *suspects.points.T)
    east, north, down = (suspects.points.T - middle) / suspects.spacing
    moments = east * east, north * north, east * north, down * down
    size, mean, least, _ = over_groups(clusters, *moments, shelter < 0.6, landing < 1.6, landing)
    half, skew = (mean[0] + mean[1]) / 2, np.hypot((mean[0] - mean[1]) / 2, mean[2])
    length, breadth = np.sqrt(half + skew), np.sqrt(np.maximum(half - skew, 0))
    fullness = size / ((1 + 3.5 * length) * (1 + 3.5 * breadth))
    shape = [4 * length, 8 * breadth, 4 * np.sqrt(mean[3]), 8 * fullness]
    return [*shape, *(8 * mean[4:6]), 4 * least[6]], mean[4]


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


def _cluster_facts(
    suspects: Suspects, clusters: Array, side: Array, lift: Array, shared: list[Array]
) -> ClusterFacts:
    points, spacing = suspects.points, suspects.spacing
    logarithms = (np.log2(1 + np.abs(values)) for values in shared)
    size, mean, least, greatest = over_groups(clusters, *points.T, lift, suspects.pings, *logarithms)
    extent, depth = greatest - least, points[:, 2].astype("f4")
    to_top, to_foot = np.where(
        side > 0, [depth - least[2], greatest[2] - depth], [greatest[2] - depth, depth - least[2]]
    )
    lengths = np.array([np.hypot(extent[0], extent[1]), to_top, to_foot]) / spacing
    return ClusterFacts(*[size, *lengths, least[3], greatest[3], np.minimum(extent[4], 100), *mean[5:]])
