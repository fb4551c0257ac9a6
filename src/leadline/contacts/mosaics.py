"""Contacts in a finished mosaic, which does not say where the sonar was: every direction of look is tried."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from leadline.contacts.echoes import SURE, Echo
from leadline.contacts.footprints import Footprint
from leadline.contacts.sightings import PICTURE, Sighting, as_grey
from leadline.contacts.strip import CELL, Strip
from leadline.model.soundings import Array

LOOKS = np.radians(np.arange(0, 360, 45))
#: Metres at 95%, for the unknown navigation behind the mosaic.
_UNCERTAINTY = 2.0


@dataclass(frozen=True, kw_only=True, eq=False)
class MosaicTile:
    source: str
    #: With its halo, and NaN where there is no data.
    values: Array
    #: The row and column in the mosaic of the first value, and those that the tile answers for.
    corner: tuple[int, int]
    core: tuple[range, range]
    #: Metres from row to row, and from column to column.
    spacing: tuple[float, float]
    #: From the mosaic's fractional rows and columns to eastings and northings.
    place: Callable[[Array, Array], tuple[Array, Array]]


def sightings_in(tile: MosaicTile, find: Callable[[Strip], list[Echo]]) -> Iterator[Sighting]:
    """Each object as the direction that suits it best shows it."""
    from PIL import Image

    lit = tile.values[tile.values > 0]
    if not len(lit):
        return
    amplitude = np.nan_to_num(np.clip(tile.values / np.median(lit), 0, 1000), nan=1).astype("f4")
    cell = max(CELL, 0.7 * min(tile.spacing))
    metres = np.array(amplitude.shape) * tile.spacing
    rows, columns = np.ceil(metres / cell).astype(int).tolist()
    square = Image.fromarray(amplitude).resize((columns, rows), Image.Resampling.BILINEAR)
    found = []
    for look in LOOKS:
        turned = square.rotate(np.degrees(look), Image.Resampling.BILINEAR, expand=True, fillcolor=1.0)
        run_row = np.arange(turned.height, dtype="f8")
        for echo in find(Strip(amplitude=np.array(turned), cell=cell, bottom=0 * run_row, run_row=run_row)):
            # The last two points are the end of its shadow.
            down = np.append(echo.along, echo.ends) / cell - turned.height / 2
            out = np.append(echo.ground, [echo.ranges[2]] * 2) / cell - turned.width / 2
            row = (0.5 + (out * np.sin(look) + down * np.cos(look)) / rows) * amplitude.shape[0] - 0.5
            column = (0.5 + (out * np.cos(look) - down * np.sin(look)) / columns) * amplitude.shape[1] - 0.5
            found.append((echo, row[:-2], column[:-2], Footprint.of(row, column)))
    # From the side, a shadow looks like an object too. From the right direction it follows a highlight.
    found.sort(key=lambda one: (one[0].score < SURE, -one[0].score * (1 + one[0].pairing)))
    least, most = np.empty((2, len(found), len(found[0][3].least) if found else 0))
    kept = 0
    for echo, row, column, reach in found:
        if (np.maximum(least[:kept] - reach.most, reach.least - most[:kept]).max(axis=1) > 0).all():
            least[kept], most[kept], kept = reach.least, reach.most, kept + 1
            middle = round(row.mean()) + tile.corner[0], round(column.mean()) + tile.corner[1]
            if middle[0] in tile.core[0] and middle[1] in tile.core[1]:
                yield _sighting(tile, echo, amplitude, row, column)


def _sighting(tile: MosaicTile, echo: Echo, amplitude: Array, row: Array, column: Array) -> Sighting:
    rows, columns = row + tile.corner[0], column + tile.corner[1]
    x, y = tile.place(rows, columns)
    placed = bool(np.isfinite([x, y]).all())
    reach = 4 + max(float(np.ptp(echo.along)), echo.ranges[2] - echo.ranges[0])
    window = tuple(
        slice(max(int(at - reach / step), 0), int(at + reach / step) + 2, int(2 * reach / step / PICTURE) + 1)
        for at, step in zip((row.mean(), column.mean()), tile.spacing, strict=True)
    )
    return Sighting(
        source=tile.source,
        row=round(rows.mean()),
        column=round(columns.mean()),
        side=None,
        score=echo.score,
        footprint=Footprint.of(x, y)
        if placed
        else Footprint.of(columns * tile.spacing[1], rows * tile.spacing[0]),
        placed=placed,
        scaled=True,
        position_uncertainty=_UNCERTAINTY,
        height=None,
        height_is_minimum=False,
        casts_shadow=echo.casts_shadow,
        in_water_column=False,
        structure=echo.structure,
        support=echo.support,
        features=echo.features,
        mine_like=echo.mine_like,
        depth=None,
        altitude=None,
        picture=as_grey(amplitude[window]),
    )
