import csv
from dataclasses import replace

import numpy as np
import pytest
import rasterio

from leadline.api.detect import detect
from leadline.evaluation.contact_practice import VALIDATION, practice_scene
from leadline.evaluation.contact_scores import score, together
from leadline.formats.xtf_writer import write_xtf
from leadline.model.errors import InputError, OptionError, OutputError
from leadline.sidescan import cutting
from tests.flat_seabed import ADVANCE, EAST, NORTH, SAMPLE, noise, with_values
from tests.shadowed_seabed import ALTITUDE, SLANT, Box, line_past, picture_past


@pytest.mark.parametrize("box", [Box(20, 50), Box(-30, 70, 1.0), Box(12, 40, 2.5, 3.0, 2.0)])
def test_a_box_is_found_placed_and_measured(box):
    (contact,) = detect(line_past(box))
    assert box.miss(contact) < min(0.6, contact.position_uncertainty)
    assert contact.height == pytest.approx(box.height, rel=0.15) and not contact.height_is_minimum
    assert (contact.length, contact.width) == pytest.approx((box.along, box.across), abs=1.2)
    assert contact.side == ("starboard" if box.east > 0 else "port")
    assert contact.row * ADVANCE == pytest.approx(box.north, abs=box.along / 2 + 0.2)
    assert contact.column * SAMPLE == pytest.approx(np.hypot(box.east, ALTITUDE - box.height), abs=1.2)
    assert (contact.label, contact.picture.dtype) == ("object", np.uint8)


@pytest.mark.parametrize("method", ["classical", "perceptron", "CFAR"])
def test_the_simpler_methods_find_it_too(method):
    assert Box(20, 50).miss(detect(line_past(Box(20, 50)), method=method)[0]) < 1


def test_bare_seabed_and_noise_give_nothing():
    assert detect(line_past()) == []
    assert detect(noise(line_past())) == []


def test_a_shadow_that_leaves_the_record_gives_a_minimum():
    (contact,) = detect(line_past(Box(40, 50, height=4)))
    proven = ALTITUDE * (1 - np.hypot(40.75, 6) / 50)
    assert contact.height_is_minimum and contact.significant
    assert contact.height == pytest.approx(proven, rel=0.2)


@pytest.mark.parametrize(("sensor_depth", "significant"), [(5.0, True), (50.0, False)])
def test_significance_follows_the_depth(sensor_depth, significant):
    (contact,) = detect(with_values(line_past(Box(20, 50)), sensor_depth=sensor_depth))
    assert contact.depth == pytest.approx(ALTITUDE + sensor_depth, abs=0.3)
    assert contact.significant == significant


def test_sightings_on_two_lines_merge_and_neighbours_do_not():
    boxes = Box(20, 50), Box(20, 57), Box(-20, 80)
    lines = [line_past(*boxes, name="west"), line_past(*boxes, east=45, name="east", seed=2)]
    contacts = sorted(detect(lines), key=lambda contact: contact.northing)
    assert [contact.seen_in for contact in contacts] == [("east", "west"), ("east", "west"), ("west",)]
    assert max(box.miss(contact) for box, contact in zip(boxes, contacts, strict=True)) < 0.6


def test_a_sure_sighting_stands_though_another_line_missed_it():
    assert len(detect([line_past(Box(20, 50), name="west"), line_past(east=45, name="east", seed=2)])) == 1


def test_neither_threads_nor_order_change_the_list():
    lines = practice_scene(VALIDATION + 2).lines
    one, other = detect(lines, threads=1), detect(lines[::-1], threads=3)
    assert [(c.score, c.easting, c.height) for c in one] == [(c.score, c.easting, c.height) for c in other]


def test_a_wreck_is_one_contact_wherever_the_runs_are_cut(monkeypatch):
    hull, mast = Box(20, 120, 2.0, 30, 6), Box(21, 125, 5.0, 0.8, 0.5)
    waterfall = line_past(hull, mast, Box(-25, 120), pings=1200)
    whole = detect(waterfall)
    monkeypatch.setattr(cutting, "_RUN_PINGS", (600, 600))
    assert len(list(cutting.cut_runs([waterfall]))) > 1
    for wreck, box in whole, detect(waterfall):
        assert (wreck.label, box.label) == ("wreck", "object")
        assert hull.miss(wreck) < 3 and wreck.length == pytest.approx(30, abs=4)
        assert wreck.height > 4


def test_frames_in_the_water_column_are_one_contact():
    waterfall = line_past(pings=900)
    ribs = (np.arange(900) // 3 % 2 == 0) & (np.abs(np.arange(900) - 450) < 120)
    waterfall.starboard[np.ix_(ribs, np.abs(SLANT - 7) < 0.2)] = 8000
    (contact,) = detect(waterfall)
    assert contact.label == "water_column" and contact.height_is_minimum
    assert (contact.length, contact.height) == pytest.approx((48, 3), rel=0.2)


def test_a_line_with_no_navigation_gives_ping_and_sample():
    (contact,) = detect(with_values(line_past(Box(20, 50)), easting=np.nan, northing=np.nan))
    assert (contact.easting, contact.position_uncertainty) == (None, None)
    assert (contact.row, contact.column) == pytest.approx((250, 217), abs=10)
    assert contact.height == pytest.approx(1.5, rel=0.2)


def test_samples_logged_in_decibels_lose_nothing():
    waterfall = line_past(Box(20, 50), Box(-30, 70, 1.0))
    logged = {side: 20 * np.log10(getattr(waterfall, side) + 1) for side in ("port", "starboard")}
    assert len(detect(replace(waterfall, **logged))) == 2


def test_a_picture_gives_pixels_and_no_sizes(tmp_path):
    picture_past(Box(-20, 50)).save(tmp_path / "frame.png")
    detect(tmp_path / "frame.png", tmp_path / "contacts.csv")
    with open(tmp_path / "contacts.csv", encoding="utf-8-sig") as file:
        row = next(csv.DictReader(file))
    assert (int(row["row"]), int(row["column"])) == pytest.approx((250, 499 - 217), abs=10)
    assert (row["source"], row["length"], row["height"]) == ("frame.png", "", "")


@pytest.mark.parametrize("bearing", [0, 50, 110, 270])
def test_a_mosaic_is_searched_whichever_way_its_shadows_fall(tmp_path, bearing):
    north, east = np.mgrid[30:-30:-0.2, -30:30:0.2] + np.array([-0.1 - 4, 0.1 + 7])[:, None, None]
    turn = np.radians(bearing)
    out, aside = east * np.sin(turn) + north * np.cos(turn), east * np.cos(turn) - north * np.sin(turn)
    level = np.select([np.abs(aside) > 1, (out > -0.7) & (out < 0), (out > 0.7) & (out < 5)], [1, 3, 0.15], 1)
    grey = (60 * level * np.random.default_rng(0).gamma(12, 1 / 12, level.shape)).clip(1, 255).astype("u1")
    place = {"crs": "EPSG:32631", "transform": rasterio.Affine(0.2, 0, EAST - 30, 0, -0.2, NORTH + 30)}
    with rasterio.open(tmp_path / "mosaic.tif", "w", "GTiff", 300, 300, 1, dtype="uint8", **place) as file:
        file.write(grey, 1)
    (contact,) = detect(tmp_path / "mosaic.tif")
    assert Box(-7, 4).miss(contact) < 1 and contact.height is None
    assert (contact.row, contact.column) == pytest.approx((130, 115), abs=6)


def test_simulated_searches_that_the_model_never_saw():
    scenes = map(practice_scene, range(VALIDATION + 500, VALIDATION + 510))
    scores = together(score(detect(scene.lines), scene.objects) for scene in scenes)
    assert scores.found > 0.83 and scores.false_share < 0.1
    assert scores.position_error < 0.5 and scores.height_error < 0.15


def test_bad_options_get_one_clear_line(tmp_path):
    raw = tmp_path / "line.xtf"
    write_xtf(raw, [line_past()])
    with pytest.raises(OptionError, match="choose from default"):
        detect(raw, method="magic")
    with pytest.raises(OptionError, match="from 0 to 1"):
        detect(raw, min_score=50)
    with pytest.raises(InputError, match="cannot be read"):
        detect(raw, model=tmp_path / "absent.npz")
    with pytest.raises(InputError, match="is damaged, or is not a Leadline model"):
        detect(raw, model=raw)
    with pytest.raises(OutputError, match="never overwritten"):
        detect(raw.rename(tmp_path / "line.csv"), tmp_path / "line.csv")


def test_the_scotsman_heads_a_short_list_with_its_tall_member(shared_data):
    wreck, *others = detect(shared_data / "sidescan" / "scotsman-iver2.xtf")
    assert (wreck.label, wreck.side) == ("wreck", "starboard") and 160 < wreck.row < 400
    assert wreck.height >= 3 and wreck.height_is_minimum
    assert len(others) < 20 and all(other.score < wreck.score and other.label != "wreck" for other in others)


def test_demowreck_is_one_contact_at_the_head(shared_data):
    wreck, *others = detect(shared_data / "sidescan" / "Demowreck.xtf")
    assert (wreck.label, wreck.side) == ("wreck", "starboard") and 180 < wreck.row < 700
    assert wreck.length > 80 and all(other.label != "wreck" for other in others)


def test_the_hull_in_the_water_column_is_listed_once(shared_data):
    contacts = detect(shared_data / "sidescan" / "000_1236.xtf")
    (hull,) = [one for one in contacts if one.side == "starboard" and 155 < one.row < 605 and one.column < 92]
    assert hull.length > 80 and hull.significant
