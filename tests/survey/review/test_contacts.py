import csv
import shutil
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from pyproj import Transformer

import leadline
from leadline.contacts.search import Search
from leadline.formats.xtf_writer import write_xtf
from leadline.model.errors import OptionError, OutputError
from leadline.reporting.publishing import publish
from leadline.survey.review.items import Extent, Reviewer
from leadline.survey.review.reviewed import reviewed_contacts
from leadline.survey.review.session import Review
from tests.flat_seabed import EAST, NORTH, line, with_values
from tests.survey.review.surveys import ANN, BLOCK, BLOCK_SHADOW_END, BO, listed, with_a_block

#: Plain seabed 30 m to port and 20 m along, under a sonar 10 m up.
MISSED = Extent(95, 105, -32.1, -31.1)


@pytest.fixture(scope="module")
def processed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sidescan")
    return leadline.process(with_a_block(), folder / "survey").output


@pytest.fixture
def review(processed, tmp_path):
    return Review(shutil.copytree(processed, tmp_path / "survey"))


def block_of(review):
    return min(review.items(), key=lambda item: abs(item.contact.row - 300))


def detecting(monkeypatch, change):
    """Stands for another model."""
    contacts = Search.contacts
    monkeypatch.setattr(Search, "contacts", lambda self, seen: change(contacts(self, seen)))


def test_a_view_marks_the_highlight_and_the_shadow(review):
    (view,) = review.views(review.queue()[0].id)
    assert view.highlight == pytest.approx(BLOCK, abs=2.1) and view.highlight[2:] == pytest.approx(
        BLOCK[2:], abs=0.6
    )
    assert view.shadow.right == pytest.approx(BLOCK_SHADOW_END, abs=0.6)
    across = np.linspace(view.extent.left, view.extent.right, view.grey.shape[1])
    greys = view.grey[297 - view.extent.first_ping : 303 - view.extent.first_ping].mean(axis=0)
    assert greys[abs(across - 26.9) < 0.3].mean() > 170 and greys[abs(across - 30) < 2].mean() < 25


def test_a_waterfall_shows_a_spot_where_the_map_has_it(tmp_path):
    review = Review(leadline.process(line(course=90, spots=[(60, 20)]), tmp_path).output)
    ((name, ping, across),) = review.from_map(EAST + 60, NORTH + 20)
    assert (ping, across) == pytest.approx((300.5, -np.hypot(20, 10)), abs=0.6)
    assert review.to_map(name, ping, across) == pytest.approx((EAST + 60, NORTH + 20), abs=0.2)
    shown = review.waterfall(name, 250, 400, width=500)
    assert shown.grey.shape == (400, 500) and not shown.grey[350:].any()
    assert shown.grey[48:53, round((across + 50) * 5)].mean() > 170
    (track,) = review.tracks()
    assert track.points[[0, -1]] - (EAST, NORTH) == pytest.approx(np.array([(0, 0), (120, 0)]), abs=0.5)


def test_a_drag_measures_the_planted_block(review):
    measure = review.measure("line", BLOCK, BLOCK_SHADOW_END)
    assert (measure.length, measure.width, measure.height) == pytest.approx((2, 1.05, 1.52), abs=0.1)
    assert (measure.easting, measure.northing) == pytest.approx((EAST + 25.5, NORTH + 60), abs=0.3)
    assert review.measure("line", BLOCK, 99).height_is_minimum
    for outline, end in (
        (BLOCK, 20),
        (BLOCK, -40),
        (Extent(1, 1, 5, 6), None),
        (Extent(1, 9, np.nan, 6), None),
    ):
        with pytest.raises(OptionError, match="draw it again"):
            review.measure("line", outline, end)


def test_each_decision_reaches_the_list(review):
    block = block_of(review).id
    review.decide(block, "relabel", ANN, label="rock")
    review.remeasure(block, "line", Extent(290, 310, 26.4, 27.4), 36, ANN)
    assert review.item(block).status == "open"
    with pytest.raises(OptionError, match="add it as a new one"):
        review.remeasure(block, "line", MISSED, None, ANN)
    review.decide(block, "confirm", ANN, "seen before")
    review.decide(block, "verify", BO)
    added = review.add("line", MISSED, -35, ANN, "mine_like").item
    publish(review.folder)
    new, rock = listed(review.folder)[:2]
    assert [rock[name] for name in ("label", "status", "reviewer", "verified_by", "remark")] == [
        *("rock", "confirmed", "Ann", "Bo", "seen before")
    ]
    assert (rock["length"], rock["height"]) == pytest.approx((4, 10 * 8.6 / 36), abs=0.15)
    assert (new["status"], new["side"], new["row"]) == ("added", "port", 100)
    assert (new["easting"], new["northing"]) == pytest.approx((EAST - 30.2, NORTH + 20), abs=0.5)
    assert added in dict(review.waterfall("line", 0, 200).marks)
    review.decide(block, "dismiss", BO)
    review.undo(ANN)
    publish(review.folder)
    assert not [row for row in listed(review.folder) if row["status"] or abs(row["row"] - 300) < 10]


def test_confirmed_and_added_contacts_outlive_a_model_a_layback_and_a_crs(tmp_path, monkeypatch):
    write_xtf(raw := tmp_path / "line.xtf", [with_a_block()])
    review = Review(leadline.process(raw, tmp_path / "survey").output)
    review.decide(block_of(review).id, "confirm", ANN)
    review.add("line.xtf", MISSED, -35, ANN)
    detecting(monkeypatch, lambda contacts: [])
    leadline.process(raw, review.folder, crs="EPSG:32632", layback=15)
    rows = listed(review.folder)
    assert [row["status"] for row in rows] == ["added", "confirmed"]
    back = Transformer.from_crs(32632, 32631, always_xy=True).transform
    places = np.array([back(row["easting"], row["northing"]) for row in rows]) - (EAST, NORTH)
    assert places == pytest.approx(np.array([(-30.2, 5), (25.4, 45)]), abs=1)
    monkeypatch.undo()
    leadline.process(raw, review.folder)
    assert [row["status"] for row in listed(review.folder) if abs(row["row"] - 300) < 20] == ["confirmed"]
    taught = reviewed_contacts(review.folder)
    assert taught.paths == {"line.xtf": raw}
    seen = {one.status: (one.views[0].side, one.views[0].ping) for one in taught.contacts}
    assert seen == {"confirmed": ("starboard", pytest.approx(300, abs=4)), "added": ("port", 100)}


def test_a_dismissal_holds_for_the_same_echo_and_says_when_a_new_line_shows_it(review):
    review.decide(block_of(review).id, "dismiss", BO)
    leadline.process(with_a_block(name="renamed"), review.folder, crs="EPSG:32632")
    assert (block_of(review).status, block_of(review).verified_by) == ("dismissed", "Bo")
    leadline.process([with_a_block(), with_a_block(name="second", seed=2)], review.folder)
    item = review.queue(senior=True)[0]
    assert (item.status, item.verified_by) == ("dismissed", None) and "second" in item.note
    assert "Seen on second" in (review.folder / "report.html").read_text("utf-8")
    review.decide(item.id, "verify", BO)
    assert (review.item(item.id).note, review.item(item.id).verified_by) == (None, "Bo")


@pytest.mark.parametrize(
    "other",
    [
        {"pings": slice(275, 325)},
        {"shadow_end": 420},
        {"pings": slice(315, 325)},
        {"pings": slice(395, 405), "start": (0, -20), "name": "next year"},
    ],
    ids=["longer", "taller", "beside it", "on another line"],
)
def test_a_dismissal_does_not_swallow_another_object(review, other):
    review.decide(block_of(review).id, "dismiss", ANN)
    leadline.process(with_a_block(**other), review.folder)
    first = listed(review.folder)[0]
    assert first["status"] is None and first["northing"] == pytest.approx(NORTH + 62, abs=4)
    assert "afresh" in review.queue()[0].note


def test_a_contact_added_beside_another_replaces_neither(review):
    block = block_of(review)
    added = review.add("line", Extent(312, 320, 26.4, 27.4), 30, ANN).item
    assert review.item(added).by_hand and review.item(block.id).status == "open"
    assert review.add("line", BLOCK, BLOCK_SHADOW_END, ANN).item == block.id


def test_a_faint_candidate_is_listed_once_it_is_confirmed(tmp_path, monkeypatch):
    detecting(monkeypatch, lambda contacts: [replace(contacts[0], score=0.1)])
    review = Review(leadline.process(with_a_block(), tmp_path).output)
    (item,) = review.queue()
    assert item.faint and not listed(tmp_path) and review.status().unseen == pytest.approx(0.1)
    review.decide(item.id, "confirm", ANN)
    assert len(publish(tmp_path).contacts) == len(listed(tmp_path)) == 1
    review.save_ranking(tmp_path / "ranking.npz")
    assert Review(tmp_path, tmp_path / "ranking.npz").status().decided == 1


def test_a_contact_with_no_position_keeps_its_verdict(tmp_path):
    lost = with_values(with_a_block(), easting=np.nan, northing=np.nan)
    review = Review(leadline.process(lost, tmp_path).output)
    review.decide(block_of(review).id, "confirm", ANN)
    review.add("line", MISSED, None, ANN)
    for waterfall in lost, with_a_block():
        leadline.process(waterfall, tmp_path)
        rows = [row for row in listed(tmp_path) if row["status"] or abs(row["row"] - 300) < 20]
        assert [row["status"] for row in rows] == ["added", "confirmed"]
    assert rows[0]["easting"] == pytest.approx(EAST - 30, abs=1)


def test_remarks_and_names_stay_text(review, tmp_path):
    remark, name = '=1+1 <script>alert("x")</script> ]]>\n\x00\'); DROP TABLE decisions; --', "<b>Ann"
    review.decide(block_of(review).id, "confirm", Reviewer(name), remark)
    assert review.journal()[0].remark == remark
    publish(review.folder)
    page = (review.folder / "report.html").read_text("utf-8")
    assert "&lt;script&gt;" in page and "<script" not in page and name not in page
    review.export_contacts(tmp_path / "list.csv")
    with (tmp_path / "list.csv").open(encoding="utf-8", newline="") as file:
        assert next(csv.DictReader(file))["remark"].startswith("'=1+1 <script>")
    review.export_contacts(tmp_path / "list.kml")
    assert "<script" not in ElementTree.parse(tmp_path / "list.kml").findtext(".//{*}description")
    with pytest.raises(OutputError, match="never overwritten"):
        review.export_contacts(review.folder / "contacts.gpkg")
