from dataclasses import replace

import numpy as np
import pytest
import pyxtf
from pyproj import Proj

from leadline.formats.xtf_writer import write_xtf
from leadline.model.waterfall import Waterfall
from leadline.survey.sidescan_inputs import open_sidescan

UTM = "EPSG:32631"
NAVIGATION = {
    "slant_range": 60,
    "easting": 6e5,
    "heading": 0,
    "layback": 25,
    "altitude": 9,
    "sensor_depth": 4,
}


@pytest.fixture
def line():
    port, starboard = np.random.default_rng(0).rayleigh(1, (2, 5, 75)).astype("f4")
    return Waterfall(
        source="line.xtf",
        crs=UTM,
        frequency=455e3,
        ping=np.arange(5),
        port=port * np.float32([[1e-3], [1], [0], [50], [1e6]]),
        starboard=starboard,
        time=np.datetime64("2023-12-31T23:59:59.85", "us") + np.arange(5) * np.timedelta64(70, "ms"),
        northing=5.7e6 + np.array([0, 0.2, np.nan, 0.6, 0.8]),
        **{name: np.full(5, float(value)) for name, value in NAVIGATION.items()},
    )


def test_pyxtf_reads_what_was_written(tmp_path, line):
    write_xtf(tmp_path / "line.xtf", [line])
    header, packets = pyxtf.xtf_read(str(tmp_path / "line.xtf"))
    pings = packets[pyxtf.XTFHeaderType.sonar]
    assert (header.NavUnits, [info.TypeOfChannel for info in header.sonar_info], len(pings)) == (3, [1, 2], 5)
    for row, ping in enumerate(pings):
        for stored, head, wanted in zip(
            ping.data, ping.ping_chan_headers, (line.port[row, ::-1], line.starboard[row]), strict=True
        ):
            assert stored * 2.0**-head.Weight == pytest.approx(wanted, abs=float(wanted.max()) / 30_000)
            assert (head.SlantRange, head.Frequency) == (60, 455)
        assert ping.get_time() == line.time[row]
        assert (ping.Layback, ping.SensorPrimaryAltitude, ping.SensorDepth) == (25, 9, 4)
    place = pings[1].SensorXcoordinate, pings[1].SensorYcoordinate
    assert Proj(UTM)(*place) == pytest.approx((6e5, 5_700_000.2), abs=1e-3)
    assert pings[1].SensorHeading == pytest.approx(
        Proj(UTM).get_factors(*place).meridian_convergence, abs=0.01
    )
    assert pings[2].SensorXcoordinate == pings[2].SensorYcoordinate == 0


def test_one_side_in_unnamed_metres_comes_back(tmp_path, line):
    line = replace(line, crs=None, port=None, northing=np.nan_to_num(line.northing, nan=5.7e6))
    write_xtf(tmp_path / "line.xtf", [line, replace(line, starboard=line.starboard[:, :30])])
    first, second = open_sidescan(tmp_path / "line.xtf").lines[0].blocks()
    assert (first.crs, first.port, second.starboard.shape) == (None, None, (5, 30))
    for name in [*NAVIGATION, "northing", "starboard"]:
        assert getattr(first, name) == pytest.approx(getattr(line, name), abs=1e-3), name
