"""The labelled parts of a map, gathered for training within a bounded memory."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from leadline.formats.map_labels import NONE
from leadline.formats.raster_tiff import MapClass
from leadline.model.errors import InputError
from leadline.model.grid import Window
from leadline.model.progress import Progress, silent
from leadline.model.soundings import Array
from leadline.substrate.features import GRAINS, Recipe, View
from leadline.substrate.patches import PATCH
from leadline.survey.substrate_ground import Ground
from leadline.survey.substrate_labels import Labels, Region
from leadline.survey.workers import in_order

_SIDE = 512
#: Cells that are held for training, at about 20 bytes each.
_MOST_CELLS = 60_000_000
#: Labelled cells that are drawn for the forest and for validation: in all, and at least of each class.
_SAMPLES, _LEAST_OF_A_CLASS = 60_000, 400
#: Cells between changes of class, for each cell of the grain.
_RUN_A_GRAIN = 16


class Piece(NamedTuple):
    """The labels of one block, with room for patches round them."""

    window: Window
    truth: Array


class Samples(NamedTuple):
    """Labelled cells, drawn at random."""

    #: Rows of piece, row and column.
    cells: Array
    #: In metres.
    places: Array
    truth: Array
    #: False for those drawn only because their class is rare, which must not count in scores.
    fair: Array

    def where(self, wanted: Array) -> "Samples":
        return Samples(*(values[wanted] for values in self))


@dataclass(frozen=True)
class Labelled:
    ground: Ground
    #: Those of the labels that lie on the grid.
    classes: tuple[MapClass, ...]
    pieces: list[Piece]
    samples: Samples
    #: Labelled cells in the pieces, by class.
    counts: Array
    grain: int

    def views(self, recipe: Recipe, wanted: Sequence[int] | Array, threads: int | None) -> Iterator[View]:
        """Of these pieces. None is empty, since each has labels on the ground."""
        return filter(
            None, in_order(lambda at: self.ground.view(recipe, self.pieces[at].window), wanted, threads)
        )


class _Tally(NamedTuple):
    block: Window
    #: The labels' bounds, with room for patches.
    window: Window
    counts: Array
    #: Labelled cells side by side, and how many of those pairs differ.
    pairs: int
    changes: int


def truth_in(ground: Ground, labels: Labels, region: Region, part: Window) -> Array:
    """Places in `labels.classes`; NONE where there is no label, no ground, or the cell is not wanted."""
    truth = labels.merged[labels.read(part)]
    if (truth != NONE).any():
        truth[np.isnan(ground.read(part)) | ~region(part)] = NONE
    return np.asarray(truth)


def gather(
    ground: Ground,
    labels: Labels,
    region: Region,
    threads: int | None = None,
    progress: Progress = silent,
    most_cells: int = _MOST_CELLS,
) -> Labelled:
    def tally(block: Window) -> _Tally | None:
        return _tally(block, truth_in(ground, labels, region, block), len(labels.classes))

    blocks, tallies = ground.blocks(_SIDE), []
    for done, found in enumerate(in_order(tally, blocks, threads), 1):
        progress("Reading labels", done / len(blocks))
        tallies += [found] if found else []
    if not tallies:
        raise InputError(
            f"{labels}: no label to learn from lies on {ground}; check that both have the right CRS and "
            "cover the same place, and that no split or class table leaves them all out"
        )
    tallies = _within_memory(tallies, most_cells)
    counts = np.sum([each.counts for each in tallies], 0)
    classes = tuple(each for each, count in zip(labels.classes, counts, strict=True) if count)
    if len(classes) < 2:
        raise InputError(
            f"{labels}: the only class on the grid is {classes[0].name}; label some ground that is not, "
            "since unlabelled ground counts as unknown"
        )
    if absent := [each.name for each in labels.classes if each not in classes]:
        logging.getLogger("leadline").warning("%s: none to learn from of %s", labels, ", ".join(absent))
    renumbered = np.append(np.cumsum(counts > 0) - 1, NONE).astype("i1")

    def piece(tally: _Tally) -> Piece:
        window, shared = tally.window, tally.window.shared_with(tally.block) or tally.block
        truth = np.full((window.height, window.width), NONE, "i1")
        truth[window.place_of(shared)[1:]] = renumbered[truth_in(ground, labels, region, shared)]
        return Piece(window, truth)

    pieces, counts = list(in_order(piece, tallies, threads)), counts[counts > 0]
    return Labelled(ground, classes, pieces, _drawn(ground, pieces, counts), counts, _grain(tallies))


def _tally(block: Window, truth: Array, classes: int) -> _Tally | None:
    known = truth != NONE
    if not known.any():
        return None
    spans = []
    for filled in np.flatnonzero(known.any(1)), np.flatnonzero(known.any(0)):
        first, last = int(filled[0]) // 16 * 16, int(filled[-1]) // 16 * 16 + 16
        room = max(32, -(-(PATCH - last + first) // 32) * 16)
        spans.append((first - room, last - first + 2 * room))
    (top, height), (left, width) = spans
    pairs = changes = 0
    for lines, labelled in (truth, known), (truth.T, known.T):
        both = labelled[1:] & labelled[:-1]
        pairs, changes = pairs + int(both.sum()), changes + int((both & (lines[1:] != lines[:-1])).sum())
    counts = np.bincount(truth[known], minlength=classes)
    return _Tally(block, block.part(top, left, height, width), counts, pairs, changes)


def _within_memory(tallies: list[_Tally], most_cells: int) -> list[_Tally]:
    """Blocks at random, after those that hold most of each class."""
    order = np.random.default_rng(0).permutation(len(tallies))
    richest = np.argsort([-each.counts for each in tallies], axis=0)[:2]
    order = order[np.argsort(~np.isin(order, richest), kind="stable")]
    kept = order[
        np.cumsum([tallies[at].window.height * tallies[at].window.width for at in order]) <= most_cells
    ]
    if len(kept) < len(tallies):
        logging.getLogger("leadline").warning(
            "training on %d of %d labelled blocks, to fit memory",
            len(kept),
            len(tallies),
        )
    return [tallies[at] for at in np.sort(kept)]


def _grain(tallies: Sequence[_Tally]) -> int:
    """A broadly drawn map is learned from wide ground; one that follows single cells, from narrow."""
    pairs, changes = sum(each.pairs for each in tallies), sum(each.changes for each in tallies)
    # Separate polygons never touch, so their edges count as changes too.
    edges = 2 * sum(int(each.counts.sum()) for each in tallies) - pairs
    run = pairs / (changes + edges / 2) if changes * 20 < edges else pairs / max(changes, 1)
    return max(grain for grain in GRAINS if grain == 1 or grain * _RUN_A_GRAIN <= run)


def _drawn(ground: Ground, pieces: Sequence[Piece], counts: Array) -> Samples:
    random, fair = np.random.default_rng(0), _SAMPLES / counts.sum()
    shares = np.append(np.maximum(fair, _LEAST_OF_A_CLASS / counts), 0).astype("f4")
    parts = []
    for index, (window, truth) in enumerate(pieces):
        lots = random.random(truth.shape, np.float32)
        rows, columns = np.nonzero(lots < shares[truth])
        top, left = ground.corner(window)
        cells = np.column_stack([np.full(len(rows), index), rows, columns])
        places = ground.places(rows + top, columns + left)
        parts.append(Samples(cells, places, truth[rows, columns].astype(int), lots[rows, columns] < fair))
    return Samples(*map(np.concatenate, zip(*parts, strict=True)))
