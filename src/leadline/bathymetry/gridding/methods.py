"""The gridding methods by name."""

from collections.abc import Callable
from typing import NamedTuple

from leadline.bathymetry.gridding import cube, statistics
from leadline.model.errors import OptionError
from leadline.model.grid import Window
from leadline.model.soundings import Array


class Method(NamedTuple):
    name: str
    #: From `POINT` records to a (band, row, column) array.
    estimate: Callable[[Array, Window], Array]
    bands: tuple[str, ...]
    #: Points this many cells outside a window still bear on it.
    halo: int


METHODS = {
    method.name: method
    for method in [
        Method("cube", cube.cube, cube.BANDS, cube.HALO),
        Method("mean", statistics.mean, statistics.BANDS, 0),
        Method("median", statistics.median, statistics.BANDS, 0),
        Method("shoalest", statistics.shoalest, statistics.BANDS, 0),
    ]
}


def gridding_method(name: str) -> Method:
    if name.lower() not in METHODS:
        raise OptionError(f"there is no gridding method {name!r}; choose from {', '.join(METHODS)}")
    return METHODS[name.lower()]
