import math

import pytest

from leadline.evaluation.upscale_benchmark import Split, external_test
from leadline.evaluation.upscale_entrants import entrants_of
from leadline.evaluation.upscale_regions import FINEST, REGIONS, means_region, real_region
from leadline.evaluation.upscale_scores import BASELINES


@pytest.mark.parametrize(("names", "factor", "gain"), [(REGIONS, 4, 0.108), (FINEST, 15, 0.133)])
def test_the_baselines_that_came_with_the_data_are_reproduced(shared_data, names, factor, gain):
    regions = [means_region(shared_data / "grids", name, factor) for name in names]
    summary = external_test([Split(regions, regions)], entrants_of(BASELINES)).figures()["summary"]
    # Those figures do not say how edges were treated, which moves them by half a point.
    assert summary["mean-preserving"]["bicubic"]["gain"] == pytest.approx(gain, abs=0.007)


@pytest.mark.parametrize(("name", "metres"), [("balanus", 320), ("g15_kane", 3000)])
def test_the_known_offsets_are_found(shared_data, name, metres):
    region = real_region(shared_data / "grids", name)
    assert math.hypot(*region.offset[:2]) == pytest.approx(metres, rel=0.05)
