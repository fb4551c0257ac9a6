import numpy as np
import pytest
from sklearn import metrics as peer

from leadline.learning import metrics

RANDOM = np.random.default_rng(1)


def test_scores_of_classes_agree_with_scikit_learn():
    truth = RANDOM.integers(0, 4, 500)
    called = np.where(RANDOM.random(500) < 0.6, truth, RANDOM.integers(0, 3, 500))
    matrix = metrics.confusion_matrix(truth, called, 4)
    precision, recall, f1, _ = peer.precision_recall_fscore_support(truth, called)
    assert matrix.tolist() == peer.confusion_matrix(truth, called).tolist()
    assert metrics.accuracy(matrix) == pytest.approx(peer.accuracy_score(truth, called))
    assert metrics.kappa(matrix) == pytest.approx(peer.cohen_kappa_score(truth, called))
    assert metrics.users_accuracy(matrix) == pytest.approx(precision)
    assert metrics.producers_accuracy(matrix) == pytest.approx(recall)
    assert metrics.dice(matrix) == pytest.approx(f1)


def test_scores_of_a_ranking_with_ties_agree_with_scikit_learn():
    truth = RANDOM.random(500) < 0.3
    scores = (truth + RANDOM.normal(size=500)).round(1)
    assert metrics.roc_area(truth, scores) == pytest.approx(peer.roc_auc_score(truth, scores))
    expected = peer.average_precision_score(truth, scores)
    assert metrics.average_precision(truth, scores) == pytest.approx(expected)
    assert metrics.average_precision(truth, scores, 2 * truth.sum()) == pytest.approx(expected / 2)


def test_what_cannot_be_scored_is_nan():
    assert np.isnan(metrics.dice(np.array([[3, 0], [0, 0]]))).tolist() == [False, True]
    assert np.isnan([metrics.roc_area([True], [1.0]), metrics.kappa(np.zeros((2, 2)))]).all()
    assert np.isnan(metrics.bootstrap_interval(lambda times: 1.0, 1)).all()


def test_calibration_worked_by_hand():
    bands = metrics.calibration([0, 0, 1, 1, 1], [0.22, 0.28, 0.25, 0.25, 1.0])
    assert np.array(bands) == pytest.approx(np.array([[0.25, 1], [0.5, 1], [4, 1]]))
    assert bands.error == pytest.approx(0.2)


def test_the_interval_of_a_mean_is_that_of_theory():
    values = RANDOM.normal(size=200)
    ends = metrics.bootstrap_interval(lambda times: times @ values / 200, 200)
    assert ends == pytest.approx(values.mean() + np.array([-1.96, 1.96]) * values.std() / 200**0.5, abs=0.02)
