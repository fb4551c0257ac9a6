"""Soundings over surfaces whose true depth is known."""

import numpy as np

from leadline.model.soundings import COLUMNS, Soundings


def soundings(easting, northing, depth, *, name="line", crs=None, sign_assumed=False, **columns):
    count = len(easting)
    columns = {"line": 0, "rejected": False, "reason": 0, **columns}
    columns |= {"easting": easting, "northing": northing, "depth": depth}
    arrays = {key: np.broadcast_to(values, count).astype(COLUMNS[key]) for key, values in columns.items()}
    return Soundings(line_names=(name,), crs=crs, sign_assumed=sign_assumed, **arrays)


def plane(easting, northing, slope=0.0):
    return 30 + slope * (0.8 * easting + 0.6 * northing)


def scattered(side=40, density=8, slope=0.0, noise=0.05, seed=1):
    """Easting, northing and depth of soundings at random over a square of a plane."""
    rng = np.random.default_rng(seed)
    easting, northing = rng.random((2, round(density * side**2))) * side
    return easting, northing, plane(easting, northing, slope) + rng.normal(0, noise, len(easting))


def errors(grid, slope=0.0):
    return grid.depth - plane(grid.easting[None, :], grid.northing[:, None], slope)


def node(grid, easting, northing):
    return np.abs(grid.northing - northing).argmin(), np.abs(grid.easting - easting).argmin()
