import numpy as np
from sklearn.metrics import roc_auc_score

from leadline.simulation.bedrock import BEDROCK, BOULDERS, SAND_WAVES, SMOOTH, rocky_ground


def test_depth_says_nothing_of_rock_and_the_decoys_are_rough_too():
    scenes = [rocky_ground(np.random.default_rng([3000, seed]), 2.0) for seed in range(24)]
    depth, truth = (np.array([getattr(each, name) for each in scenes]) for name in ("depth", "truth"))
    bends = np.abs(np.diff(depth, 2))[:, ::8, ::8]
    depth, truth = depth[:, ::8, 1::8], truth[:, ::8, 1::8]
    known = np.isfinite(depth)
    assert abs(roc_auc_score(truth[known] == BEDROCK, depth[known]) - 0.5) < 0.1
    rough = {code: np.nanmean(bends[truth == code]) for code in (BEDROCK, SMOOTH, SAND_WAVES, BOULDERS)}
    assert min(rough[BEDROCK], rough[BOULDERS], rough[SAND_WAVES]) > rough[SMOOTH]
    assert rough[BOULDERS] > rough[BEDROCK] / 2
