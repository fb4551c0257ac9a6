"""Blocks of a pair: the unit in which errors are compared, and in which ground is held out."""

import math
from collections.abc import Iterator

import numpy as np

from leadline.model.soundings import Array
from leadline.upscaling.method import Pair

#: Coarse cells along a block, as in the paper; and the share of it that must be known.
BLOCK, _LEAST_KNOWN = 10, 0.1
FOLDS = 5
#: Coarse cells along a square that is held out: the largest that gives each fold three.
_SQUARES = (20, 10, 5, 2)


def block_totals(values: Array, side: int) -> Array:
    """Blocks on the far edges are cut short, not dropped."""
    rows = np.add.reduceat(values, np.arange(0, len(values), side), 0, "f8")
    return np.asarray(np.add.reduceat(rows, np.arange(0, values.shape[1], side), 1))


def block_rms(values: Array, factor: int = 1, centred: bool = False) -> Array:
    """For each block that is known well enough. If `centred`, the standard deviation: its roughness."""
    side, known = BLOCK * factor, np.isfinite(values)
    counts, values = block_totals(known, side), np.where(known, values, 0).astype("f8")
    enough = counts >= min(_LEAST_KNOWN * side**2, max(counts.max(), 1))
    mean, square = (block_totals(each, side)[enough] / counts[enough] for each in (values, values**2))
    return np.asarray(np.sqrt(np.maximum(square - centred * mean**2, 0)))


def p_value(errors: Array, others: Array, paired: bool = True) -> float:
    """Student's two-sided test that two methods err alike, block by block or only on the whole."""
    from scipy.special import stdtr

    count, differences = len(errors), errors - others
    if count < 2 or not differences.any():
        return 1.0
    variance = differences.var(ddof=1) if paired else errors.var(ddof=1) + others.var(ddof=1)
    t = abs(differences.mean()) / max(math.sqrt(variance / count), 1e-300)
    return float(2 * stdtr((count - 1) * (1 if paired else 2), -t))


def spatial_folds(pair: Pair) -> Iterator[tuple[Pair, Array]]:
    """A pair to learn from, and the fine cells held out of it. Every cell of truth is held out once.

    A strip around the held squares is not learnt from either, since neighbouring errors are alike.
    """
    from scipy.ndimage import maximum_filter

    factor, known = pair.factor, np.isfinite(pair.fine)
    for side in _SQUARES:
        cells = block_totals(known, side * factor)
        if np.count_nonzero(cells > side**2 * factor**2 / 4) >= 3 * FOLDS:
            break
    # Dealt from the fullest down, which evens the folds out; equals go in random order.
    order = np.lexsort((np.random.default_rng(0).random(cells.size), -cells.ravel()))
    folds = (np.argsort(order) % FOLDS).reshape(cells.shape)
    folds = spread(folds, side)[: len(pair.coarse), : pair.coarse.shape[1]]
    for fold in range(FOLDS):
        near = maximum_filter(folds == fold, 1 + 2 * math.ceil(side / 10))
        training = pair._replace(fine=np.where(spread(near, factor), np.nan, pair.fine))
        yield training, spread(folds == fold, factor) & known


def spread(coarse: Array, factor: int) -> Array:
    """Each cell's value on all the fine cells under it."""
    return coarse.repeat(factor, 0).repeat(factor, 1)
