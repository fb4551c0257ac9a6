"""How far two products of one place lie apart. A model that learnt the shift would show a false gain."""

from itertools import product

import numpy as np

from leadline.model.soundings import Array
from leadline.upscaling.holes import bridged

#: The largest shift that is looked for, in coarse cells.
SEARCH = 8
_MOST_PLACES, _FEWEST_PLACES = 20_000, 50
#: A shift must take this share off the misfit's variance, or it is chance: a plane fits as well anywhere.
_WORTH = 0.002


def measured_shift(coarse: Array, fine: Array) -> tuple[float, float]:
    """The rows and columns, in fine cells, by which the fine grid must move to fit the coarse one best."""
    from scipy import ndimage, optimize

    factor, known = len(fine) // len(coarse), np.isfinite(fine)
    whole = known.reshape(len(coarse), factor, -1, factor).all((1, 3)) & np.isfinite(coarse)
    inner = ndimage.minimum_filter(whole, 3, mode="constant")
    places = np.argwhere(inner if inner.sum() >= _FEWEST_PLACES else whole)
    if len(places) < _FEWEST_PLACES:
        return 0.0, 0.0
    places = places[:: len(places) // _MOST_PLACES + 1].T
    # Means over a coarse cell's area at every fine cell, since interpolating the coarse grid would
    # smooth its noise most at half a cell, and so favour that shift.
    means = ndimage.spline_filter(ndimage.uniform_filter(bridged(fine).astype("f8"), factor), mode="nearest")
    padded = np.pad(coarse, SEARCH, constant_values=np.nan)

    def fine_at(shift: Array) -> Array:
        at = places * factor + factor // 2 - shift[:, None]
        return np.asarray(ndimage.map_coordinates(means, at, mode="nearest", prefilter=False))

    def coarse_at(step: Array) -> Array:
        return np.asarray(padded[tuple(places + SEARCH + step[:, None])])

    def misfit(differences: Array) -> float:
        known = differences[np.isfinite(differences)]
        return float(known.var()) if 2 * len(known) > len(differences) else np.inf

    still = fine_at(np.zeros(2))
    steps = np.array(list(product(range(-SEARCH, SEARCH + 1), repeat=2)))
    step = min(steps, key=lambda step: misfit(coarse_at(step) - still))
    unmoved = misfit(coarse_at(np.zeros(2, int)) - still)
    # Each step compares other coarse cells, so the best of them all fits a little better by luck alone.
    if misfit(coarse_at(step) - still) > unmoved * (1 - max(0.05, 5 / len(still) ** 0.5)):
        step = np.zeros(2, int)
    target = coarse_at(step)
    best = optimize.minimize(
        lambda shift: misfit(target - fine_at(shift)),
        np.zeros(2),
        method="Nelder-Mead",
        bounds=[(-factor, factor)] * 2,
        options={"initial_simplex": np.eye(3, 2) * factor / 3, "xatol": 0.01, "fatol": np.inf},
    )
    if unmoved - best.fun <= max(_WORTH, 20 / len(still)) * unmoved + 1e-6:
        return 0.0, 0.0
    rows, columns = step * factor + best.x
    return float(rows), float(columns)


def moved(fine: Array, shift: tuple[float, float]) -> Array:
    """By a cubic spline, which keeps far more of the small relief than a bilinear shift would."""
    from scipy import ndimage

    if shift == (0, 0):
        return fine
    known = ndimage.shift(np.isfinite(fine).astype("f4"), shift, order=1) > 0.999
    return np.where(known, ndimage.shift(bridged(fine), shift, mode="nearest"), np.nan).astype("f4")
