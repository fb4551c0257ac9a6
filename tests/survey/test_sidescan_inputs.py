from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from leadline.model.errors import InputError, OptionError
from leadline.survey.inputs import open_inputs
from leadline.survey.sidescan_inputs import open_sidescan
from tests.formats import sidescan_files as files
from tests.formats import sonar_files


def line(folder, kind="xtf", pings=12):
    folder.mkdir(exist_ok=True)
    start, pings = files.line(kind, pings)
    return files.write(folder, kind, [start, *pings])


def test_lines_are_known_by_content_named_apart_and_sorted(tmp_path):
    paths = [line(tmp_path / "b"), line(tmp_path / "a", pings=9), line(tmp_path / "c", "jsf")]
    paths[2] = paths[2].rename(tmp_path / "c/0001.dat")
    for order in paths, paths[::-1], tmp_path:
        lines = open_sidescan(order).lines
        assert [(each.name, each.format) for each in lines] == [
            ("0001.dat", "jsf"),
            ("a/line.xtf", "xtf"),
            ("b/line.xtf", "xtf"),
        ]
        assert next(lines[1].blocks()).source == "a/line.xtf"


def test_a_copy_is_passed_over_and_a_likely_one_is_named(tmp_path, caplog):
    line(tmp_path), line(tmp_path / "backup"), line(tmp_path / "cut", pings=5)
    assert [each.path.parent for each in open_sidescan(tmp_path).lines] == [tmp_path / "cut", tmp_path]
    assert "line.xtf: a copy of" in caplog.text and "coverage counts it twice" in caplog.text


def test_pictures_in_a_folder_of_lines_are_passed_over_unless_named(tmp_path, caplog):
    line(tmp_path)
    for number in range(7):
        Image.new("L", (40, 40)).save(tmp_path / f"{number}.png")
    assert not open_sidescan(tmp_path).pictures
    assert len(caplog.records) == 1 and "0.png and 6 more: a picture among raw lines" in caplog.text
    assert [each.name for each in open_sidescan([tmp_path, tmp_path / "3.png"]).pictures] == ["3.png"]


def test_a_line_in_unnamed_metres_is_never_mapped_among_others(tmp_path, caplog):
    files.write(tmp_path, "xtf", [files.xtf_header(units=0), files.xtf_ping(0, x=6e5, y=5e6)])
    line(tmp_path, "jsf")
    placed, unplaced = (next(each.blocks()) for each in open_sidescan(tmp_path).lines)
    assert np.isfinite(placed.easting).all() and np.isnan(unplaced.easting).all()
    assert "line.xtf: states no CRS, unlike the others" in caplog.text


def test_waterfalls_in_memory_make_one_line_a_source(tmp_path):
    (block,) = open_sidescan(line(tmp_path)).lines[0].blocks()
    inputs = open_sidescan([block, replace(block, source="other"), block])
    assert [len(list(each.blocks())) for each in inputs.lines] == [2, 1]
    assert (inputs.crs, inputs.paths) == ("EPSG:32631", [])
    with pytest.raises(InputError, match="differ in shape"):
        open_sidescan(replace(block, altitude=np.zeros(3)))


def test_the_wrong_kind_of_file_names_the_command_for_it(tmp_path):
    start, pings = sonar_files.line("gsf")
    Image.new("L", (40, 40)).save(tmp_path / "a.png")
    (tmp_path / "a.sdf").write_bytes(b"\xff" * 99)
    (tmp_path / "found.csv").write_text("score,mine_like,easting,northing,depth\n1,0,500000,4000000,10\n")
    for call, path, words in [
        (open_inputs, line(tmp_path), "give it to mosaic, detect or process"),
        (open_sidescan, files.write(tmp_path, "gsf", start + pings), "give it to clean, grid or process"),
        (open_inputs, tmp_path / "a.png", "give it to detect"),
        (open_sidescan, tmp_path / "a.sdf", "Klein SDF files; export XTF"),
        (open_inputs, tmp_path / "found.csv", "a list of contacts"),
    ]:
        with pytest.raises(InputError, match=f"{path.name}: .*{words}"):
            call(path)


@pytest.mark.parametrize("option", [{"frequency": 0}, {"frequency": 400_000}, {"layback": np.nan}])
def test_options_are_checked(tmp_path, option):
    with pytest.raises(OptionError, match=next(iter(option))):
        open_sidescan(line(tmp_path), **option)
