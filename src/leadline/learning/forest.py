"""A random forest as plain arrays: scikit-learn grows it, and a kernel runs it."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from leadline.model.compiled import kernel
from leadline.model.soundings import Array


class Forest(NamedTuple):
    """The nodes of all trees. A leaf has feature -1, and `right` is then its row of `leaves`."""

    roots: Array
    feature: Array
    threshold: Array
    left: Array
    right: Array
    #: Class shares, in 255ths.
    leaves: Array

    def probabilities(self, features: Array) -> Array:
        """From samples by features, to samples by classes."""
        votes = np.zeros((len(features), self.leaves.shape[1]), "f4")
        _vote(np.ascontiguousarray(features, "f4"), *self, votes)
        return np.asarray(votes / np.maximum(votes.sum(1, keepdims=True), 1))

    def arrays(self, prefix: str) -> dict[str, Array]:
        return {f"{prefix}{name}": values for name, values in self._asdict().items()}


def stored_forest(arrays: Mapping[str, Array], prefix: str, features: int, classes: int) -> Forest:
    """Raises ValueError unless every walk ends on a leaf, since the kernel checks no index."""
    kinds = "i4", "i4", "f4", "i4", "i4", "u1"
    forest = Forest(
        *(arrays[prefix + name].astype(kind) for name, kind in zip(Forest._fields, kinds, strict=True))
    )
    roots, feature, threshold, left, right, leaves = forest
    nodes, leaf = np.arange(len(feature)), feature < 0
    sound = (
        feature.shape == threshold.shape == left.shape == right.shape == nodes.shape
        and leaves.shape[1:] == (classes,)
        and roots.ndim == 1
        and 0 <= roots.min() <= roots.max() < len(nodes)
        and feature.max() < features
        and 0 <= right[leaf].min() <= right[leaf].max() < len(leaves)
        and all(((child > nodes) & (child < len(nodes)))[~leaf].all() for child in (left, right))
    )
    if not sound:
        raise ValueError("the forest is damaged")
    return forest


def grow_forest(
    features: Array, truth: Array, classes: int, trees: int, least: int, threads: int = 1
) -> Forest:
    """`truth` numbers the classes from 0, and a leaf holds at least `least` samples.

    Thresholds are drawn at random, which is quick and as accurate as searching for them.
    """
    from sklearn.ensemble import ExtraTreesClassifier

    grown = ExtraTreesClassifier(
        trees,
        min_samples_leaf=least,
        max_features=0.3,
        n_jobs=threads,
        random_state=0,
    ).fit(features, truth)
    parts = [estimator.tree_ for estimator in grown.estimators_]
    sizes = [part.node_count for part in parts]
    roots = np.cumsum([0, *sizes[:-1]])
    feature, threshold, left, right, shares = (
        np.concatenate([getattr(part, name) for part in parts])
        for name in ("feature", "threshold", "children_left", "children_right", "value")
    )
    leaf, first = left < 0, np.repeat(roots, sizes)
    leaves = np.zeros((leaf.sum(), classes), "u1")
    leaves[:, grown.classes_] = np.rint(255 * shares[leaf, 0])
    return Forest(
        roots.astype("i4"),
        np.where(leaf, -1, feature).astype("i4"),
        threshold.astype("f4"),
        np.where(leaf, 0, left + first).astype("i4"),
        np.where(leaf, np.cumsum(leaf) - 1, right + first).astype("i4"),
        leaves,
    )


@kernel
def _vote(
    features: Array,
    roots: Array,
    feature: Array,
    threshold: Array,
    left: Array,
    right: Array,
    leaves: Array,
    votes: Array,
) -> None:
    # A few samples at a time, so that they and one tree stay in the cache.
    for start in range(0, len(features), 1024):
        for root in roots:
            for sample in range(start, min(start + 1024, len(features))):
                node = root
                while feature[node] >= 0:
                    node = left[node] if features[sample, feature[node]] <= threshold[node] else right[node]
                for kind in range(leaves.shape[1]):
                    votes[sample, kind] += leaves[right[node], kind]
