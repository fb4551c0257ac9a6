import numpy as np
import pytest
from pyproj import Transformer

from leadline.formats.grids.opening import open_grid
from leadline.model.errors import InputError, OptionError
from leadline.survey import upscale_pairs
from leadline.survey.upscale_pairs import read_regions
from leadline.upscaling.pairs import Masking
from tests.deep_seabed import hill_grid, hills, means_of
from tests.rasters import NORTH, WEST, write_tiff

EVERYTHING = Masking(filler=False)


def grid(path, depth, cell, **how):
    return open_grid(write_tiff(path, depth.astype("f4"), cell, **how), positive="down")


def in_degrees(path, crs, corner, cell, shape, east):
    """Means over cells in degrees of the seabed that `hill_grid` puts at WEST, NORTH in `crs`."""
    rows, columns = (np.indices(4 * np.array(shape)) + 0.5) * cell / 4
    to_map = Transformer.from_crs(4326, crs, always_xy=True)
    x, y = to_map.transform(corner[0] + columns, corner[1] - rows)
    depth = means_of(hills(x - WEST - east, y - NORTH, shortest=500), 4)
    return grid(path, depth, cell, crs="EPSG:4326", corner=corner)


def test_a_survey_in_utm_is_aligned_with_a_grid_in_degrees(tmp_path):
    fine = grid(tmp_path / "fine.tif", hill_grid(260, 260, shortest=500), 50)
    coarse = in_degrees(tmp_path / "coarse.tif", 32631, (2.97, 54.16), 0.003, (50, 90), 300)
    (region,) = read_regions([fine], [coarse], masking=EVERYTHING)
    assert region.pair.factor == 5
    assert region.offset == pytest.approx((300, 0, 0), abs=3)
    assert np.nanstd(means_of(region.pair.fine, 5) - region.pair.coarse) < 0.5


def test_a_survey_across_the_date_line_meets_both_edges_of_the_world(tmp_path):
    depth = hill_grid(96, 192)
    fine = grid(tmp_path / "fine.tif", depth, 0.125, crs="EPSG:4326", corner=(168, 6))
    world = np.full((24, 720), 3000.0)
    world[:, -24:], world[:, :24] = np.hsplit(means_of(depth, 4), 2)
    coarse = grid(tmp_path / "world.tif", world, 0.5, crs="EPSG:4326", corner=(-180, 6))
    regions = read_regions([fine], [coarse], masking=EVERYTHING)
    assert [(each.piece, each.cells, each.pair.means) for each in regions] == [
        (n, 96**2, True) for n in (1, 2)
    ]


def test_a_huge_grid_is_sampled_in_pieces(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(upscale_pairs, "_PIECE", 64)
    monkeypatch.setattr(upscale_pairs, "_MOST_CELLS", 3 * 64**2)
    regions = read_regions([grid(tmp_path / "fine.tif", hill_grid(256, 256), 50)], masking=EVERYTHING)
    assert [region.pair.fine.shape for region in regions] == [(64, 64)] * 3
    assert "a sample is used" in caplog.text


def test_what_cannot_be_paired_is_named(tmp_path):
    depth = hill_grid(120, 120)
    fine, coarse = grid(tmp_path / "fine.tif", depth, 50), grid(tmp_path / "coarse.tif", depth[::4, ::4], 200)
    far = grid(tmp_path / "far.tif", depth[::4, ::4], 200, corner=(WEST + 6000, NORTH))
    small = grid(tmp_path / "small.tif", depth[:40, :40], 50)
    left, right = (np.where(np.arange(120) // 60 == half, depth, np.nan) for half in (0, 1))
    apart = [grid(tmp_path / "left.tif", left, 50)], [grid(tmp_path / "right.tif", right[::4, ::4], 200)]
    for arguments, cause in [
        (([fine], [far]), "fine.tif: does not overlap .*far.tif"),
        (([fine], [coarse, far]), "far.tif: does not overlap .*fine.tif"),
        (apart, "left.tif: its depths do not overlap those of .*right.tif"),
        (([coarse], [fine]), "coarse.tif: .*give the finer grid first"),
        (([fine], [coarse], 8), "fine.tif: is only 4.0 times as fine"),
        (([fine], [], 17), "--factor is 17"),
        (([small],), "small.tif: .* 100 coarse cells, too few"),
    ]:
        with pytest.raises((InputError, OptionError), match=cause):
            read_regions(*arguments)
