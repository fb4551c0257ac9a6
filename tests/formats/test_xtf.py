import json

import numpy as np
import pytest
from pyproj import Proj

from leadline.model.errors import InputError, OptionError
from leadline.survey.sidescan_inputs import open_sidescan
from tests.formats import sidescan_files as files
from tests.formats.sidescan_files import (
    PORT,
    STARBOARD,
    channel_info,
    echoes,
    xtf_header,
    xtf_ping,
    xtf_trace,
)


@pytest.fixture
def read(tmp_path):
    return lambda *records, **options: files.read(tmp_path, "xtf", records, **options)


@pytest.mark.parametrize("name", ["000_1236.xtf", "Demowreck.xtf", "scotsman-iver2.xtf"])
def test_real_lines_agree_with_pyxtf(shared_data, name):
    wanted = json.loads((shared_data / "sidescan/reference.json").read_text("utf-8"))[name]
    inputs = open_sidescan(shared_data / "sidescan" / name)
    (block,) = inputs.lines[0].blocks()
    assert block.ping.tolist() == list(range(wanted["pings"]))
    for side, channel in zip(block.sides(), wanted["channels"], strict=True):
        sums = side.sum(axis=1, dtype="f8")
        assert side.shape[1] == channel["samples"]
        assert [sums[0], sums[-1], sums.sum()] == [
            channel[f"sum_{of}"] for of in ("first_ping", "last_ping", "all")
        ]
        assert block.slant_range[0] == channel["slant_range_m_first"]
    assert (inputs.crs is None) == (wanted["nav_units"] == 0)
    placed = np.flatnonzero(np.isfinite(block.easting))
    for row, ping in (placed[0], wanted["first_ping_with_position"]), (-1, wanted["last_ping"]):
        x, y, heading = ping["x"], ping["y"], ping["heading"]
        if inputs.crs:
            heading -= Proj(inputs.crs).get_factors(x, y).meridian_convergence
            x, y = Proj(inputs.crs)(x, y)
        assert (block.easting[row], block.northing[row]) == pytest.approx((x, y), abs=0.001)
        assert block.heading[row] == pytest.approx(heading, abs=0.01)
        assert block.time[row] == np.datetime64(ping["time"])
        assert np.nan_to_num(block.altitude[row]) == ping["altitude_m"]


def test_both_sides_run_from_near_to_far(read):
    block = read(xtf_header(), xtf_ping(0), xtf_ping(1, knots=4, altitude=8, depth=3))
    assert block.port.tolist() == [echoes(0).tolist(), echoes(1).tolist()]
    assert (block.starboard == block.port + 100).all() and block.port.dtype == "f4"
    assert (block.source, block.crs, block.easting[0]) == ("line.xtf", "EPSG:32631", pytest.approx(500_000))
    assert block.time[1] == np.datetime64("2023-11-14T22:13:00.1")
    assert (block.speed[1], block.altitude[1], block.sensor_depth[1]) == pytest.approx(
        (2.0578, 8, 3), abs=1e-3
    )
    assert np.isnan([block.speed[0], block.altitude[0], block.sensor_depth[0], block.heading[0]]).all()


@pytest.mark.parametrize(
    ("size", "sample_format", "dtype", "stored", "wanted"),
    [
        (1, 0, "u1", [1, 255, 7], None),
        (1, 8, "u1", [1, 255, 7], None),
        (2, 0, "<u2", [1, 65535, 40000], None),
        (2, 0, "<i2", [-5, 9, -300, 200], [5, 9, 300, 200]),
        (4, 0, "<u4", [1, 3_000_000, 1 << 30], None),
        (4, 2, "<u4", [1 << 30, 1 << 30], None),
        (4, 5, "<f4", [0.25, np.nan, 1e6], [0.25, 0, 1e6]),
        (4, 0, "<f4", [0.25, 0, 1e6], None),
        (4, 1, "<u4", [0x41100000, 0x4276A000, 0x40280000], [1, 118.625, 0.15625]),
    ],
)
@pytest.mark.parametrize("weight", [0, 3, -12])
def test_sample_types_and_weights(read, size, sample_format, dtype, stored, wanted, weight):
    # An odd number of bytes before it leaves the trace unaligned.
    header = xtf_header(channel_info(0, 1), channel_info(STARBOARD, size, sample_format=sample_format))
    block = read(header, xtf_ping(0, xtf_trace(0, [9], "u1"), xtf_trace(1, stored, dtype, weight=weight)))
    assert block.port is None
    assert block.starboard[0].tolist() == [value * 2.0**-weight for value in wanted or stored]


def two_frequencies(high_range, frequencies=(100, 400), packets=1):
    yield xtf_header(
        *(channel_info(side, frequency=each) for each in frequencies for side in (PORT, STARBOARD))
    )
    traces = [xtf_trace(n, [n + 1] * 8, slant_range=high_range if n > 1 else 100) for n in range(4)]
    for ping in range(3):
        yield from (xtf_ping(ping, *traces[at : at + 4 // packets]) for at in range(0, 4, 4 // packets))


@pytest.mark.parametrize("packets", [1, 2, 4])
def test_the_finest_frequency_that_loses_no_seabed_is_read(read, caplog, packets):
    block = read(*two_frequencies(100, packets=packets))
    assert (len(block), block.frequency, block.port[2, 0], block.starboard[2, 0]) == (3, 400e3, 3, 4)
    assert read(*two_frequencies(50, packets=packets)).frequency == 100e3
    assert "100 kHz to 100 m was used, not 400 kHz to 50 m; --frequency" in caplog.text


def test_a_frequency_can_be_chosen(read, caplog):
    assert read(*two_frequencies(50), frequency=900).frequency == 400e3 and "has no 900 kHz" in caplog.text
    assert read(*two_frequencies(50), frequency=410).port[0, 0] == 3
    assert read(*two_frequencies(50, (0, 0)), frequency=2).port[0, 0] == 3
    with pytest.raises(OptionError, match="does not name"):
        read(*two_frequencies(50, (0, 0)), frequency=400)


def test_channels_past_the_first_kilobyte_of_the_header(read):
    header = xtf_header(*[channel_info(0, 1)] * 6, channel_info(STARBOARD), channel_info(PORT))
    block = read(header, xtf_ping(0, xtf_trace(6, [1, 2]), xtf_trace(7, [3, 4])))
    assert (block.starboard.tolist(), block.port.tolist()) == ([[1, 2]], [[4, 3]])


@pytest.mark.parametrize("numbers", [(0, 0), (1, 2)])
def test_misnumbered_channels_are_taken_in_order(read, numbers):
    block = read(xtf_header(), xtf_ping(0, xtf_trace(numbers[0], [1, 2]), xtf_trace(numbers[1], [3, 4])))
    assert (block.port.tolist(), block.starboard.tolist()) == ([[2, 1]], [[3, 4]])


def test_old_files_count_samples_in_their_header_and_may_pad_channels(read):
    channels = channel_info(PORT, samples=40), channel_info(STARBOARD, samples=40)
    traces = [xtf_trace(number, echoes(number), count=0) for number in range(2)]
    assert (read(xtf_header(*channels), xtf_ping(0, *traces)).starboard == echoes(1)).all()
    padded = [xtf_trace(number, echoes(number)) + bytes(48) for number in range(2)]
    assert (read(xtf_header(version=b"310"), xtf_ping(0, *padded)).starboard == echoes(1)).all()


def test_range_and_sample_count_change(tmp_path):
    plan = [(100, 50), (100, 75), (101, 75), (99, 75), (200, 75)]
    pings = [
        xtf_ping(n, xtf_trace(1, echoes(0, count), slant_range=far)) for n, (count, far) in enumerate(plan)
    ]
    first, second = files.blocks(tmp_path, "xtf", [xtf_header(), *pings])
    assert (first.slant_range.tolist(), second.ping.tolist()) == ([50, 75, 75, 75], [4])
    assert np.abs(first.starboard - np.arange(100)).max() == 1
    assert (second.starboard == np.arange(200)).all()


def test_sides_of_unequal_range_and_a_delay_share_one_scale(read):
    port = xtf_trace(0, [4, 3, 2, 1], slant_range=15)
    block = read(xtf_header(), xtf_ping(0, port, xtf_trace(1, [5, 6], slant_range=15, delay=0.02)))
    assert block.slant_range == pytest.approx([30])
    assert block.port.tolist() == [[1, 2, 3, 4, 0, 0, 0, 0]]
    assert block.starboard.tolist() == [[0, 0, 0, 0, 5, 5, 6, 6]]


def test_port_stored_from_near_to_far_is_noticed(read, caplog):
    echo = np.where(np.arange(200) < 30, 5, 30_000 / np.arange(1, 201))
    for stored in echo[::-1], echo:
        assert "near to far" not in caplog.text
        block = read(xtf_header(), xtf_ping(0, xtf_trace(0, stored), xtf_trace(1, echo)))
        assert (block.port == block.starboard).all()
    assert "near to far" in caplog.text


@pytest.mark.parametrize(
    ("logged", "layback"),
    [
        ({}, 0),
        ({"layback": 30}, 30),
        ({"layback": 30, "ship_x": 3, "ship_y": 51, "cable_out": 50}, 30),
        ({"layback": 30, "ship_x": 3, "ship_y": 51.00027}, 0),  # The towfish is placed already.
        ({"layback": 30, "ship_x": 3, "ship_y": 51, "x": 0, "y": 0}, 30),
        ({"cable_out": 50, "depth": 30}, 40),
        ({"cable_out": 50, "ship_x": 3, "ship_y": 51.0004}, 0),
    ],
)
def test_layback_is_left_to_apply_only_once(read, logged, layback):
    block = read(xtf_header(), xtf_ping(0, **logged))
    assert (block.layback[0], block.northing[0]) == pytest.approx((layback, 5_649_824.89), abs=0.01)
    assert read(xtf_header(), xtf_ping(0, **logged), layback=12).layback == [12]


def test_heading_is_the_sonars_or_else_the_ships_and_is_turned_to_the_grid(read):
    block = read(
        xtf_header(), xtf_ping(0, x=5, heading=90, ship_heading=80), xtf_ping(0, x=5, ship_heading=80)
    )
    assert block.heading == pytest.approx(np.array([90, 80]) - 2 * np.sin(np.radians(51)), abs=0.01)


@pytest.mark.parametrize("units", [0, 3])
def test_units_are_judged_from_the_positions(read, caplog, units):
    assert read(xtf_header(units=units), xtf_ping(0), xtf_ping(1)).crs == "EPSG:32631"
    for north in 5e6, 20:
        metres = [xtf_header(units=units), *(xtf_ping(n, x=north / 10, y=north + n / 5) for n in range(3))]
        assert read(*metres).crs is None
        block = read(*metres, crs="EPSG:32610")
        assert (block.crs, block.northing[0]) == ("EPSG:32610", pytest.approx(north, abs=0.001))
    assert "--crs names it" in caplog.text


def test_null_fixes_and_lines_with_no_navigation(read):
    block = read(xtf_header(), xtf_ping(0, x=0, y=0), xtf_ping(1), xtf_ping(2, x=np.inf))
    assert np.isfinite(block.easting).tolist() == [False, True, False]
    block = read(xtf_header(), xtf_ping(0, x=0, y=0))
    assert block.crs is None and np.isnan(block.easting).all()


def test_positions_in_packets_of_their_own(read):
    block = read(xtf_header(), xtf_ping(0, x=0, y=0), files.xtf_fix(3, 51), xtf_ping(1, x=0, y=0))
    assert block.easting == pytest.approx([np.nan, 500_000], nan_ok=True)


def test_files_that_cannot_serve_say_why(read, caplog):
    with pytest.raises(InputError, match=r"line\.xtf: holds no side-scan pings"):
        read(xtf_header(), files.xtf_fix(3, 51))
    with pytest.raises(InputError, match="does not begin with an XTF header"):
        read(b"some text" * 200)
    read(xtf_header(channel_info(PORT, correction=2), channel_info(STARBOARD, correction=2)), xtf_ping(0))
    assert "corrected already" in caplog.text
