"""Where a grid lies, and how far apart its cells really are."""

import math
from functools import lru_cache

import numpy as np

from leadline.formats.crs import LOCAL, METRES_A_DEGREE, WGS84, Reference, reference, title
from leadline.formats.frame import Stated
from leadline.model.grid import Spacing, Window
from leadline.model.soundings import Array

#: Of WGS 84. Other ellipsoids differ by parts in 100,000.
_RADIUS, _ECCENTRICITY_SQUARED = 6_378_137.0, 0.00669437999014
#: Map metres further than this from true ones are corrected, as in Mercator but not in UTM.
_TOLERATED_SCALE = 0.01


def stated_reference(text: str | None) -> Reference | None:
    """None also for an engineering CRS, which is GDAL's name for an unnamed system."""
    try:
        return reference(text) if text else None
    except ValueError:
        return None


def settle_place(
    window: Window, stated: Stated, depths: Array, crs: str | None, notes: list[str]
) -> tuple[Window, Reference | None]:
    """The window in the units of its CRS, and that CRS. Raises ValueError if it is ambiguous."""
    known = stated.reference or (reference(crs) if crs and crs != LOCAL else None)
    named, box = stated.columns.degrees, window.box
    latitude = max(abs(box.south), abs(box.north)) - window.cell_height
    fits = latitude <= 90 and box.west >= -361 and box.east <= 541
    if not stated.reference:
        if named and not (known and known.unit is None):
            known = reference(WGS84)
        elif known and known.unit is None and not named and not fits:
            known = None
        elif not crs and named is None and fits and _in_degrees(window, depths, notes):
            known = reference(WGS84)
    if known and known.unit is None:
        if not fits:
            raise ValueError(
                f"positions such as {box.west:g}, {box.north:g} are not longitude and latitude, as "
                f"{title(known.name)} needs; correct the file's CRS"
            )
        turn = 360 * (box.west + window.cell / 2 >= 180)
        return window._replace(origin=(window.origin[0] - turn, window.origin[1])), known
    scale = (stated.columns.unit or 0) / (known.unit if known and known.unit else 1)
    if scale and not math.isclose(scale, 1, rel_tol=1e-5):
        x, y = window.origin
        oblong = window.oblong and window.oblong * scale
        window = window._replace(cell=window.cell * scale, oblong=oblong, origin=(x * scale, y * scale))
    return window, known


def _in_degrees(window: Window, depths: Array, notes: list[str]) -> bool:
    """For bare positions small enough to be either. Cells are seldom wider than some tens of water depths."""
    depths_apart = window.cell * METRES_A_DEGREE / max(np.median(np.abs(depths)) if len(depths) else 0, 1)
    if window.cell < 0.005 or (window.cell < 0.5 and depths_apart < 30):
        notes.append(f"positions were taken as longitude and latitude on WGS 84; --crs {LOCAL} says metres")
        return True
    if window.cell < 0.5 and depths_apart < 300:
        raise ValueError(
            f"cells of {window.cell:g} could be degrees or metres; "
            f"give --crs {WGS84} for degrees or --crs {LOCAL} for metres"
        )
    notes.append(f"small positions were taken as local metres; give --crs {WGS84} if they are degrees")
    return False


def true_spacing(whole: Window, crs: str | None, part: Window) -> Spacing:
    """For the rows of a part of a grid."""
    unit = reference(crs).unit if crs else 1.0
    if unit is None:
        # On a pole a row has no length, and its slope would be infinite.
        furthest = 90 - whole.cell_height / 4
        latitude = np.radians(part.y.clip(-furthest, furthest))
        bulge = 1 - _ECCENTRICITY_SQUARED * np.sin(latitude) ** 2
        across = _RADIUS * np.cos(latitude) / np.sqrt(bulge)
        down = _RADIUS * (1 - _ECCENTRICITY_SQUARED) / bulge**1.5
        return Spacing(across * math.radians(whole.cell), down * math.radians(whole.cell_height))
    if crs and (measured := _distorted(whole, crs)):
        y, across, down = measured
        return Spacing(np.interp(part.y, y, across), np.interp(part.y, y, down))
    return Spacing(np.full(part.height, whole.cell * unit), np.full(part.height, whole.cell_height * unit))


@lru_cache(maxsize=32)
def _distorted(whole: Window, crs: str) -> tuple[Array, Array, Array] | None:
    """Northings up the middle of a grid and the true spacings there, unless the map's own will do."""
    if crs.startswith(("EPSG:326", "EPSG:327")):
        return None
    from pyproj import CRS, Transformer

    system, box = CRS.from_user_input(crs), whole.box
    to_globe, globe = Transformer.from_crs(system, system.geodetic_crs, always_xy=True), system.get_geod()
    y = np.linspace(box.south, box.north, 257)
    x = np.full_like(y, (box.west + box.east) / 2)
    half = np.array([[whole.cell / 2, 0], [0, whole.cell_height / 2]])
    assert globe  # A projected CRS has an ellipsoid.
    across, down = (
        globe.inv(*to_globe.transform(x - east, y - north), *to_globe.transform(x + east, y + north))[2]
        for east, north in half
    )
    scales = np.array([across / whole.cell, down / whole.cell_height]) / (reference(crs).unit or 1)
    return (y, across, down) if np.all(scales > 0) and np.abs(scales - 1).max() > _TOLERATED_SCALE else None
