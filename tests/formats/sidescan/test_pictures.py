import numpy as np
import pytest
from PIL import Image

from leadline.model.errors import InputError
from leadline.survey.sidescan_inputs import open_sidescan

MARKS = [(7, 20), (30, 170)]


def waterfall(width=200):
    """From 0 to 1: speckle, a dark water column in the middle, and a bright mark on each side."""
    levels = np.random.default_rng(0).uniform(0.3, 0.5, (48, width))
    levels[:, 85 : width - 85] = 0.02
    for row, column in MARKS:
        levels[row - 1 : row + 2, column - 1 : column + 2] = 0.8
        levels[row, column] = 1
    return levels


def painted(levels, *stops):
    bands = [np.interp(levels, np.linspace(0, 1, len(stops)), band) for band in np.transpose(stops)]
    return Image.fromarray(np.dstack(bands).astype("u1"))


def opened(path):
    (picture,) = open_sidescan(path).pictures
    (block,) = picture.blocks()
    return picture, block


def brightest(picture, block, side):
    row, sample = np.unravel_index(getattr(block, side).argmax(), getattr(block, side).shape)
    return picture.pixel(side, block.ping[row], sample)


RAINBOW = [
    (0, 0, 128),
    (0, 0, 255),
    (0, 128, 255),
    (0, 255, 255),
    (128, 255, 128),
    (255, 255, 0),
    (255, 128, 0),
    (255, 0, 0),
    (128, 0, 0),
]
PALETTES = {
    "grey": lambda levels: Image.fromarray((255 * levels).astype("u1")),
    "sixteen_bits": lambda levels: Image.fromarray((60_000 * levels).astype("u2")),
    "amber": lambda levels: painted(levels, (0, 0, 0), (180, 110, 10), (255, 240, 120)),
    "indexed": lambda levels: painted(
        levels, (0, 0, 0), (255, 0, 0), (255, 255, 0), (255, 255, 255)
    ).quantize(),
    "rainbow": lambda levels: painted(levels, *RAINBOW),
    "viridis": lambda levels: painted(levels, (68, 1, 84), (33, 145, 140), (253, 231, 37)),
    "negative": lambda levels: painted(levels, (255, 255, 255), (0, 0, 0)).convert("RGBA"),
}


@pytest.mark.parametrize("palette", PALETTES)
@pytest.mark.parametrize(("name", "width"), [("a.png", 200), ("a.tif", 201)])
def test_any_palette_gives_the_echoes_and_their_pixels(tmp_path, palette, name, width):
    PALETTES[palette](waterfall(width)).save(tmp_path / name)
    picture, block = opened(tmp_path / name)
    assert [brightest(picture, block, side) for side in ("port", "starboard")] == MARKS
    assert np.corrcoef(block.starboard.ravel(), waterfall(width)[:, 100:].ravel())[0, 1] > 0.98
    assert np.isnan([block.slant_range, block.easting]).all() and block.source == name


@pytest.mark.parametrize(
    ("side", "columns", "mark"), [("port", slice(100), (7, 20)), ("starboard", slice(100, 200), (30, 70))]
)
def test_a_picture_of_one_side(tmp_path, caplog, side, columns, mark):
    PALETTES["grey"](waterfall()[:, columns]).save(tmp_path / "a.png")
    picture, block = opened(tmp_path / "a.png")
    assert len(block.sides()) == 1 and brightest(picture, block, side) == mark
    assert f"the {side} side alone" in caplog.text


@pytest.mark.parametrize("margin", [0, 0.9])
@pytest.mark.parametrize("turned", [False, True])
def test_a_screenshot_with_margins_either_way_round(tmp_path, margin, turned):
    levels = np.pad(waterfall(), ((9, 3), (60, 4)), constant_values=margin)
    PALETTES["grey"](levels.T if turned else levels).save(tmp_path / "a.png")
    picture, block = opened(tmp_path / "a.png")
    assert block.port.shape == block.starboard.shape == (48, 100)
    marks = [(row + 9, column + 60)[:: -1 if turned else 1] for row, column in MARKS]
    assert [brightest(picture, block, side) for side in ("port", "starboard")] == marks


def test_a_track_off_the_middle_is_found(tmp_path):
    PALETTES["grey"](np.hstack([waterfall()[:, :50], waterfall()])[:, 25:180]).save(tmp_path / "a.png")
    picture, block = opened(tmp_path / "a.png")
    assert picture.pixel("port", 0, 0)[1] == pytest.approx(125, abs=2)
    assert brightest(picture, block, "port") == (7, 45)


def test_with_no_water_column_both_ways_are_searched(tmp_path, caplog):
    PALETTES["grey"](waterfall()[:, :80]).save(tmp_path / "a.png")
    picture, block = opened(tmp_path / "a.png")
    assert [brightest(picture, block, side) for side in ("port", "starboard")] == [MARKS[0]] * 2
    assert "no water column" in caplog.text


def test_real_amber_frames_have_two_sides_and_dark_shadows(shared_data, caplog):
    pictures = open_sidescan(sorted((shared_data / "contacts").glob("*/*.jpg"))[::4]).pictures
    assert len(pictures) == 65 and not caplog.records


def test_a_cut_picture_is_refused(tmp_path):
    PALETTES["amber"](waterfall()).save(tmp_path / "a.jpg")
    (tmp_path / "a.jpg").write_bytes((tmp_path / "a.jpg").read_bytes()[:1000])
    with pytest.raises(InputError, match=r"a\.jpg: the picture is cut or corrupt"):
        open_sidescan(tmp_path / "a.jpg")
