import numpy as np
import pytest

from leadline.evaluation.upscale_benchmark import Entrants, external_test, internal_test, region_splits
from leadline.upscaling.interpolation import Bicubic, MeanPreserving, bicubic
from leadline.upscaling.pairs import Masking, from_means
from tests.deep_seabed import hill_grid


def region(name, seed):
    return from_means(name, hill_grid(160, 160, seed=seed), 4, (50, 50), Masking(filler=False))


def baselines(pair):
    return {"bicubic": Bicubic(4), "mean-preserving": MeanPreserving(4)}


def cheat(pairs):
    """Repeats any truth that it was shown, and is otherwise bicubic."""

    def upscaler(coarse):
        shown = [pair.fine for pair in pairs if np.array_equal(pair.coarse, coarse)]
        return np.where(np.isfinite(shown[0]), shown[0], bicubic(coarse, 4)) if shown else bicubic(coarse, 4)

    yield "cheat", upscaler


def test_memorising_the_training_ground_gains_nothing_in_either_test():
    regions, entrants = [region(name, seed) for seed, name in enumerate("abc")], Entrants(baselines, cheat)
    splits = *region_splits(regions, pairwise=False), *region_splits(regions, pairwise=True)
    rows = internal_test(regions, entrants).rows + external_test(splits, entrants).rows
    assert len(rows) == 3 + 3 + 6
    for row in rows:
        against = row["methods"]["cheat"]["against"]
        assert against["bicubic"] == {"gain": 0, "p": 1, "p_unpaired": 1, "verdict": "no different"}
        assert against["mean-preserving"]["verdict"] == "worse"


def test_planted_errors_are_scored_by_block():
    tested = region("a", 0)

    class Planted:
        """Errs by 1 m in the northern half, and by 7 m in the southern."""

        def with_band(self, coarse):
            return tested.pair.fine + np.repeat([1, 7], 80)[:, None], np.full((160, 160), 2)

    (row,) = internal_test([tested], Entrants(baselines, lambda _: iter([("planted", Planted())]))).rows
    scores = [
        row["methods"]["planted"][name] for name in ("rmse", "block_rmse", "standard_error", "inside_band")
    ]
    assert scores == pytest.approx([5, 4, 3 / 15**0.5, 0.5], abs=1e-3)
