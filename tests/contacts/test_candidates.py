import numpy as np
import pytest

from leadline.contacts.candidates import find_candidates
from leadline.contacts.lines import strips_of
from leadline.contacts.model import shipped_model
from leadline.contacts.strip import CELL, on_cells
from leadline.contacts.windows import STATISTICS, statistics
from leadline.sidescan.preparation import prepare
from tests.shadowed_seabed import Box, line_past


def candidates(box):
    strips = strips_of(prepare(line_past(box)))
    return next(find_candidates([{"starboard": strips["starboard"]}], lambda bank: bank["target score"] > 0))


@pytest.mark.parametrize("box", [Box(25, 60), Box(12, 60, 2.0, 2.0, 3.0), Box(35, 60, 0.8, 4.0, 2.0)])
def test_geometry_alone_recovers_a_box(box):
    solids = candidates(box).solids
    assert solids.height[0] * CELL == pytest.approx(box.height, rel=0.12)
    assert solids.mean(solids.near + solids.far)[0] / 2 * CELL == pytest.approx(box.east, abs=0.4)
    assert solids.rows[0].sum() * CELL == pytest.approx(box.along, abs=0.5)


def test_the_score_grows_with_the_front_of_the_object():
    scores = [candidates(Box(25, 60, height)).outlines.target[0] for height in (0.3, 1, 3)]
    assert scores == sorted(scores)


def test_the_bank_is_finite_and_is_what_the_shipped_model_reads():
    bank, stages = candidates(Box(25, 60)).bank, shipped_model().stages
    assert len(bank) >= 172 and np.isfinite(list(bank.values())).all()
    assert stages[-1].features == tuple(bank)
    assert [stage.layers[0].shape for stage in stages[:2]] == [(30 + 1, 11)] * 2


def test_every_sample_counts_toward_a_cell():
    samples = np.zeros((40, 100), "f4")
    samples[17, 33] = 1
    cells = on_cells(samples, 0.03, np.arange(40) * 0.05, np.ones(40, bool), CELL)[0]
    assert cells.sum() * CELL**2 == pytest.approx(0.03 * 0.05)


def test_statistics_match_numpy():
    image, spans = np.random.default_rng(0).gamma(2, 1, (100, 50)), np.zeros((1, 2, 81), "i4")
    spans[0, :, 38:45] = [[10], [30]]
    found = dict(zip(STATISTICS, statistics(image, np.array([60]), spans)[:, 0], strict=True))
    inside = image[58:65, 10:30]
    skewness = (((inside - inside.mean()) / inside.std()) ** 3).mean()
    wanted = inside.mean(), inside.std(), skewness, inside.max()
    assert [found[name] for name in ("mean", "spread", "skewness", "most")] == pytest.approx(wanted, rel=2e-3)
