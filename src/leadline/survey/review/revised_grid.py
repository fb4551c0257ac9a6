"""Grids again only the tiles that changed soundings bear on."""

from collections.abc import Iterable, Iterator
from itertools import groupby, product
from pathlib import Path

import numpy as np

from leadline.bathymetry.gridding.methods import METHODS
from leadline.bathymetry.gridding.points import POINT, cell_number
from leadline.model.errors import InputError
from leadline.model.grid import TILE, Grid, Window, in_quadrants
from leadline.model.progress import Progress
from leadline.model.soundings import Array, Soundings, concatenate
from leadline.survey import folder
from leadline.survey.grid_output import GridSummary, write_grid, write_tiles
from leadline.survey.gridding import Estimator, index_block, prepare_grid
from leadline.survey.point_index import BlockKey, PointIndex
from leadline.survey.record import SurveyRecord
from leadline.survey.review.state import Decided
from leadline.survey.review.table import NAMING
from leadline.survey.workers import in_order

_GRIDDED = (*NAMING, "uncertainty", "horizontal_uncertainty", "score")


def revise_grid(
    now: Decided,
    record: SurveyRecord,
    changed: Array,
    target: Path,
    scratch: Path,
    threads: int | None,
    progress: Progress,
) -> GridSummary:
    """`changed` are rows of easting and northing. The result is that of gridding all at the survey's cell."""
    import rasterio
    from rasterio.windows import Window as RasterWindow

    table, path = now.found.table, now.found.folder / folder.DEPTH
    assert table and record.grid
    method, cell = METHODS[record.grid.method], record.grid.cell

    def blocks(groups: Iterable[int]) -> Iterator[tuple[BlockKey, Soundings]]:
        """The whole blocks that hold these row groups, so that their points come in the same order."""
        wanted = {table.keys[number] for number in groups}
        for key, own in groupby(range(len(table.keys)), table.keys.__getitem__):
            if key in wanted:
                yield key, now.edits.applied(concatenate([table.group(number, _GRIDDED) for number in own]))

    try:
        earlier = rasterio.open(path)
    except rasterio.RasterioIOError as error:
        raise InputError(
            f"{path}: is missing or damaged; run process again, which keeps the decisions"
        ) from error
    with earlier:
        west, north = round(earlier.bounds.left / cell), round(earlier.bounds.top / cell)
        window = Window(cell, west, north, earlier.width, earlier.height)
        cells = np.array([north - 1 - cell_number(changed[1], cell), cell_number(changed[0], cell) - west])
        last = np.array([[window.height - 1], [window.width - 1]])
        if ((cells <= 0) | (cells >= last)).any():
            # The grid's edge may move, and every tile with it.
            whole = prepare_grid(record.name, blocks(range(len(table.keys))), scratch, method, cell, threads)
            return write_grid(target, whole, threads, progress)
        reach = method.halo + 1
        shifted = [
            (cells + np.array(step)[:, None]).clip(0, last) for step in product((-reach, reach), repeat=2)
        ]
        touched = {
            (row, column)
            for row, column in np.unique(np.hstack(shifted).astype(int) // TILE, axis=1).T.tolist()
        }
        near = {
            group for place in touched for group in table.groups_near(window.tile(*place).grown(reach).box)
        }
        estimator = Estimator(PointIndex(scratch / "grid", POINT), method)
        for key, block in blocks(near):
            index_block(estimator.index, key, block)

        def tiles() -> Iterator[Grid]:
            every = np.ndindex(-(-window.height // TILE), -(-window.width // TILE))
            stored = {
                (r, c) for r, c in every if earlier.get_tag_item(f"BLOCK_OFFSET_{c}_{r}", "TIFF", bidx=1)
            }
            places = in_quadrants(stored | touched)
            redone = in_order(estimator.estimate, (window.tile(*at) for at in in_quadrants(touched)), threads)
            for done, (row, column) in enumerate(places, start=1):
                progress("Gridding", done / len(places))
                part = window.tile(row, column)
                if (row, column) in touched:
                    values = next(redone)
                else:
                    values = earlier.read(window=RasterWindow.from_slices(*window.place_of(part)[1:]))
                    values[0] = 0 - values[0]
                if not np.isnan(values[0]).all():
                    yield Grid(part, record.crs, method.bands, values)

        return write_tiles(target, window, record.crs, method, record.sign_assumed, tiles(), threads)
