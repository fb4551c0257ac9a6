import numpy as np
import pyjsf
import pytest
from pyproj import Proj

from leadline.formats.sonar import records
from tests.formats import sidescan_files as files
from tests.formats.sidescan_files import JSF_INTERPOLATED, JSF_VALID, echoes, jsf_ping, jsf_trace

LOGGED = {"altitude": 8250, "depth": 4100, "heading": 35_012, "speed": 42, "layback": 31.5, "cable_out": 400}


@pytest.fixture
def read(tmp_path):
    return lambda *records, **options: files.read(tmp_path, "jsf", records, **options)


def test_headers_agree_with_pyjsf(tmp_path, read):
    block = read(
        *(jsf_ping(ping, weight=ping - 1, sound_speed=1480, skipped=8, **LOGGED) for ping in range(3))
    )
    messages = pyjsf.jsf_read(tmp_path / "line.jsf")
    assert len(messages) == 6
    for message, head, *_ in messages:
        row = head.ping_number - 700
        samples = head.starting_depth + head.number_samples
        side = block.sides()[message.channel_number]
        assert (head.validity_flag, head.data_format, head.coordinate_units) == (JSF_VALID, 0, 2)
        assert side[row, 8:] * 2.0**head.weighting_factor == pytest.approx(
            echoes(row) + 100 * message.channel_number
        )
        assert side.shape[1] == samples and not side[:, :8].any()
        assert block.slant_range[row] == pytest.approx(
            samples * head.sampling_interval * 1e-9 * head.sound_speed / 2
        )
        assert block.frequency == 10 * (head.pulse_start_freq + head.pulse_end_freq) / 2
        assert block.time[row] == np.datetime64(head.ping_time * 1000 + head.milliseconds % 1000, "ms")
        place = Proj(block.crs)(head.longitude / 600_000, head.latitude / 600_000)
        assert (block.easting[row], block.northing[row]) == pytest.approx(place, abs=0.001)
        ours = [block.altitude, block.sensor_depth, block.heading, block.speed * 3600 / 1852, block.layback]
        theirs = (
            head.altitude / 1000,
            head.depth / 1000,
            head.compass_heading / 100,
            head.speed / 10,
            head.layback,
        )
        assert [values[row] for values in ours] == pytest.approx(theirs, abs=0.001)
        assert head.cable_out == LOGGED["cable_out"]


def test_weights_do_not_overflow_and_analytic_samples_become_amplitudes(read):
    assert read(jsf_trace(0, 0, [60_000, 3], weight=-8)).port.tolist() == [[60_000 * 256, 768]]
    analytic = jsf_trace(0, 1, [[3, -4], [-30_000, 16_000]], dtype="<i2", data_format=1)
    assert read(analytic).starboard.tolist() == [[5, 34_000]]


def test_large_counts_and_frequencies_take_their_high_bits(read):
    block = read(
        jsf_trace(
            0,
            0,
            np.ones(70_000),
            interval=1000,
            high_bits=0x111,
            start_frequency=18_464,
            end_frequency=20_464,
        )
    )
    assert (block.port.shape, block.frequency) == ((1, 70_000), 850e3)


@pytest.mark.parametrize(
    ("logged", "layback"),
    [
        ({"layback": 30}, 30),
        ({"layback": 30, "cable_out": 500, "validity": JSF_VALID | JSF_INTERPOLATED}, 0),
        ({"cable_out": 500, "depth": 30_000}, 40),
        ({"cable_out": 500, "validity": 1}, 0),
    ],
)
def test_the_validity_flags_say_whether_layback_is_applied(read, logged, layback):
    assert read(jsf_ping(0, **logged)).layback == pytest.approx([layback])


def test_values_that_are_not_valid_are_unknown_and_old_files_have_no_flags(read):
    block = read(jsf_ping(0, validity=1 << 10, **LOGGED))
    assert np.isnan([block.easting, block.heading, block.altitude, block.sensor_depth, block.speed]).all()
    block = read(jsf_ping(0, validity=0, seconds=0, year=2004, day=61, **LOGGED))
    assert (block.altitude, block.time) == ([8.25], [np.datetime64("2004-03-01T22:13:20")])


@pytest.mark.parametrize(("units", "steps"), [(1, 1000), (3, 10), (4, 100)])
def test_projected_positions(read, units, steps):
    block = read(jsf_ping(0, units=units, x=600_000 * steps, y=2_000_000 * steps))
    assert (block.crs, block.easting[0], block.northing[0]) == (None, 600_000, 2_000_000)


def test_other_messages_and_frequencies_are_passed_and_a_missing_side_is_blank(read, caplog):
    others = (
        jsf_trace(0, 0, subsystem=0)
        + files.jsf_message(2002, b"$GPGGA")
        + jsf_ping(0, subsystem=21, interval=200_000)
    )
    block = read(
        jsf_ping(0),
        others,
        jsf_trace(1, 1),
        jsf_trace(2, 0),
        others,
        jsf_trace(2, 1),
        jsf_ping(3, data_format=256),
    )
    assert block.port[:, 5].tolist() == [5, 0, 7] and block.starboard[:, 5].tolist() == [105, 106, 107]
    assert "traces were left out" in caplog.text and "corrupt" not in caplog.text


@pytest.mark.parametrize("piece", [300, 500, 1100])
@pytest.mark.parametrize("numbered", [True, False])
def test_the_sides_of_a_ping_meet_across_pieces(tmp_path, monkeypatch, piece, numbered):
    monkeypatch.setattr(records, "PIECE_BYTES", piece)
    blocks = files.blocks(tmp_path, "jsf", [jsf_ping(ping, number=ping * numbered) for ping in range(9)])
    assert np.concatenate([block.ping for block in blocks]).tolist() == list(range(9))
    for block in blocks:
        assert (block.port[:, 0] == block.ping).all() and (block.starboard == block.port + 100).all()
