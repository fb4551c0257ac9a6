import numpy as np
import pytest
from scipy import ndimage

from leadline.formats.grids.opening import open_grid
from leadline.model.errors import InputError
from leadline.upscaling.filler import blurred_filler
from leadline.upscaling.pairs import Masking, from_means, from_products
from tests.deep_seabed import hill_grid, means_of

SPACING, EVERYTHING = (50.0, 50.0), Masking(filler=False)


def with_noise(depth, metres):
    return depth + np.random.default_rng(1).normal(0, metres, depth.shape).astype("f4")


@pytest.mark.parametrize(("factor", "east", "north"), [(4, 330, -120), (3, -35, 20), (8, 0, 1500)])
def test_a_planted_offset_is_measured_and_removed(factor, east, north):
    side = 48 * factor
    shifted = hill_grid(side, side, east=east, north=north, shortest=300)
    coarse = with_noise(means_of(shifted, factor), 3) + 12
    region = from_products("a", coarse, hill_grid(side, side, shortest=300), SPACING, EVERYTHING)
    assert region.offset[:2] == pytest.approx((east, north), abs=3)
    assert region.offset.down == pytest.approx(12, abs=0.3)
    assert not region.pair.means
    assert np.sqrt(np.nanmean((region.pair.fine - shifted - 12) ** 2)) < 1


def test_the_report_says_which_way_the_coarse_grid_lay():
    coarse = means_of(hill_grid(160, 160, east=-100, north=200), 4) - 5
    region = from_products("a.tif", coarse, hill_grid(160, 160), SPACING, EVERYTHING)
    assert "lay 100 m west, 200 m north and 5.0 m shallower, which was removed" in str(region)


def test_a_plane_and_a_noisy_copy_are_not_moved():
    plane = (3000 + np.add.outer(np.arange(160), 2 * np.arange(160))).astype("f4")
    for fine in plane, hill_grid(160, 160):
        region = from_products("a", with_noise(means_of(fine, 4), 5), fine, SPACING, EVERYTHING)
        assert region.offset[:2] == (0, 0)


def test_block_means_given_as_another_product_are_recognised():
    fine = hill_grid(120, 120)
    region = from_products("a", means_of(fine, 4), fine, SPACING, EVERYTHING)
    assert region.pair.means
    assert region.offset is None


def test_holes_and_land_are_no_truth_and_are_counted():
    fine = hill_grid(121, 122)
    fine[:8, :8], fine[50, 50] = -20, np.nan
    region = from_means("a", fine, 4, SPACING, EVERYTHING)
    assert region.masked == {"under holes": 15, "on land": 64, "of blurred filler": 0}
    assert region.cells == 120 * 120 - 80
    assert region.pair.coarse[0, 0] == -20
    assert fine[0, 0] == -20


@pytest.mark.parametrize(("scale", "cause"), [(-1, "opposite signs"), (3.28, "check the units")])
def test_grids_that_cannot_be_of_one_seabed_are_named(scale, cause):
    fine = hill_grid(120, 120)
    with pytest.raises(InputError, match=f"a.tif: .*{cause}"):
        from_products("a.tif", scale * means_of(fine, 4), fine, SPACING, EVERYTHING)


@pytest.mark.parametrize("rounded", [False, True])
def test_blurred_ground_beside_a_swath_is_found(rounded):
    depth = with_noise(hill_grid(200, 200), 2)
    assert not blurred_filler(depth).any()
    depth[:, 90:] = ndimage.gaussian_filter(depth, 8)[:, 90:]
    filler = blurred_filler(depth.round() if rounded else depth)
    assert filler[:, 96:].mean() > 0.95
    assert not filler[:, :84].any()


def test_altimetry_is_filler_but_a_seamount_on_small_cells_is_not(shared_data):
    swaths = blurred_filler(open_grid(shared_data / "grids/filler/gebco15s_swaths_over_altimetry.tif").read())
    assert swaths[300:, 200:450].mean() > 0.98
    assert not swaths[:100, :90].any()
    assert not blurred_filler(open_grid(shared_data / "grids/balanus/fine_gmrt.nc").read()).any()
