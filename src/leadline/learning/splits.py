"""Splits of a map into blocks, balanced by class and kept apart by as far as the classes are correlated."""

from typing import NamedTuple

import numpy as np

from leadline.model.soundings import Array

FOLDS = 5
#: The covariance, as a share of the variance, below which places count as independent.
_INDEPENDENT = 0.1
#: About how many blocks hold labels.
_BLOCKS = 30
#: The share of the labels outside the held blocks that the buffer must leave for training.
_LEFT = 0.6
_MOST_PLACES = 20_000


class Split(NamedTuple):
    """Lengths are in the units of the places."""

    side: float
    #: The held blocks, counted from the origin along each axis.
    blocks: Array
    buffer: float
    #: The distance at which the covariance dies away. The buffer is shorter where labels are too few.
    correlation_range: float

    def held(self, places: Array) -> Array:
        return self._gap(places) <= 0

    def training(self, places: Array) -> Array:
        return self._gap(places) > self.buffer

    def _gap(self, places: Array) -> Array:
        nearest = np.full(places.shape[:-1], np.inf)
        for block in self.blocks:
            outside = np.maximum(np.abs(places - (block + 0.5) * self.side) - self.side / 2, 0)
            nearest = np.minimum(nearest, np.hypot(outside[..., 0], outside[..., 1]))
        return nearest


def correlation_range(places: Array, truth: Array) -> float:
    """Where the covariance function of the class indicators, summed over classes, first nears zero."""
    from scipy.spatial.distance import pdist

    chosen = np.random.default_rng(0).permutation(len(truth))[:2500]
    distances, same = pdist(places[chosen]), pdist(truth[chosen, None].astype("f8")) == 0
    chance = same.mean()
    if chance == 1:
        return 0.0
    order = np.argsort(distances)
    # Lags that hold ever more pairs: close ones are few, and matter most.
    first = max(len(order) // 20_000, min(20, len(order)))
    ends = np.unique(np.geomspace(first, len(order), 40).astype(int))
    for lag in np.split(order, ends[:-1]):
        if (same[lag].mean() - chance) / (1 - chance) < _INDEPENDENT:
            return float(distances[lag].mean())
    return float(distances.max())


def spatial_folds(places: Array, truth: Array) -> list[Split]:
    """Up to `FOLDS` splits that between them hold out each place once, the best balanced first."""
    random = np.random.default_rng(0)
    places, truth = _thinned(places, truth, random)
    reach, side = correlation_range(places, truth), _block_side(places)
    blocks, block_of = np.unique(np.floor(places / side), axis=0, return_inverse=True)
    truth = np.unique(truth, return_inverse=True)[1]
    shares = np.zeros((len(blocks), truth.max() + 1))
    np.add.at(shares, (block_of.ravel(), truth), 1)
    shares /= shares.sum(0)
    folds = min(FOLDS, len(blocks))

    def imbalance(fold_of: Array) -> Array:
        return np.asarray((((fold_of == np.arange(folds)[:, None]) @ shares - 1 / folds) ** 2).sum(1))

    draws = (random.permutation(len(blocks)) % folds for _ in range(1000))
    fold_of = min(draws, key=lambda drawn: float(imbalance(drawn).sum()))
    splits = (Split(side, blocks[fold_of == fold], 0.0, reach) for fold in np.argsort(imbalance(fold_of)))
    return [_buffered(split, places, truth) for split in splits]


def _thinned(places: Array, truth: Array, random: np.random.Generator) -> tuple[Array, Array]:
    counts = np.bincount(truth)
    kept = random.random(len(truth)) < np.maximum(_MOST_PLACES / len(truth), 50 / counts[truth])
    return places[kept], truth[kept]


def _block_side(places: Array) -> float:
    wanted = min(_BLOCKS, len(np.unique(places, axis=0)) // 2 + 1)
    side = float(np.ptp(places, axis=0).max()) + 1
    while len(np.unique(np.floor(places / side) @ (1, 1j))) < wanted:
        side *= 0.85
    return side


def _buffered(split: Split, places: Array, truth: Array) -> Split:
    """The widest buffer, up to the correlation range, that leaves enough in all and some of each class."""
    gaps = split._gap(places)
    outside = gaps > 0
    if not outside.any():
        return split
    limits = [split.correlation_range, np.quantile(gaps[outside], 1 - _LEFT)]
    limits += [np.quantile(gaps[outside & (truth == kind)], 0.75) for kind in np.unique(truth[outside])]
    return split._replace(buffer=0.999 * float(min(limits)))
