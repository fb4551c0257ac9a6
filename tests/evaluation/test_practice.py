import numpy as np
import pytest

import leadline
from leadline.evaluation.practice import FIRST_TEST_SEED, practice_surveys


@pytest.mark.parametrize("family", ["ordered", "bare"])
def test_scores_are_probabilities_on_surveys_that_training_never_saw(family):
    scores, false = [], []
    for seed in range(FIRST_TEST_SEED, FIRST_TEST_SEED + 25):
        survey = practice_surveys(seed, 80_000)[family]
        scores.append(leadline.clean(survey.blocks).score[survey.truth.scored])
        false.append(survey.truth.fault[survey.truth.scored] > 0)
    scores, false = np.concatenate(scores), np.concatenate(false)
    for low, high, allowed in (0, 0.1, 0.01), (0.1, 0.5, 0.15), (0.5, 0.9, 0.15), (0.9, 1.01, 0.04):
        inside = (scores >= low) & (scores < high)
        assert false[inside].mean() == pytest.approx(scores[inside].mean(), abs=allowed)
