import numpy as np
import pytest

from leadline.learning.network import Network, load_networks, save_networks, squash


def test_squash_is_a_signed_logarithm_that_stays_finite():
    values = np.array([0, 0.3, -1, 7, -5000])
    assert squash(values) == pytest.approx(np.sign(values) * np.log2(1 + abs(values)), abs=0.09)
    assert np.isfinite(squash(np.array([np.nan, np.inf, -np.inf]))).all()


def test_a_saved_network_gives_the_answer_worked_by_hand(tmp_path):
    hidden, last = np.array([[1, -1], [0, 0]], "f4"), np.array([[0, np.log(3)], [0, 0], [0, 0]], "f4")
    save_networks(tmp_path / "model.npz", {"a net": Network((hidden, last))})
    summary, chances = load_networks(tmp_path / "model.npz")["a net"](np.array([[1.0, -3.0]]))
    assert summary.tolist() == [[1, 0], [0, 2]]
    assert chances == pytest.approx(np.array([[0.25, 0.5], [0.75, 0.5]]))


def test_loading_runs_no_code(tmp_path):
    np.savez(tmp_path / "model.npz", **{"net.0": np.array([print], object)})
    with pytest.raises(ValueError, match="allow_pickle"):
        load_networks(tmp_path / "model.npz")
