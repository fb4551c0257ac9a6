"""Jointly optimized regressors (Dai, Timofte and Van Gool 2015)."""

from typing import NamedTuple

import numpy as np

from leadline.model.soundings import Array
from leadline.upscaling.classical.anchored import regressed
from leadline.upscaling.classical.lesson import Lesson

REGRESSORS, _ROUNDS = 32, 20
_MOST_PATCHES, _MOST_EXAMPLES, _NEIGHBOURS = 40_000, 8192, 32
_RIDGE = 1.0


class Joint(NamedTuple):
    """A patch takes the regression that did best on the training patches nearest to it."""

    examples: Array
    #: By example and regression.
    errors: Array
    regressions: Array

    def __call__(self, features: Array, /) -> Array:
        from sklearn.neighbors import NearestNeighbors

        search = NearestNeighbors(n_neighbors=min(_NEIGHBOURS, len(self.examples)), algorithm="brute")
        votes = search.fit(self.examples).kneighbors_graph(features) @ self.errors
        return regressed(features, self.regressions, votes.argmin(1))


def learn_joint(lesson: Lesson) -> Joint:
    """From k-means, by turns: fit each regression to its patches, and give each patch to its best one."""
    from sklearn.cluster import KMeans
    from threadpoolctl import threadpool_limits

    features, main = lesson.features[:_MOST_PATCHES], lesson.main_detail(24)
    detail, count = lesson.detail[:_MOST_PATCHES] @ main, min(REGRESSORS, len(features) // 200)
    distinct = np.unique(features[:4000], axis=0)
    with threadpool_limits(1):  # Its sums depend on the number of threads.
        clusters = KMeans(min(count, len(distinct)), n_init=1, max_iter=20, random_state=0).fit(distinct)
    choices = clusters.predict(features)
    for _ in range(_ROUNDS):
        regressions = np.array(
            [lesson.regression(np.flatnonzero(choices == n), _RIDGE) for n in range(count)]
        )
        misses = (features @ (regression @ main) - detail for regression in regressions)
        errors = np.column_stack([np.einsum("ij,ij->i", miss, miss) for miss in misses])
        choices = errors.argmin(1)
    # As shares, or one noisy neighbour would outvote the rest.
    errors /= np.maximum(errors.mean(1, keepdims=True), np.float32(1e-20))
    return Joint(features[:_MOST_EXAMPLES], errors[:_MOST_EXAMPLES], regressions)
