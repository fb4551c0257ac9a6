import numpy as np
import pytest
import rasterio
from pyproj import Proj
from rasterio.transform import Affine

import leadline
from leadline.model.errors import InputError
from leadline.survey.sidescan_inputs import open_sidescan
from tests.bathymetry.gridding.seabeds import scattered, soundings

VALUES = np.arange(1200).reshape(1, 30, 40) % 251
UTM = {"crs": "EPSG:32631", "transform": Affine(0.25, 0, 5e5, 0, -0.25, 5e6)}


def opened(folder, bands, colours=None, **profile):
    shape = dict(zip(("count", "height", "width"), bands.shape, strict=True))
    with rasterio.open(folder / "a.tif", "w", "GTiff", dtype=bands.dtype, **shape, **(UTM | profile)) as file:
        file.write(bands)
        if colours:
            file.write_colormap(1, colours)
    return open_sidescan(folder / "a.tif").mosaics[0]


def test_a_window_is_cut_to_the_raster_and_placed(tmp_path):
    mosaic = opened(tmp_path, VALUES.astype("u2"), nodata=3)
    window = mosaic.read(slice(-5, 2), slice(2, 99))
    assert (
        window.shape == (2, 38) and window[1, 0] == 42 and np.argwhere(np.isnan(window)).tolist() == [[0, 1]]
    )
    assert (mosaic.cell, mosaic.place(2, 4)) == (0.25, (500_001.125, 4_999_999.375))


def test_colours_palettes_and_decibels_become_amplitudes(tmp_path):
    whole = slice(None), slice(None)
    alpha = np.where(VALUES == 5, 0, 255)
    coloured = opened(tmp_path, np.concatenate([VALUES, VALUES // 2, 0 * VALUES, alpha]).astype("u1"))
    assert coloured.read(*whole)[0, 4:7] == pytest.approx([2, np.nan, 3], nan_ok=True)
    indexed = opened(tmp_path, VALUES.astype("u1"), {n: (255 - n,) * 3 for n in range(256)})
    assert (indexed.read(*whole) == 255 - VALUES[0]).all()
    assert opened(tmp_path, -VALUES.astype("f4")).read(*whole)[0, [20, 40 - 1]] == pytest.approx(
        [0.1, 0.01122], abs=1e-5
    )


def test_a_mosaic_in_degrees_has_cells_in_metres(tmp_path):
    mosaic = opened(
        tmp_path, VALUES.astype("u1"), crs="EPSG:4326", transform=Affine(1e-5, 0, 3, 0, -1e-5, 60)
    )
    assert mosaic.spacing == pytest.approx((1.114, 0.558), abs=0.002)
    assert mosaic.place(0, 0) == pytest.approx(Proj("EPSG:32631")(3.000005, 59.999995), abs=0.001)


def test_grids_of_depths_are_refused(tmp_path):
    with pytest.raises(InputError, match="cells of 100 m cannot show objects"):
        opened(tmp_path, -VALUES.astype("f4"), transform=Affine(100, 0, 5e5, 0, -100, 5e6))
    leadline.grid(soundings(*scattered()), tmp_path / "depth.tif", cell=1)
    with pytest.raises(InputError, match="grid of depths"):
        open_sidescan(tmp_path / "depth.tif")
