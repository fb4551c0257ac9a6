import numpy as np
import pytest

from leadline.evaluation.substrate_validation import MIXES, best_mix


@pytest.mark.parametrize(
    ("network_errors", "kept"),
    [([0.1] * 6, "network"), ([0.9] * 6, "forest"), ([0.9, 0.1, 0.9, 0.2, 0.9, 0.4], "blend")],
)
def test_the_better_is_kept_and_the_blend_if_the_blocks_disagree(network_errors, kept):
    errors = {name: share * np.array(network_errors) + (1 - share) * 0.5 for name, share in MIXES.items()}
    assert best_mix(errors, np.arange(6)) == kept
