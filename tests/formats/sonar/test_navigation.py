import numpy as np
import pytest

from leadline.formats.sonar import source
from leadline.formats.sonar.navigation import Track, believable
from leadline.model.soundings import concatenate
from tests.formats.sonar_files import (
    GEOD,
    SOURCES,
    all_position,
    gsf_header,
    gsf_ping,
    mrz,
    northward,
    source_of,
    xyz,
)


@pytest.mark.parametrize("kind", SOURCES)
@pytest.mark.parametrize("wild", [(0, 0), (181, 91), (-70, -33), (3.51, 51)])
@pytest.mark.parametrize("when", [0, 9, 10, 19])
def test_one_wild_fix_moves_no_ping(tmp_path, monkeypatch, caplog, kind, wild, when):
    monkeypatch.setattr(source, "BLOCK_SOUNDINGS", 10)
    records = [gsf_header()] if kind == "gsf" else []
    for n in range(20):
        place = wild if n == when else None
        records += {
            "gsf": [gsf_ping(n, {1: [20]}, place=place)],
            "kmall": [mrz(n, [20], across=0, place=place)],
            "all": [all_position(n, place), xyz(n, [20], across=0)],
        }[kind]
    reader = source_of(tmp_path, kind, records)
    assert GEOD.inv(*reader.position(), *northward(10))[2] < 5
    found = concatenate(list(reader.blocks("EPSG:4326")))
    assert (
        GEOD.inv(found.easting, found.northing, *np.transpose([northward(n) for n in range(20)]))[2].max()
        < 0.05
    )
    assert len(caplog.messages) == 1
    assert "wild or missing" in caplog.text


def straight(count, step):
    return 3 + np.zeros(count), 51 + np.arange(count) * step / 111_250


def test_a_wild_fix_held_for_many_pings():
    longitude, latitude = straight(1000, 0.1)
    longitude[400:440] = 4
    good = believable(np.arange(1000) * 50_000, longitude, latitude)
    assert np.flatnonzero(~good).tolist() == list(range(400, 440))


@pytest.mark.parametrize(
    ("step", "interval"), [(70, 1), (0.5, 0), (100, 20)], ids=["aircraft", "stopped clock", "deep water"]
)
def test_true_tracks_are_believed(step, interval):
    assert believable(np.arange(600) * interval * 1_000_000, *straight(600, step)).all()


@pytest.mark.parametrize("first", [300, 40, 3])
def test_two_lines_in_one_file_are_both_believed(first):
    longitude, latitude = straight(600, 0.2)
    time = np.arange(600) * 100_000
    longitude[first:] += 0.05
    time[first:] += 1_200_000_000
    assert believable(time, longitude, latitude).all()


def test_the_track_crosses_the_date_line_the_short_way():
    track = Track.through(np.array([0, 4_000_000]), np.array([179.9999, -179.9999]), np.array([10.0, 10.0]))
    assert track.at(np.array([1_000_000, 3_000_000]))[0] == pytest.approx([179.99995, -179.99995], abs=1e-8)
