import json
import shutil
import subprocess

import numpy as np
import pytest
import rasterio
from pyproj import Geod

import leadline
from leadline.bathymetry.terrain.layers import layer_names, terrain_layers
from leadline.cli.failures import run
from tests.rasters import tilted, write_tiff


@pytest.fixture(scope="module")
def seabed(tmp_path_factory):
    depth = np.random.default_rng(6).normal(30, 0.5, (530, 1100)).astype("f4")
    depth[500:520, 505:530] = depth[:, 1000:] = np.nan
    return write_tiff(tmp_path_factory.mktemp("grid") / "a.tif", -depth, nodata=np.nan), depth


def test_file_has_named_layers_with_no_seams_on_any_number_of_threads(seabed, tmp_path):
    path, depth = seabed
    for threads in 1, 3:
        leadline.terrain(path, tmp_path / f"{threads}.tif", threads=threads, compress=True)
    assert (tmp_path / "1.tif").read_bytes() == (tmp_path / "3.tif").read_bytes()
    with rasterio.open(tmp_path / "1.tif") as file, rasterio.open(path) as source:
        assert (file.transform, file.crs, file.shape) == (source.transform, source.crs, source.shape)
        assert list(file.descriptions) == layer_names() and file.units[0] == "degree"
        np.testing.assert_allclose(file.read(), terrain_layers(depth, 2.0, layer_names()), atol=1e-3)


@pytest.mark.skipif(not shutil.which("gdaldem"), reason="gdaldem is not installed")
@pytest.mark.parametrize(
    ("name", "peer", "tolerance"),
    [
        ("slope", ["slope"], 0.01),
        ("hillshade", ["hillshade"], 1),
        ("ruggedness", ["TRI", "-alg", "Wilson"], 1e-4),
        ("roughness_3", ["roughness"], 1e-4),
        ("position_3", ["TPI"], 1e-4),
    ],
)
def test_agrees_with_gdaldem(seabed, tmp_path, name, peer, tolerance):
    subprocess.run(["gdaldem", *peer, "-q", seabed[0], tmp_path / "peer.tif"], check=True)
    with rasterio.open(tmp_path / "peer.tif") as file:
        assert (
            np.nanmax(
                np.abs(
                    file.read(1, masked=True) - leadline.terrain(seabed[0], layers=name)[name]
                ).compressed()
            )
            <= tolerance
        )


def test_slope_in_degrees_follows_the_ellipsoid_from_row_to_row(tmp_path):
    latitudes, earth = 80 - 0.1 * (np.arange(600) + 0.5), Geod(ellps="WGS84")
    across = earth.inv(0 * latitudes, latitudes, 0 * latitudes + 0.1, latitudes)[2]
    path = write_tiff(tmp_path / "a.tif", -500 - 100.0 * np.indices((600, 5))[1], 0.1, "EPSG:4326", (5, 80))
    np.testing.assert_allclose(
        leadline.terrain(path)["slope"][:, 2], np.degrees(np.arctan(100 / across)), rtol=1e-5
    )
    down = earth.inv(0 * latitudes, latitudes - 0.05, 0 * latitudes, latitudes + 0.05)[2]
    write_tiff(path, -500 - 10.0 * np.indices((600, 5))[0], 0.1, "EPSG:4326", (5, 80))
    np.testing.assert_allclose(
        leadline.terrain(path)["slope"][:, 2], np.degrees(np.arctan(10 / down)), rtol=1e-5
    )


def test_command_and_info(tmp_path, capsys):
    path, output = str(write_tiff(tmp_path / "a.tif", -tilted())), str(tmp_path / "b.tif")
    assert run(["terrain", path, "-o", output, "--layers", "slope, position", "--scales", "5,7"]) == 0
    assert "1 slope, 2 position_5, 3 position_7" in capsys.readouterr().out
    assert run(["info", path, "--json"]) == 0
    said = json.loads(capsys.readouterr().out)
    assert (said["format"], said["pings"], said["nodes"], said["positive"]) == ("geotiff", None, 48, "up")
    assert (said["depth_min"], said["depth_mean"], said["depth_max"]) == (30, 40.875, 51.75)
    assert "position_7" in str(leadline.info(output)) and leadline.info(output).depth_mean is None


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("terrain a.tif -o a.tif", "never overwritten"),
        ("terrain a.tif -o out.png", "ends in .tif"),
        ("terrain a.tif -o out.tif --scales wide", "odd numbers"),
        ("terrain a.tif -o out.tif --layers steepness", "choose from slope"),
        ("terrain none.tif -o out.tif", "no such file"),
        ("terrain . -o out.tif", "is a folder"),
        ("terrain a.xyz -o out.tif", "grid them first"),
        ("terrain empty.tif -o out.tif", "every cell"),
        ("terrain layers.tif -o out.tif", "terrain layers, not depths"),
        ("grid a.asc -o out.tif", "is a finished grid"),
    ],
)
def test_failure_is_one_line_and_leaves_nothing(tmp_path, monkeypatch, capsys, arguments, cause):
    monkeypatch.chdir(tmp_path)
    leadline.terrain(write_tiff("a.tif", -tilted()), "layers.tif")
    write_tiff("empty.tif", tilted() * np.nan)
    write_tiff("a.asc", -tilted(), driver="AAIGrid")
    (tmp_path / "a.xyz").write_text("500000 4000000 10\n")
    before = sorted(tmp_path.iterdir())
    assert run(arguments.split())
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line and sorted(tmp_path.iterdir()) == before
