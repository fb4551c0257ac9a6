"""Super-resolution forests (Schulter, Leistner and Bischof 2015): trees with a linear map in each leaf."""

from typing import NamedTuple

import numpy as np

from leadline.model.soundings import Array
from leadline.upscaling.classical.anchored import groups, regressed
from leadline.upscaling.classical.lesson import Lesson

TREES, _DEEPEST, _LEAST_IN_LEAF = 8, 15, 400
_RIDGE = 0.2


class Trees(NamedTuple):
    """The nodes of all trees. Both children of a leaf are the leaf itself."""

    roots: Array
    feature: Array
    threshold: Array
    children: Array
    #: For each node that is a leaf, the number of its regression.
    leaf: Array
    regressions: Array

    def __call__(self, features: Array, /) -> Array:
        nodes, patches = np.tile(self.roots[:, None], len(features)), np.arange(len(features))
        for _ in range(_DEEPEST):
            right = features[patches, self.feature[nodes]] > self.threshold[nodes]
            nodes = self.children[nodes, right.astype(int)]
        return np.asarray(
            sum(regressed(features, self.regressions, at) for at in self.leaf[nodes]) / len(nodes)
        )


def learn_trees(lesson: Lesson) -> Trees:
    """A split makes both the detail and the features more alike on each side."""
    from sklearn.ensemble import ExtraTreesRegressor

    features, detail = lesson.features, lesson.detail @ lesson.main_detail(8)
    spread = np.sqrt(np.mean(lesson.weights * (detail**2).sum(1))) + 1e-12
    forest = ExtraTreesRegressor(
        TREES, max_depth=_DEEPEST, min_samples_leaf=_LEAST_IN_LEAF, max_features=0.25, random_state=0
    ).fit(features, np.hstack([detail / spread, features[:, :12]]), lesson.weights + 1e-6)
    trees = [estimator.tree_ for estimator in forest.estimators_]
    sizes = [tree.node_count for tree in trees]
    roots = np.cumsum([0, *sizes[:-1]])
    feature, threshold, left, right = (
        np.concatenate([getattr(tree, name) for tree in trees])
        for name in ("feature", "threshold", "children_left", "children_right")
    )
    ends = left < 0
    children = np.where(ends, np.arange(len(ends)), np.array([left, right]) + np.repeat(roots, sizes)).T
    leaves = [patches for reached in forest.apply(features).T for _, patches in groups(reached)]
    regressions = np.array([lesson.regression(patches, _RIDGE) for patches in leaves])
    return Trees(roots, np.maximum(feature, 0), threshold, children, np.cumsum(ends) - 1, regressions)
