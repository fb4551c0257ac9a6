"""An endless supply of patches to learn from, made from a few pairs."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from leadline.model.soundings import Array
from leadline.upscaling import interpolation
from leadline.upscaling.holes import bridged, extended
from leadline.upscaling.interpolation import block_means, regrouping_weights, resampled
from leadline.upscaling.method import Pair
from leadline.upscaling.network import FEATURE_REACH, PARTS, features_of, interpolated

#: Coarse cells along a patch, and along a sheet, whose patches are made together.
PATCH, _SHEET = 26, 78
#: Patches that wait to be drawn, so that a batch comes from many sheets.
_POOL = 500
#: Shares of sheets: turned by any angle and stretched; upside down; smoother and noisier than they were.
_WARPED, _INVERTED, _BLURRED, _NOISY = 0.6, 0.1, 0.12, 0.05
#: The share from another sensor, if both kinds are there.
_OTHER_SENSOR = 0.04


class Patch(NamedTuple):
    """By channel, row and column."""

    features: Array
    #: In the features' unit.
    residuals: Array
    #: Of each cell's squared error; 0 where the truth is unknown.
    weights: Array


def patches_of(pairs: Sequence[Pair], random: np.random.Generator) -> Iterator[Patch]:
    """Pairs with no coarse cell that is wholly known are passed over; one at least must have some."""
    places = [np.argwhere(np.isfinite(block_means(pair.fine, pair.factor) + pair.coarse)) for pair in pairs]
    # A large region counts for more than a small one, but does not drown it.
    shares, means = np.sqrt([len(each) for each in places]), np.array([pair.means for pair in pairs])
    for kind, share in (means, 1 - _OTHER_SENSOR), (~means, _OTHER_SENSOR):
        shares[kind] *= share / max(shares[kind].sum(), 1)
    surveyed = {number: _in_parts(pair) for number, pair in enumerate(pairs) if not pair.means}
    pool: list[Patch] = []
    while True:
        for _ in range(_POOL):
            if len(pool) >= _POOL:
                break
            number = random.choice(len(pairs), p=shares / shares.sum())
            pair, middle = pairs[number], random.choice(places[number])
            sheets = (
                _varied(pair, middle, random)
                if pair.means
                else _as_surveyed(pair.coarse, surveyed[number], middle)
            )
            for coarse, fine in sheets:
                pool += _cut(coarse, fine, pair.means)
        random.shuffle(pool)
        for _ in range(min(len(pool), _POOL // 10)):
            yield pool.pop()


def _around(values: Array, middle: Array, side: int, step: int = 1) -> Array:
    """A square of `side` times `step` cells, moved or cut to fit inside."""
    top, left = np.clip(middle - side // 2, 0, np.maximum(np.array(values.shape) // step - side, 0)) * step
    return values[top : top + side * step, left : left + side * step]


def _in_parts(pair: Pair) -> Array:
    """The fine depths on the parts that the network divides a coarse cell into."""
    if pair.factor == PARTS:
        return pair.fine
    parts = resampled(
        extended(pair.fine, interpolation.REACH), regrouping_weights(pair.factor, PARTS), pair.factor
    )
    return np.asarray(parts + 0 * block_means(pair.fine, pair.factor).repeat(PARTS, 0).repeat(PARTS, 1))


def _as_surveyed(coarse: Array, parts: Array, middle: Array) -> Iterator[tuple[Array, Array]]:
    yield _around(coarse, middle, _SHEET), _around(parts, middle, _SHEET, PARTS)


def _varied(pair: Pair, middle: Array, random: np.random.Generator) -> Iterator[tuple[Array, Array]]:
    """The same ground at another scale and angle, under coarse cells that are laid in several ways."""
    side, middle = (_SHEET + 1) * PARTS, middle * pair.factor
    scale = max(pair.factor / PARTS, 1) * math.exp(min(random.exponential(0.45), 1.5) - 0.15)
    scale = min(scale, max(min(pair.fine.shape) / PARTS / 12, 1))
    if random.random() < _WARPED:
        step = max(int(scale / 1.2), 1)
        wide = int(1.3 * side * scale / step) * step
        fine = _warped(block_means(_around(pair.fine, middle, wide), step), scale / step, side, random)
    else:
        step = max(round(scale), 1)
        fine = block_means(_around(pair.fine, middle, side * step), step)
    if random.random() < _INVERTED:
        fine = -fine
    if (chance := random.random()) < _BLURRED:
        fine = ndimage.gaussian_filter(bridged(fine), random.uniform(0.6, 2.0)) + 0 * fine
    elif chance < _BLURRED + _NOISY and np.isfinite(bends := np.diff(fine[::PARTS, ::PARTS], 2)).any():
        noise = ndimage.gaussian_filter(random.standard_normal(fine.shape, "f4"), random.uniform(0.3, 1.0))
        fine = fine + noise / noise.std() * np.nanmedian(np.abs(bends)) * random.uniform(0.2, 1.5)
    for top, left in random.integers(PARTS, size=(2, 2)):
        if (coarse := block_means(fine[top:, left:], PARTS)).size:
            yield coarse, fine[top:, left:][: len(coarse) * PARTS, : coarse.shape[1] * PARTS]


def _warped(depth: Array, scale: float, side: int, random: np.random.Generator) -> Array:
    angle, stretch = random.uniform(0, np.pi / 2), np.exp(random.uniform(-0.25, 0.25) * np.array([1, -1]))
    matrix = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]]) * scale * stretch
    offset = np.divide(depth.shape, 2) - matrix.sum(1) * side / 2
    known = ndimage.affine_transform(np.isfinite(depth), matrix, offset, (side, side), order=0)
    warped = ndimage.affine_transform(bridged(depth), matrix, offset, (side, side), mode="mirror")
    return np.where(known, warped, np.nan)


def _cut(coarse: Array, fine: Array, means: bool) -> Iterator[Patch]:
    spare = [(0, -size % PATCH) for size in coarse.shape]
    coarse = np.pad(coarse, spare, constant_values=np.nan)
    fine = np.pad(fine, np.multiply(spare, PARTS), constant_values=np.nan)
    whole, (height, width) = extended(coarse, FEATURE_REACH), coarse.shape
    features, unit = features_of(whole, means)
    residuals = fine - interpolated(whole, PARTS, means, FEATURE_REACH)
    residuals = (
        residuals.reshape(height, PARTS, width, PARTS).transpose(1, 3, 0, 2).reshape(-1, height, width)
    )
    known = np.isfinite(residuals.sum(0) + coarse)
    if not known.any():
        return
    residuals = np.where(known, residuals / unit, 0)
    # Rough ground decides the RMSE, so it counts for more; in full, a few scarps would be all that is learnt.
    curvature = ndimage.gaussian_filter((features[:2] ** 2).sum(0) + 0.05, 1.2) * unit**2
    weights = known * unit**2 * curvature**-0.6
    weights /= (weights * (residuals**2).mean(0)).sum() / known.sum() + 1e-3 * weights[known].mean()
    shares = block_means(known, PATCH)
    for row, column in np.argwhere(shares >= min(0.3, shares.max())) * PATCH:
        part = np.s_[..., row : row + PATCH, column : column + PATCH]
        yield Patch(features[part], residuals[part], weights[None][part].astype("f4"))
