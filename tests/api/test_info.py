import json

import pytest

import leadline


def test_counts_lines_and_pings_in_any_row_order(tmp_path):
    (tmp_path / "a.csv").write_text(
        "line,ping,beam,x,y,depth,rejected\n"
        "a,0,0,500000,4000000,10,0\nb,0,0,500001,4000001,20,0\na,1,0,500002,4000002,99,1\na,0,1,500003,4000004,30,0\n"
    )
    found = leadline.info(tmp_path / "a.csv")
    assert (found.lines, found.pings, found.soundings, found.rejected) == (2, 3, 4, 1)
    assert (found.depth_min, found.depth_mean, found.depth_max) == (10, 20, 30)
    assert found.bounds == (500000, 4000000, 500003, 4000004)
    assert "4, of which 1 rejected" in str(found)


def test_real_files_agree_with_independent_readers(shared_data):
    reference = json.loads((shared_data / "multibeam" / "reference.json").read_text("utf-8"))
    names = [name for name in reference if not name.startswith("_")]
    assert len(names) > 10
    for name in names:
        found = leadline.info(shared_data / "multibeam" / name)
        wanted = next(
            answer
            for reader, answer in reference[name].items()
            if reader in ("gsfpy", "themachinethatgoesping", "pykmall")
        )
        assert found.format == name.split("/")[0]
        assert (found.pings, found.soundings) == (wanted["pings"], wanted["soundings"]), name
        assert found.rejected == wanted.get("flagged", 0), name
        assert found.depth_mean == pytest.approx(wanted.get("depth_mean"), abs=0.001), name


def test_real_sidescan_lines_and_a_picture(shared_data):
    found = leadline.info(shared_data / "sidescan/scotsman-iver2.xtf")
    wanted = {
        "format": "xtf",
        "pings": 461,
        "pings_with_position": 460,
        "samples": [1024, 1024],
        "frequencies": [600],
    }
    assert json.loads(json.dumps(found.as_dict(), allow_nan=False)).items() >= wanted.items()
    assert (found.start, found.end) == ("2013-09-10T21:13:08Z", "2013-09-10T21:14:00Z")
    assert "not logged" in str(leadline.info(shared_data / "sidescan/000_1236.xtf"))
    assert "640 columns by 640 rows" in str(leadline.info(shared_data / "contacts/2010/0317_2010.jpg"))
