"""Training patches, and the dictionary that several methods learn from them."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from leadline.model.errors import InputError
from leadline.model.soundings import Array
from leadline.upscaling.classical import patches
from leadline.upscaling.classical.dictionary import Dictionary, learn_dictionary
from leadline.upscaling.classical.patches import PATCH, WINDOW
from leadline.upscaling.holes import bridged, extended
from leadline.upscaling.interpolation import block_means
from leadline.upscaling.method import Pair

MOST_PATCHES, FEWEST_PATCHES = 120_000, 100
#: Of the features' energy.
_KEPT = 0.999
#: Ways to turn and mirror a patch.
_TURNS = 8
_RIDGE = 1e-4


class Lesson:
    """Patches in random order, each scaled so that its features have unit length."""

    def __init__(self, pairs: Sequence[Pair], factor: int) -> None:
        self.factor, self.means = factor, all(pair.means for pair in pairs)
        places = [_whole_patches(pair) for pair in pairs]
        if (count := sum(map(len, places))) < FEWEST_PATCHES:
            raise InputError(
                f"the training depths hold {count} whole patches of {PATCH} by {PATCH} coarse cells, "
                f"too few to learn from; give at least {FEWEST_PATCHES}, or use a smaller factor"
            )
        if self.means and count * _TURNS < 2 * MOST_PATCHES:
            pairs = [*pairs, *(other for pair in pairs for other in _reblocked(pair))]
            places = [_whole_patches(pair) for pair in pairs]
        random, filters = np.random.default_rng(0), patches.difference_filters(factor)
        metric = (filters @ filters.T).astype("f4")
        held = [(pair, at) for pair, at in zip(pairs, places, strict=True) if len(at)]
        drawn = [self._drawn(*each, MOST_PATCHES // len(held), metric, random) for each in held]
        order = random.permutation(sum(len(each[0]) for each in drawn))
        windows, detail, weights = (np.concatenate(part)[order] for part in zip(*drawn, strict=True))
        self.projection = _principal(windows, metric)
        self.features, lengths = patches.unit_length(windows @ self.projection)
        self.detail = detail / np.maximum(lengths, np.float32(1e-6))
        #: Rough patches count for more, as they do in an RMSE.
        self.weights = weights / max(weights.mean(), np.float32(1e-12))

    @cached_property
    def dictionary(self) -> Dictionary:
        return learn_dictionary(self.features, self.detail, self.weights)

    @cached_property
    def overall(self) -> Array:
        """One linear map for all the patches."""
        return _ridge(self.features, self.detail, self.weights, _RIDGE * len(self.features) ** 0.5)

    def regression(self, chosen: Array, ridge: float) -> Array:
        """The linear map for some patches. Shrunk toward the overall one, it errs less than toward zero."""
        features, lacking = self.features[chosen], self.unexplained[chosen]
        return np.asarray(self.overall + _ridge(features, lacking, self.weights[chosen], ridge), "f4")

    @cached_property
    def unexplained(self) -> Array:
        return np.asarray(self.detail - self.features @ self.overall)

    def main_detail(self, components: int) -> Array:
        """Directions in which the detail varies most, which are enough to compare regressions by."""
        weighted = self.detail[:20_000] * np.sqrt(self.weights[:20_000, None])
        return np.asarray(np.linalg.eigh(weighted.T @ weighted)[1][:, ::-1][:, :components], "f4")

    def _drawn(
        self, pair: Pair, places: Array, most: int, metric: Array, random: np.random.Generator
    ) -> tuple[Array, Array, Array]:
        """Windows, their detail as cosines, and their weights."""
        factor, basis, coarse = self.factor, patches.cosines(self.factor), bridged(pair.coarse)
        count = _TURNS * len(places)
        place, turn = np.divmod(random.choice(count, min(most, count), replace=False), _TURNS)
        unique, place = np.unique(place, return_inverse=True)
        rows, columns = places[unique].T
        lacking = pair.fine - patches.interpolated(coarse, factor, self.means)
        under = np.lib.stride_tricks.sliding_window_view(lacking, (PATCH * factor,) * 2)[::factor, ::factor]
        batches = np.array_split(np.arange(len(rows)), len(rows) // 2048 + 1)
        detail = np.concatenate([basis @ under[rows[at] - 1, columns[at] - 1] @ basis.T for at in batches])
        detail, windows = (
            detail[place],
            patches.windows_of(extended(coarse, WINDOW // 2))[rows, columns][place],
        )
        # Mirroring a patch changes the sign of its odd cosines.
        signs = (-1) ** np.arange(len(basis), dtype="f4")
        for bit in 1, 2:
            mirrored = turn & bit > 0
            windows[mirrored], detail[mirrored] = windows[mirrored, :, ::-1], detail[mirrored] * signs
            swapped = turn & 4 > 0 if bit == 2 else slice(None)
            windows[swapped], detail[swapped] = (
                windows[swapped].swapaxes(1, 2),
                detail[swapped].swapaxes(1, 2),
            )
        windows = patches.relative(windows)
        energy = np.maximum(np.einsum("ij,ij->i", windows @ metric, windows), 0)
        # In units of the pair's own error, so that one rough region does not outweigh all others.
        scale = np.float32(max(np.sqrt(np.mean(detail**2, dtype="f8")), 1e-6))
        weights = np.minimum(energy, np.quantile(energy, 0.95)) / scale**2
        return windows / scale, detail.reshape(len(detail), -1) / scale, weights.astype("f4")


def _reblocked(pair: Pair) -> Iterator[Pair]:
    """The same ground under blocks that start half a block later, which gives more to learn from."""
    factor, half = pair.factor, pair.factor // 2
    if min(pair.coarse.shape) > PATCH:
        for row, column in (0, half), (half, 0), (half, half):
            fine = pair.fine[row : row - factor, column : column - factor]
            yield Pair(block_means(fine, factor), fine, True)


def _whole_patches(pair: Pair) -> Array:
    """The middle cells of those that hold truth throughout."""
    from scipy.ndimage import minimum_filter

    known = np.isfinite(block_means(pair.fine, pair.factor) + pair.coarse)
    return np.argwhere(minimum_filter(known, PATCH, mode="constant"))


def _principal(windows: Array, metric: Array) -> Array:
    """From windows to the principal components of their differences, which are never formed themselves."""
    values, vectors = np.linalg.eigh(metric.astype("f8"))
    root = vectors * np.sqrt(np.maximum(values, 0))
    sample = patches.unit_length(windows[:20_000] @ root)[0]
    energy, directions = np.linalg.eigh(sample.T @ sample)
    count = np.searchsorted(np.cumsum(energy[::-1]), _KEPT * energy.sum()) + 1
    return np.asarray(root @ directions[:, ::-1][:, : max(count, 12)], "f4")


def _ridge(features: Array, targets: Array, weights: Array, ridge: float) -> Array:
    weighted = features.T * weights
    normal = (weighted @ features).astype("f8") + ridge * np.eye(features.shape[1])
    return np.asarray(np.linalg.inv(normal) @ (weighted @ targets), "f4")
