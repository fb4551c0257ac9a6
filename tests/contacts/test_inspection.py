from dataclasses import replace

import numpy as np
import pytest
from matplotlib import colormaps
from PIL import Image

from leadline.api.detect import detect
from leadline.contacts.cfar import score_strip
from leadline.contacts.inspection import inspect
from leadline.contacts.lines import strips_of
from leadline.contacts.model import shipped_model
from leadline.sidescan.preparation import prepare
from tests.flat_seabed import ADVANCE, SAMPLE
from tests.shadowed_seabed import ALTITUDE, Box, line_past, picture_past


def test_what_the_networks_alone_find_is_measured_too():
    box = Box(25, 50, height=1.2)
    strip = strips_of(prepare(line_past(box)))["starboard"]
    (echo,) = inspect(shipped_model(), "starboard", strip, score_strip, [], 0.5)
    assert (echo.ground.mean(), echo.along.mean()) == pytest.approx((25, 50), abs=0.6)
    assert echo.height == pytest.approx(1.2, rel=0.2) and echo.casts_shadow and not echo.height_is_minimum


@pytest.mark.parametrize(
    ("zoom", "palette"),
    [(0.5, "gray"), (1, "copper"), (1, "jet"), (1, "gray_r"), (2, "viridis"), (4, "afmhot")],
)
def test_resolution_and_palette_do_not_matter(tmp_path, zoom, palette):
    grey = picture_past(Box(-20, 50, 1.0))
    grey = grey.resize((round(zoom * grey.width), round(zoom * grey.height)), Image.Resampling.BILINEAR)
    Image.fromarray(colormaps[palette](np.asarray(grey), bytes=True)).save(
        tmp_path / "a.png", compress_level=1
    )
    contact = detect(tmp_path / "a.png")[0]
    row, column = 50 / ADVANCE, 500 - np.hypot(20, ALTITUDE - 1) / SAMPLE
    assert (contact.row / zoom, contact.column / zoom) == pytest.approx((row, column), abs=14)
    top, left, bottom, right = np.divide(contact.box, zoom)
    assert top < row < bottom < top + 30 and left < column - 20 and column < right < column + 25


def test_a_close_picture_with_no_water_column_is_searched(tmp_path):
    """As a synthetic-aperture sonar gives it: an object many pixels long, in fine speckle."""
    down, out = np.indices((500, 600)) - np.array([240, 220])[:, None, None]
    beside = np.abs(down) > 40
    level = np.select([beside, (out > 0) & (out < 16), (out > 20) & (out < 150)], [1, 3.5, 0.15], 1)
    grey = 55 * level * np.random.default_rng(0).gamma(4, 1 / 4, level.shape)
    Image.fromarray(grey.clip(0, 255).astype("u1")).save(tmp_path / "close.png")
    best = detect(tmp_path / "close.png")[0]
    assert abs(best.row - 240) < 42 and 210 < best.column < 370


def test_a_wreck_in_a_picture_is_listed_once(tmp_path):
    picture_past(Box(20, 60, 2.0, 30, 6)).save(tmp_path / "wreck.png")
    (wreck,) = [one for one in detect(tmp_path / "wreck.png") if one.label == "wreck"]
    assert abs(wreck.row * ADVANCE - 60) < 15 and 680 < wreck.column < 760


def test_the_networks_cannot_doubt_a_wreck_away(monkeypatch):
    model = shipped_model()
    doubting = replace(
        model, weights=replace(model.weights, image=(-20.0, 0, 0, 0, 0), joint=(-20.0, 0, 0, 0, 0))
    )
    monkeypatch.setattr("leadline.survey.detection.shipped_model", lambda: doubting)
    (wreck,) = detect(line_past(Box(20, 60, 2.0, 30, 6), Box(-25, 60)))
    assert wreck.label == "wreck"
