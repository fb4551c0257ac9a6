import numpy as np

from leadline.evaluation.cleaning_scores import score_cleaning
from leadline.model.truth import Truth


def test_a_score_worked_by_hand():
    depth = np.array([10, 12, 13, 14, 15, 20, 5, 6, 7.0])
    truth = Truth(
        fault=np.array([0] * 6 + [16] * 3), scored=np.arange(9) < 8, object=np.array([1] * 5 + [0] * 4)
    )
    score = score_cleaning(truth, depth, rejected=np.isin(depth, [10, 5]), doubtful=depth == 6)
    assert (score.outliers_kept, score.good_rejected, score.errors) == (1, 1, 2)
    assert (score.objects, score.least_depths_lost, score.object_soundings_lost) == (1, 1, 1)
