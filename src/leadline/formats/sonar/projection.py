"""From metres east and north of a ship to map coordinates, without calling PROJ for every beam."""

from functools import lru_cache

import numpy as np
from pyproj import CRS, Geod, Transformer

from leadline.model.soundings import Array

WGS84 = "EPSG:4326"
GEOD = Geod(ellps="WGS84")

#: Degrees. Within such a cell the terms of the expansion change linearly, to 2 mm at 15 km.
_CELL = 0.05
#: Metres. Where the expansion is worse, as at the edge of a world map, each beam goes through PROJ.
_TOLERANCE = 0.02

# The expansion is fitted to two rings of points, and has the terms e, n, e², en and n².
_RING = np.concatenate([radius * np.exp(1j * np.pi / 3 * (np.arange(6) + radius)) for radius in (1, 0.5)])
_TERMS = np.column_stack([_RING.real, _RING.imag, _RING.real**2, _RING.real * _RING.imag, _RING.imag**2])
_FIT = np.linalg.pinv(_TERMS)


class Projection:
    def __init__(self, crs: str) -> None:
        self.geographic = CRS(crs).is_geographic
        self.transformer = Transformer.from_crs(WGS84, crs, always_xy=True)

    def origins(self, longitude: Array, latitude: Array) -> Array:
        """Rows of (x, y); NaN where the projection has no answer."""
        points = np.stack(self.transformer.transform(longitude, latitude), axis=-1)
        return np.where(np.isfinite(points), points, np.nan)

    def exactly(self, longitude: Array, latitude: Array, east: Array, north: Array) -> Array:
        """Rows of (x, y) at the ends of geodesics."""
        ends = GEOD.fwd(longitude, latitude, np.degrees(np.arctan2(east, north)), np.hypot(east, north))
        return self.origins(ends[0], ends[1])

    def expansions(self, longitude: Array, latitude: Array, reach: float) -> tuple[Array, Array]:
        """For each ping, the five terms of x and y (pings, 5, 2), and whether they hold out to `reach`.

        In a geographic CRS they never hold, and the first two give true east and north in metres.
        """
        known = np.isfinite(longitude + latitude)
        terms = np.zeros((len(known), 5, 2))
        terms[:, 0, 0] = terms[:, 1, 1] = 1
        holds = ~known
        if self.geographic or not known.any():
            return terms, holds
        places = (longitude + 1j * latitude)[known]
        middles = np.floor(places.real / _CELL) + 1j * np.floor(places.imag.clip(max=89.99) / _CELL)
        cells, cell = np.unique((middles + 0.5 + 0.5j) * _CELL, return_inverse=True)
        step = _CELL / 4
        fitted, error = self._fit((cells[:, None] + np.array([0, step, step * 1j])).ravel(), reach)
        middle, eastward, northward = (fitted[k::3][cell] for k in range(3))
        away = ((places - cells[cell]) / step)[:, None, None]
        terms[known] = middle + away.real * (eastward - middle) + away.imag * (northward - middle)
        holds[known] = (error.reshape(-1, 3).max(axis=1) <= _TOLERANCE)[cell]
        return terms, holds

    def _fit(self, places: Array, reach: float) -> tuple[Array, Array]:
        starts, offsets = np.repeat(places, len(_RING)), np.tile(reach * _RING, len(places))
        rings = self.exactly(starts.real, starts.imag, offsets.real, offsets.imag).reshape(len(places), -1, 2)
        rings -= self.origins(places.real, places.imag)[:, None]
        fitted = _FIT @ rings
        error = np.abs(_TERMS @ fitted - rings).max(axis=(1, 2))
        return fitted / reach ** np.array([1, 1, 2, 2, 2])[:, None], error


@lru_cache(maxsize=8)
def projection_to(crs: str) -> Projection:
    return Projection(crs)
