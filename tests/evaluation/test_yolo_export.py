from dataclasses import replace

import numpy as np
import pytest
import yaml
from PIL import Image

from leadline.api.mosaic import mosaic
from leadline.evaluation.labelled import read_labelled
from leadline.evaluation.yolo_export import write_yolo
from leadline.model.contacts import View
from leadline.model.errors import OutputError
from leadline.survey.sidescan_inputs import open_sidescan
from tests.formats.test_contact_writers import UNPLACED
from tests.labelled_sets import MINE, put
from tests.shadowed_seabed import Box, line_past


def test_pictures_come_back_with_their_boxes(tmp_path):
    pictures = [put(tmp_path / "in" / name, seed) for seed, name in enumerate(["a.png", "a.jpg", "b c.png"])]
    mine = replace(UNPLACED, source="a.png", label="mine_like", box=tuple(MINE))
    edge = replace(mine, source="b c.png", label="water_column", box=(-5, 190, 10, 230))
    write_yolo(
        tmp_path / "out.yaml", [mine, replace(mine, status="dismissed"), edge], open_sidescan(pictures)
    )
    found = {one.path.read_bytes(): one for one in read_labelled(tmp_path / "out.yaml")}
    first, empty, last = (found[path.read_bytes()] for path in pictures)
    assert (first.kinds, empty.kinds, last.kinds) == (("mine_like",), (), ("object",))
    assert np.vstack([first.boxes, last.boxes]) == pytest.approx(np.array([MINE, [0, 190, 10, 200]]))
    settings = yaml.safe_load((tmp_path / "out.yaml").read_text())
    train, test = ((tmp_path / settings[part]).read_text().split() for part in ("train", "val"))
    assert len({*train, *test}) == len(train + test) == 3 and settings["names"][0] == "mine_like"
    with pytest.raises(OutputError, match="corrected labels"):
        write_yolo(tmp_path / "out.yml", [], open_sidescan(pictures))


def contrast(picture):
    """Of the darkest and the brightest column in the box, against the seabed."""
    grey = np.asarray(Image.open(picture.path), float)
    top, left, bottom, right = picture.boxes[0].round().astype(int)
    columns = grey[top + 1 : bottom - 1, left:right].mean(axis=0) / np.median(grey[grey > 0])
    return columns.min(), columns.max()


@pytest.mark.parametrize(("east", "side"), [(20, "starboard"), (-20, "port")])
def test_a_frame_of_a_raw_line_has_the_echo_and_shadow_in_its_box(tmp_path, east, side):
    line = line_past(Box(east, 90), pings=900)
    pings, samples = np.nonzero(getattr(line, side) != getattr(line_past(pings=900), side))
    extent = pings.min(), pings.max(), samples.min(), samples.max()
    contact = replace(
        UNPLACED, source="line", views=(View("line", side, pings[0], samples[0], 1, extent, None),)
    )
    write_yolo(tmp_path / "out.yaml", [contact], open_sidescan(line))
    (picture,) = read_labelled(tmp_path / "out.yaml")
    dark, bright = contrast(picture)
    assert picture.shape[0] == 640 and dark < 0.3 and bright > 2
    assert (picture.boxes[0, 1] > picture.shape[1] / 2) == (side == "starboard")


def test_a_frame_of_a_mosaic(tmp_path):
    mosaic(line_past(Box(20, 50)), tmp_path / "m.tif", cell=0.2)
    inputs = open_sidescan(tmp_path / "m.tif")
    values = np.nan_to_num(inputs.mosaics[0].read(slice(None), slice(None)))
    row, column = np.median(np.argwhere(values > 225), axis=0).astype(int).tolist()
    write_yolo(
        tmp_path / "out.yaml", [replace(UNPLACED, source="m.tif", row=row, column=column, length=4)], inputs
    )
    dark, bright = contrast(read_labelled(tmp_path / "out.yaml")[0])
    assert dark < 0.9 and bright > 1.2
