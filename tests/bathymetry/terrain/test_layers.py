import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

from leadline.bathymetry.terrain.layers import UNITS, layer_names, reach, terrain_layers
from leadline.model.errors import OptionError
from leadline.model.grid import Spacing

ALL = layer_names(list(UNITS), [3, 5, 13])
ROWS, COLUMNS = np.mgrid[:40, :50]


def layers(depth, spacing=2.0, names=ALL):
    return dict(zip(names, terrain_layers(depth, spacing, names), strict=True))


def plane(slope, aspect, across=2.0, down=2.0):
    """It deepens towards `aspect`."""
    east, north = np.sin(np.radians(aspect)), np.cos(np.radians(aspect))
    return 100 + np.tan(np.radians(slope)) * (east * COLUMNS * across - north * ROWS * down)


@pytest.mark.parametrize(("slope", "aspect"), [(0.5, 10), (12, 100), (45, 315), (45, 135), (70, 200)])
def test_a_plane_is_a_plane_up_to_its_holes_and_edges(slope, aspect):
    depth = plane(slope, aspect, 2, 3)
    depth[2::3, 3::4] = depth[30, 5:9] = depth[10:20, 10:25] = np.nan
    found = layers(depth, Spacing(np.full(40, 2.0), np.full(40, 3.0)))
    zenith, tilt = np.radians([45, slope])
    light = np.cos(zenith) * np.cos(tilt) + np.sin(zenith) * np.sin(tilt) * np.cos(np.radians(315 - aspect))
    truths = {"slope": slope, "hillshade": round(255 * max(light, 0)), "curvature": 0, "residual_5": 0}
    truths |= {f"position_{side}": 0 for side in (3, 5, 13)} | {
        "ruggedness": np.nanmedian(found["ruggedness"])
    }
    for name, truth in truths.items():
        np.testing.assert_allclose(found[name], truth + 0 * depth, atol=3e-3, err_msg=name)
    np.testing.assert_allclose(found["aspect"], aspect + 0 * depth, atol=0.03)


def test_flat_ground_and_a_lone_cell():
    depth = np.full((9, 9), 4000.0)
    depth[:3, :3], depth[0, 0] = np.nan, 4000
    found = layers(depth)
    assert [found[name][5, 5] for name in ("slope", "aspect", "hillshade")] == [0, -1, 180]
    assert all(np.isnan(found[name][0, 0]) for name in ("slope", "curvature", "position_5", "residual_3"))


def test_a_dome_is_convex_and_high():
    found = layers(50 + 0.01 * ((2 * ROWS - 40) ** 2 + (2 * COLUMNS - 50) ** 2))
    np.testing.assert_allclose(found["curvature"][1:-1, 1:-1], 4, atol=1e-3)
    assert 0 < found["position_3"][20, 25] < found["position_13"][20, 25]


def test_rough_ground_against_the_definitions():
    depth = np.random.default_rng(4).normal(5000, 1, ROWS.shape).astype("f4")
    found, exact = layers(depth), depth.astype("f8")
    for side in 3, 5, 13:
        squares, inner = sliding_window_view(exact, (side, side)), (slice(side // 2, -(side // 2)),) * 2
        cells = squares.reshape(-1, side * side)
        design = np.column_stack([np.ones(side * side), *np.indices((side, side)).reshape(2, -1)])
        truths = {
            "roughness": np.ptp(cells, axis=1),
            "position": (cells.sum(1) - side * side * exact[inner].ravel()) / (side * side - 1),
            "residual": np.sqrt(np.linalg.lstsq(design, cells.T)[1] / (side * side - 3)),
        }
        for kind, truth in truths.items():
            np.testing.assert_allclose(found[f"{kind}_{side}"][inner].ravel(), truth, atol=1e-4)
    squares, sobel = sliding_window_view(exact, (3, 3)), np.outer([1, 2, 1], [-1, 0, 1]) / 16
    rise = np.hypot(*((squares * each).sum((2, 3)) for each in (sobel, sobel.T)))
    np.testing.assert_allclose(found["slope"][1:-1, 1:-1], np.degrees(np.arctan(rise)), atol=1e-4)
    differences = np.abs(squares - exact[1:-1, 1:-1, None, None]).sum((2, 3)) / 8
    np.testing.assert_allclose(found["ruggedness"][1:-1, 1:-1], differences, atol=1e-5)


def test_a_tile_with_its_halo_equals_the_whole():
    random = np.random.default_rng(5)
    depth = np.where(random.random(ROWS.shape) < 0.3, np.nan, random.normal(30, 1, ROWS.shape))
    whole, halo = terrain_layers(depth, 1.0, ALL), reach(ALL)
    tile = terrain_layers(depth[10 - halo : 25 + halo, 8 - halo : 30 + halo], 1.0, ALL, halo)
    np.testing.assert_allclose(tile, whole[:, 10:25, 8:30], atol=1e-4)
    assert np.isnan(whole[:, np.isnan(depth)]).all()


def test_names():
    assert layer_names([" Slope", "position", "roughness15", "slope"], [3, 9]) == [
        "slope",
        "position_3",
        "position_9",
        "roughness_15",
    ]
    for kinds, scales in (
        (["tilt"], [3]),
        (["slope_5"], [3]),
        (["position"], [4]),
        (["position_1003"], []),
        ([], [3]),
    ):
        with pytest.raises(OptionError):
            layer_names(kinds, scales)
