"""How far overlapping lines lie from each other, through uncorrected tide or navigation."""

import numpy as np

from leadline.bathymetry.cleaning.planes import fit_planes
from leadline.bathymetry.cleaning.point_tree import PointTree, line_bit
from leadline.model.soundings import Array

#: Soundings of a line that are compared with another's seabed.
_SAMPLE = 250
#: The slope, as a share of the noise between neighbours, below which the seabed cannot fix a position.
_LEVEL = 0.6


def line_offsets(points: Array, lines: Array, count: int, tree: PointTree) -> tuple[Array, Array]:
    """Each line's (east, north, down) from the mean of them all, and whether it overlaps another.

    `lines` gives each point one of `count` numbers from 0, and `tree` holds the points.
    """
    sample = np.arange(0, len(points), max(len(points) // (_SAMPLE * count + 1), 1))
    pairs, shifts = [], []
    for line in range(count):
        own, bit = points[sample[lines[sample] == line][: 2 * _SAMPLE]], int(line_bit(np.array(line)))
        if len(own) < 20:
            continue
        spacing = float(np.median(tree.nearest(own[:50], 8, bit, 1e8, in_space=False).distances[:, -1]))
        nearest = tree.nearest(own, 1, ~bit, spacing, in_space=False).rows[:, 0]
        shared = np.bincount(lines[nearest[nearest >= 0]], minlength=count)
        for other in np.argsort(-shared, kind="stable")[:2]:
            if shared[other] >= 20:
                pairs.append((line, other))
                shifts.append(_shift(own, points, tree, int(line_bit(other)), spacing))
    design = np.zeros((len(pairs), count))
    for row, (line, other) in enumerate(pairs):
        design[row, line], design[row, other] = 1, -1
    if not pairs:
        return np.zeros((count, 3)), np.zeros(count, bool)
    return np.linalg.lstsq(design, np.array(shifts), rcond=None)[0], np.asarray(design.any(axis=0))


def _shift(own: Array, points: Array, tree: PointTree, other: int, spacing: float) -> Array:
    """Slide one line's soundings over another's seabed until they fit it."""
    shift = np.zeros(3)
    for _ in range(4):
        around = tree.nearest(own - shift, 16, other, 3 * spacing, in_space=False)
        planes = fit_planes(points, around.rows, own - shift, 1)
        inside = (around.rows[:, -1] >= 0) & (planes.lopsided < 0.7)
        if inside.sum() < 10:
            break
        own, height = own[inside], planes.height[inside].astype("f8")
        design = np.column_stack([planes.east_slope[inside], planes.north_slope[inside], -np.ones(len(own))])
        off = height - np.median(height)
        weights = 1 / (1 + (off / (4 * np.median(np.abs(off)) + 1e-4)) ** 2) ** 2
        level = weights.sum() * (_LEVEL * np.median(planes.misfit[inside]) / spacing + 1e-3) ** 2
        normal = design.T @ (design * weights[:, None]) + np.diag([level, level, 0])
        step = np.linalg.solve(normal, design.T @ (weights * height))
        # A slope measured over a few soundings holds only that far.
        shift += step * min(1, 4 * spacing / (np.hypot(*step[:2]) + 1e-12))
        if np.hypot(*step[:2]) < 0.15 * spacing:
            break
    return shift
