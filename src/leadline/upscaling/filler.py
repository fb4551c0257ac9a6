"""Ground that a fine grid holds only as blurred coarse data, such as altimetry between swaths."""

import numpy as np

from leadline.model.soundings import Array

#: Bending over 2 cells as a share of that over 8. Surveyed seabed gives 0.15 to 0.5.
_SMOOTH = 0.09
#: Of the surveyed ground's bending. A steep slope on needlessly small cells is smooth too, but bends more.
_FAINT = 0.33
#: Cells across the smallest patch that is called filler.
_NARROWEST = 13
_FOURTH_DIFFERENCE = np.array([1.0, -4.0, 6.0, -4.0, 1.0])


def blurred_filler(depth: Array) -> Array:
    """True in wide patches that lack the small relief which the rest of the grid has."""
    from scipy import ndimage

    known = np.isfinite(depth)
    # Depths in whole metres carry the noise of their rounding.
    whole = np.array_equal(depth[known], depth[known].round())
    rounding = whole * 2 * (_FOURTH_DIFFERENCE**2).sum() / 12
    small = np.sqrt(np.maximum(_bending(depth, 2, 5) - rounding, 0))
    large = np.sqrt(_bending(depth, 8, 15))
    surveyed = known & (small > _SMOOTH * large)
    if not surveyed.any():
        return np.zeros_like(known)
    blurred = (small <= _SMOOTH * large) & (small < _FAINT * np.median(small[surveyed]))
    most = ndimage.uniform_filter(blurred.astype("f4"), _NARROWEST) > 0.5
    cores = ndimage.minimum_filter(most, _NARROWEST)
    # The differences reach this far into filler from a swath's edge.
    return np.asarray(ndimage.maximum_filter(cores, _NARROWEST + 8) & known)


def _bending(depth: Array, lag: int, window: int) -> Array:
    """The local mean square of fourth differences; NaN where holes leave none."""
    from scipy import ndimage

    squares = np.zeros(depth.shape, "f4")
    for turned, total in (depth, squares), (depth.T, squares.T):
        padded = np.pad(turned.astype("f8"), ((2 * lag, 2 * lag), (0, 0)), "reflect", reflect_type="odd")
        terms = (w * padded[n * lag :][: len(turned)] for n, w in enumerate(_FOURTH_DIFFERENCE))
        total += np.square(sum(terms))
    share = ndimage.uniform_filter(np.isfinite(squares).astype("f8"), window)
    mean = ndimage.uniform_filter(np.nan_to_num(squares).astype("f8"), window)
    return np.asarray(np.maximum(mean, 0) / np.where(share > 0.1, share, np.nan))
