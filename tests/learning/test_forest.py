import numpy as np
import pytest
from sklearn.ensemble import ExtraTreesClassifier

from leadline.learning.forest import grow_forest, stored_forest

FEATURES = np.random.default_rng(1).normal(size=(600, 4)).astype("f4")
TRUTH = 2 * (FEATURES[:, 0] * FEATURES[:, 1] > 0)


def test_the_arrays_vote_as_scikit_learn_does_and_leave_room_for_an_unseen_class():
    forest = stored_forest(grow_forest(FEATURES[:400], TRUTH[:400], 3, 10, 3).arrays("a."), "a.", 4, 3)
    peer = ExtraTreesClassifier(10, min_samples_leaf=3, max_features=0.3, random_state=0)
    expected = peer.fit(FEATURES[:400], TRUTH[:400]).predict_proba(FEATURES[400:])
    np.testing.assert_allclose(forest.probabilities(FEATURES[400:]), np.insert(expected, 1, 0, 1), atol=0.005)


@pytest.mark.parametrize(("name", "value"), [("left", 0), ("right", 10**6), ("feature", 4), ("roots", -1)])
def test_a_damaged_forest_is_refused(name, value):
    arrays = grow_forest(FEATURES, TRUTH, 3, 2, 3).arrays("")
    arrays[name][0] = value
    with pytest.raises(ValueError, match="damaged"):
        stored_forest(arrays, "", 4, 3)
