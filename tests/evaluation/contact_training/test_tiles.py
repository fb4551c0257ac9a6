import numpy as np

from leadline.contacts.views import OBJECT
from leadline.evaluation.contact_training.sheets import Sheet, on_disk, simulated_sheets
from leadline.evaluation.contact_training.tiles import Tiles


def contrast(amplitude, boxes):
    """How much more uneven the inside of the boxes is than the whole."""
    level = np.log(np.asarray(amplitude, "f4") + 0.15)
    inside = [level[t:b, near:far] for t, near, b, far in np.maximum(boxes, 0).astype(int)]
    return [part.std() / level.std() for part in inside if part.size > 20]


def test_a_simulated_objects_box_holds_its_echo_and_shadow():
    sheets = [sheet for seed in (3, 4) for sheet in simulated_sheets(seed)]
    found = [one for s in sheets for one in contrast(s.amplitude[:, int(s.bottom.max()) :], moved(s))]
    assert len(found) > 10 and np.median(found) > 1.5


def moved(sheet):
    return sheet.boxes[sheet.kinds > 0] - np.array([0, 1, 0, 1]) * int(sheet.bottom.max())


def test_boxes_follow_their_objects_through_every_change(tmp_path):
    amplitude = np.ones((300, 300), "f2")
    amplitude[100:112, 120:124], amplitude[100:112, 124:150] = 4, 0.1
    sheet = Sheet(amplitude, np.zeros(300), np.array([[97.0, 117, 115, 153]]), np.array([OBJECT]))
    tiles = Tiles(on_disk([sheet], tmp_path / "sheets"), [], 0)
    drawn = [tiles.draw() for _ in range(150)]
    boxes = [np.array([box[:4] for box in tile.boxes if box[4] > 0]).reshape(-1, 4) for tile in drawn]
    found = [one for tile, own in zip(drawn, boxes, strict=True) for one in contrast(tile.amplitude, own)]
    assert all(np.isfinite(tile.view).all() for tile in drawn)
    assert len(found) > 150 and np.quantile(found, 0.2) > 1
