"""A grid's map of unsupervised seabed classes, written block by block."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from threading import Lock

import numpy as np

from leadline.formats.grids.source import GridSource
from leadline.formats.raster_tiff import Bands, MapClass
from leadline.model.errors import InputError
from leadline.model.grid import Window, evenly_spread
from leadline.model.progress import Progress, silent
from leadline.model.soundings import Array
from leadline.substrate import character
from leadline.substrate.character import NO_CLASS, Measures
from leadline.survey.rasters import BLOCK, write_raster
from leadline.survey.workers import in_order

#: Blocks from which the limits between classes are learned, and the step between the cells taken.
_SAMPLED, _STEP = 24, 4
_METADATA = {
    "PRODUCT": "Seabed character",
    "METHOD": "Unsupervised. The names describe the ground's shape and echo, and are not sediment types",
}


@dataclass(frozen=True)
class CharacterMap:
    #: Those that occur.
    classes: tuple[MapClass, ...]
    #: By code.
    cells: dict[int, int]

    @property
    def shares(self) -> dict[int, float]:
        """Of the cells that have a depth, by code."""
        return {code: count / sum(self.cells.values()) for code, count in self.cells.items()}

    def __str__(self) -> str:
        shares = self.shares
        return "\n".join(f"{each.code:>4}  {shares[each.code]:6.1%}  {each.name}" for each in self.classes)


def write_character(
    path: Path,
    grid: GridSource,
    backscatter: GridSource | None = None,
    threads: int | None = None,
    progress: Progress = silent,
) -> CharacterMap:
    """Every cell with a depth gets a class."""
    grid.require_values()
    side = character.square_side(grid.cell)
    counts, counting = Counter[int](), Lock()

    def measured(part: Window) -> Measures | None:
        if np.isnan(grid.read(part)).all():
            return None
        around = part.grown(character.halo_of(side))
        echoes = backscatter.read_onto(around, grid.crs) if backscatter else None
        return character.measured(grid.read(around), echoes, grid.spacing(around), grid.cell, side)

    def classes(part: Window) -> Array | None:
        measures = kept.pop(part, None) or measured(part)
        if measures is None:
            return None
        codes = character.classes(measures, limits, side)
        codes[np.isnan(grid.read(part))] = NO_CLASS
        with counting:
            counts.update(dict(enumerate(np.bincount(codes.ravel())[:NO_CLASS].tolist())))
        return codes[None]

    kept: dict[Window, Measures] = {}
    parts = grid.blocks(BLOCK)
    spread, heard = evenly_spread(parts), backscatter is None
    for part, measures in zip(spread, in_order(measured, spread, threads), strict=True):
        # Backscatter may cover a small part of the grid, and is then sought further.
        first_echo = measures and not heard and not np.isnan(measures.backscatter).all()
        if measures and (first_echo or len(kept) < _SAMPLED):
            kept[part], heard = measures, heard or bool(first_echo)
        if heard and len(kept) >= _SAMPLED:
            break
    if backscatter and not heard:
        raise InputError(f"{backscatter.path}: has no values on {grid.path}; check its place and its CRS")
    inner = np.s_[side:-side:_STEP, side:-side:_STEP]
    limits = character.limits_for([Measures(*(each[inner] for each in block)) for block in kept.values()])

    legend = character.legend(backscatter is not None)
    bands = Bands(["class"], metadata=_METADATA, classes=legend)
    write_raster(
        path, grid.window, grid.crs, bands, classes, threads, progress, BLOCK, "Classing the seabed", parts
    )
    cells = dict(sorted((+counts).items()))
    return CharacterMap(tuple(each for each in legend if each.code in cells), cells)
