import numpy as np
import pytest

from leadline import grid
from leadline.model.errors import OptionError
from tests.bathymetry.gridding.seabeds import node, scattered, soundings


@pytest.mark.parametrize(
    ("method", "statistic"), [("mean", np.mean), ("median", np.median), ("Shoalest", np.min)]
)
def test_each_cell_holds_the_statistic_of_its_own_soundings(method, statistic):
    easting, northing, depth = scattered(side=12, density=2, noise=3)
    easting, northing, depth = easting - 5, northing - 7, depth - 30  # Both signs of everything.
    result = grid(soundings(easting, northing, depth), cell=2, method=method)
    assert np.nansum(result.density) == len(depth)
    for west, south in set(zip(easting // 2 * 2, northing // 2 * 2, strict=True)):
        own = depth[(easting // 2 * 2 == west) & (northing // 2 * 2 == south)]
        place = node(result, west + 1, south + 1)
        assert result.depth[place] == pytest.approx(statistic(own), abs=1e-5)
        assert result.density[place] == len(own)
        assert len(own) == 1 or result.uncertainty[place] == pytest.approx(1.96 * own.std(ddof=1), rel=1e-4)


def test_an_unknown_method_is_refused_with_the_choices():
    with pytest.raises(OptionError, match="cube, mean, median, shoalest"):
        grid(soundings(*scattered()), method="kriging")
