import json
import math
import sqlite3
import struct
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
from pyproj import CRS

from leadline.formats.contact_csv import degrees
from leadline.formats.contact_readers import read_contacts
from leadline.formats.contact_writers import WRITERS, write_contacts
from leadline.model.errors import InputError, OptionError
from tests.formats.test_contact_writers import UNPLACED, UTM, WRECK

REVIEWED = replace(
    WRECK,
    source="=a.xtf",
    box=(1.5, 2, 30, 40),
    features=np.array([1, -2.5], "f4"),
    detector="0123456789ab",
    status="confirmed",
    remark='a "net", on it; dive',
)


def listed(tmp_path, text, crs=None, name="list.csv"):
    (tmp_path / name).write_text(text, "utf-8")
    return read_contacts(tmp_path / name, crs)


def places(found):
    return np.array([(one.easting, one.northing) for one in found.contacts], float)


@pytest.mark.parametrize("suffix", WRITERS)
def test_a_list_comes_back_as_it_was_written(tmp_path, suffix):
    write_contacts(tmp_path / f"a{suffix}", [REVIEWED, UNPLACED], UTM)
    found = read_contacts(tmp_path / f"a{suffix}")
    first, second = found.contacts
    assert (found.crs, found.names) == (UTM, ["1", "2"])
    assert math.dist((first.easting, first.northing), (500_000, 0)) < 0.01
    for name in vars(REVIEWED).keys() - {"picture", "features", "detector", "easting", "northing"}:
        assert getattr(first, name) == getattr(REVIEWED, name), name
    assert (second.easting, second.height, second.side, second.box) == (None,) * 4
    if suffix == ".gpkg":
        assert np.array_equal(first.picture, WRECK.picture) and first.features.tolist() == [1, -2.5]
        assert (first.detector, second.detector, len(second.features)) == ("0123456789ab", "", 0)


@pytest.mark.parametrize("suffix", WRITERS)
def test_an_empty_list_is_read(tmp_path, suffix):
    write_contacts(tmp_path / f"a{suffix}", [], UTM)
    assert read_contacts(tmp_path / f"a{suffix}").contacts == []


@pytest.mark.parametrize("suffix", [".gpkg", ".csv"])
@pytest.mark.parametrize("crs", [None, CRS("+proj=tmerc +lon_0=4.5 +x_0=500000 +datum=WGS84").to_wkt()])
def test_a_crs_with_no_code_and_none_at_all(tmp_path, suffix, crs):
    write_contacts(tmp_path / f"a{suffix}", [WRECK], crs)
    found = read_contacts(tmp_path / f"a{suffix}")
    assert places(found).round(3).tolist() == [[500_000, 0]]
    assert CRS(found.crs).equals(crs) if crs else found.crs is None


def test_a_point_that_was_moved_in_a_gis_is_where_it_was_put(tmp_path):
    write_contacts(tmp_path / "a.gpkg", [WRECK], UTM)
    with closing(sqlite3.connect(tmp_path / "a.gpkg")) as file, file:
        with_envelope = struct.pack("<2sBBi4dBIdd", b"GP", 0, 3, 32631, 7, 7, 8, 8, 1, 1, 7, 8)
        file.execute("UPDATE contacts SET geom = ?", [with_envelope])
    assert places(read_contacts(tmp_path / "a.gpkg")).tolist() == [[7, 8]]


@pytest.mark.parametrize(
    "text",
    [
        "Name,Lat,Lon,Length (ft)\nT1,0.0,3.0,10\n",
        '\ufeffHarbour survey\n\nTarget ID;LATITUDE;LONGITUDE;length_ft\r\n;;;\r\n"T1";0,0;3,0;10,0\r\n',
        "id\tlatitude\tlongitude\tlength\nT1\t00° 00.000' N\t003° 00' 00\" E\t3.048\n",
        "name,lon,lat,length\n,deg,deg,ft\nT1,3,0,10\nTotal,3,0,10\n",
        "contact  lon  lat  length\nT1   3  0  3.048\n",
        "name,easting,northing,length,crs,confidence\nT1,500000,0,3.048,EPSG:32631,high\n",
    ],
)
def test_ordinary_tables_of_positions(tmp_path, text):
    found = listed(tmp_path, text)
    assert (found.crs, found.names, places(found).round(2).tolist()) == (UTM, ["T1"], [[500_000, 0]])
    assert (found.contacts[0].length, found.contacts[0].score) == (pytest.approx(3.048), 1)


def test_a_crs_in_feet_becomes_metres(tmp_path):
    found = listed(tmp_path, "x,y\n1000000,200000\n", "EPSG:2263")
    assert places(found)[0] == pytest.approx(np.array([1e6, 2e5]) * 1200 / 3937)


def test_an_outline_stands_at_its_middle(tmp_path):
    ring = [[2.9, -0.1], [3.1, -0.1], [3.1, 0.1], [2.9, 0.1], [2.9, -0.1]]
    shape = {"type": "Feature", "properties": {}, "geometry": {"type": "Polygon", "coordinates": [ring]}}
    found = listed(tmp_path, json.dumps(shape), name="a.geojson")
    assert np.abs(places(found)[0]) % 1e7 == pytest.approx([500_000, 0], abs=0.01)


def test_degrees_and_minutes():
    assert degrees("43 30.0 S") == degrees("S43°30'") == degrees("-43:30:00") == degrees("43,5°S") == -43.5
    assert degrees("0 30 W") == -0.5
    assert degrees("43 61 N") is degrees("-43 30 S") is degrees("soon") is None


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.csv", "1,2\n3,4\n", "no header"),
        ("a.csv", "lon,lat\n3,0\n3,north\n", "line 3 has 'north'"),
        ("a.csv", "lon,lat\n3,5,0,5\n", "more cells"),
        ("a.csv", "lon,lat\n500000,6000000\n", "cannot be degrees"),
        ("a.csv", "easting,northing,crs\n1,2,EPSG:1\n", "its CRS"),
        ("a.csv", "x,y,crs\n1,2,EPSG:32631\n1,2,EPSG:32632\n", "more than one CRS"),
        ("a.gpkg", "words", "damaged"),
        ("a.kml", "<kml", "damaged"),
        ("a.doc", "words", "not a contact list"),
    ],
)
def test_a_bad_list_is_named_with_the_cause(tmp_path, name, text, cause):
    with pytest.raises(InputError, match=f"{name}: .*{cause}"):
        listed(tmp_path, text, name=name)


def test_a_bad_crs_is_the_options_fault(tmp_path):
    with pytest.raises(OptionError, match="--crs"):
        listed(tmp_path, "easting,northing\n1,2\n", "nowhere")


def test_a_list_that_does_not_say_what_is_significant_clears_only_what_is_low(tmp_path):
    found = listed(tmp_path, "lon,lat,height (ft)\n3,50,\n3,50,30\n3,50,2\n")
    assert [one.significant for one in found.contacts] == [True, True, False]
    assert not listed(tmp_path, "lon,lat,height,significant\n3,50,1.5,no\n").contacts[0].significant
