import hashlib

import numpy as np
import pytest

from leadline.evaluation.labelled import read_labelled, split_labelled
from leadline.model.errors import InputError
from tests.labelled_sets import MINE, ROCK, YOLO, coco, put, speckle, voc, yolo_set

OUTLINES = "0 0.1 0.1 0.3 0.2 0.2 0.3\n1 0.5 0.5 0.6 0.5 0.6 0.9 0.5 0.9\n"
SWAPPED = "1 0.2 0.2 0.2 0.2\n0 0.55 0.7 0.1 0.4\n"
#: The files of each layout, and the paths that a user might give for it.
LAYOUTS = {
    "flat": ({"a.png": 0, "a.txt": YOLO, "README.txt": "1 set"}, [".", "a.png", "a.txt", "*.png"]),
    "outlines": ({"A.JPG": 0, "a.TXT": OUTLINES}, ["."]),
    "typed": ({"a.png": 0, "a.txt": "\ufeff0\t0,2\t0,2\t0,2\t0,2\r\n\r\n1, 0.55, 0.7, 0.1, 0.4 0.9"}, ["."]),
    "named": ({"a.png": 0, "a.txt": SWAPPED, "classes.txt": "tyre\nMILCO\n"}, ["."]),
    "tree": (
        {
            "images/train/a.png": 0,
            "labels/train/a.txt": SWAPPED,
            "sonar.yaml": "path: /moved\ntrain: images/train\nval: images/val\nnames:\n  0: no\n  1: mine\n",
        },
        [".", "sonar.yaml", "images", "labels/train"],
    ),
    "roboflow": (
        {
            "train/images/a.png": 0,
            "train/labels/a.txt": SWAPPED,
            "data.yaml": "train: ../train/images\nnames: ['rock', 'mine']\n",
        },
        [".", "data.yaml", "train"],
    ),
    "coco": ({"a.png": 0, "_annotations.coco.json": coco("C:\\set\\a.png"), "notes.json": [1]}, ["."]),
    "coco tree": (
        {"train17/a.png": 0, "annotations/instances_train17.json": coco("a.png")},
        [".", "annotations/instances_train17.json"],
    ),
    "voc": ({"JPEGImages/a.png": 0, "Annotations/a.xml": voc("old.jpg")}, [".", "Annotations", "JPEGImages"]),
    "voc by name": ({"a.png": 0, "first.xml": voc("a.png"), "a.png.aux.xml": "<PAMDataset/>"}, ["."]),
}


def made(folder, files):
    for name, content in files.items():
        put(folder / name, content)
    return folder


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_boxes(tmp_path, layout):
    files, ways = LAYOUTS[layout]
    folder = made(tmp_path / "set", files)
    for way in ways:
        (picture,) = read_labelled(folder / way)
        assert picture.boxes == pytest.approx(np.array([MINE, ROCK])), way
        assert (picture.kinds, picture.shape, picture.survey) == (("mine_like", "object"), (100, 200), "set")
        assert picture.digest == hashlib.sha256(picture.path.read_bytes()).hexdigest()[:12]


def test_an_empty_file_is_an_empty_frame_but_no_file_is_no_label(tmp_path, caplog):
    made(tmp_path, {"a.png": 0, "a.txt": "\n", "b.png": 1, "c.png": 2, "c.txt": YOLO})
    empty, full = read_labelled(tmp_path)
    assert (empty.boxes.shape, empty.kinds, len(full.kinds)) == ((0, 4), (), 2)
    assert "b.png: it has no labels" in caplog.text
    assert "'0' as mine-like (1), '1' as object (1)" in caplog.text


def test_boxes_of_clutter_are_left_out(tmp_path):
    (picture,) = read_labelled(made(tmp_path, {"a.png": 0, "a.txt": YOLO, "obj.names": "clutter\nship"}))
    assert (picture.kinds, picture.boxes.round().tolist()) == (("wreck",), [ROCK])


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a.png": 0, "a.txt": "0 40 20 40 20"}, r"a\.txt: box 1 does not lie within a\.png"),
        ({"a.png": 0, "a.txt": YOLO + "0 0.5 0.5"}, r"a\.txt: line 3"),
        ({"a.png": 0, "a.txt": "0 nan 0.5 0.1 0.1"}, r"a\.txt: line 1"),
        ({"a.png": 0, "a.txt": YOLO, "classes.txt": "mine"}, r"a\.txt: line 2 .* class 1"),
        ({"a.png": 0, "a.txt": YOLO, "b.txt": YOLO}, r"b\.txt: its picture b was not found"),
        ({"a.png": "no picture", "a.txt": YOLO}, r"a\.png: the picture is cut"),
        ({"a.png": 0, "a.xml": voc("a.png", (400, 200))}, r"a\.xml: was drawn on a picture of 400 × 200"),
        ({"a.png": 0, "a.xml": voc("a.png")[:200]}, r"a\.xml: is not whole"),
        ({"a.png": 0, "c.json": coco("a.png", size=(100, 200))}, r"c\.json: was drawn on"),
        ({"a.png": 0, "c.json": coco("a.png", "b.png")}, r"c\.json: its picture b\.png"),
        ({"a.png": 0, "c.json": coco()}, r"c\.json: has boxes on image 70"),
        ({"a.png": 0, "c.json": '{"images": ['}, r"c\.json: is cut"),
        ({"a.png": 0, "a.txt": YOLO, "data.yaml": "names: [a"}, r"data\.yaml: is not"),
        ({"a.png": 0}, "no labelled pictures"),
    ],
)
def test_bad_labels_are_named_with_the_cause(tmp_path, files, message):
    with pytest.raises(InputError, match=message):
        read_labelled(made(tmp_path, files))


def groups_of(folder):
    groups = {}
    for picture in read_labelled(folder):
        groups.setdefault(picture.group, []).append(picture.path.stem)
    return sorted("".join(stems) for stems in groups.values())


def test_shifted_flipped_and_compressed_frames_are_one_group(tmp_path):
    line = speckle(9, 600, 256)
    frames = {"a.png": line[:256], "b.jpg": line[190:446], "c.png": line[:256, ::-1] // 2}
    frames |= {f"{name}.png": speckle(seed, 256, 256) for seed, name in enumerate("def")}
    frames["g.png"], frames["h.png"] = np.zeros((256, 256), "u1"), np.full((256, 256), 9, "u1")
    made(tmp_path, frames | {f"{name[0]}.txt": YOLO for name in frames})
    assert groups_of(tmp_path) == ["abc", *"defgh"]


def test_a_line_of_overlapping_frames_can_still_be_split(tmp_path):
    line = speckle(9, 1700, 256)
    for number, name in enumerate("abcdefgh"):
        made(tmp_path, {f"{name}.png": line[number * 200 :][:256], f"{name}.txt": YOLO})
    assert groups_of(tmp_path) == ["abcd", "efgh"]


def test_a_table_of_groups_above_the_folder_decides(tmp_path):
    put(tmp_path / "groups.tsv", "frame\tgroup\n000.png\t1\n001.png\t2\n002.png\t1\n")
    assert groups_of(yolo_set(tmp_path / "year", 3)) == ["000002", "001"]
    assert groups_of(yolo_set(tmp_path / "year", 4)) == ["000002", "001", "003"]


def test_a_whole_survey_is_held_out_where_one_is_the_right_size(tmp_path):
    yolo_set(tmp_path / "big", 9), yolo_set(tmp_path / "small", 3, first_seed=20)
    train, test, by = split_labelled(read_labelled(tmp_path))
    assert (len(train), {picture.survey for picture in test}, by) == (9, {"small"}, "survey")
    train, test, by = split_labelled(read_labelled(tmp_path / "big"))
    assert (len(train), len(test), by) == (7, 2, "group")


def test_copies_of_one_picture_cannot_be_split(tmp_path):
    made(tmp_path, {"a.png": 0, "a.txt": YOLO, "b.png": 0, "b.txt": YOLO})
    with pytest.raises(InputError, match=r"one piece of ground.*another place"):
        split_labelled(read_labelled(tmp_path))


def test_real_frames_are_grouped_as_their_table_says(shared_data, tmp_path):
    for file in (shared_data / "contacts" / "2010").iterdir():
        (tmp_path / file.name).write_bytes(file.read_bytes())
    assert groups_of(tmp_path) == groups_of(shared_data / "contacts" / "2010")
