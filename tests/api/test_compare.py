import csv
import shutil
from dataclasses import replace

import pytest

from leadline.api.compare import compare
from leadline.api.process import process
from leadline.formats.contact_readers import read_contacts
from leadline.formats.contact_writers import WRITERS, write_contacts
from leadline.model.errors import InputError, OptionError, OutputError
from leadline.reporting.publishing import publish
from leadline.survey.review.items import Reviewer
from leadline.survey.review.session import Review
from tests.formats.test_contact_writers import UNPLACED, UTM, WRECK
from tests.labelled_sets import put
from tests.shadowed_seabed import Box, line_past


def test_two_simulated_surveys_with_planted_changes(tmp_path):
    kept = [Box(20, 20), Box(-25, 32), Box(30, 55), Box(-15, 70)]
    gone, beyond, new = Box(-30, 8), Box(20, 140), Box(15, 95, 2.5, 3.5, 2.5)
    before = line_past(*kept, gone, beyond, Box(-20, 92), pings=800)
    after = line_past(*kept, new, Box(-32, 101), pings=560, seed=2)
    after = replace(after, easting=after.easting + 6, northing=after.northing - 8)
    process(before, tmp_path / "before"), process(after, tmp_path / "after")
    result = compare(tmp_path / "before", tmp_path / "after", tmp_path / "changes.csv")
    assert [one.change for one in result.changes] == ["new", "moved", "gone", "not_surveyed_again"] + 4 * [
        "unchanged"
    ]
    assert result.shifts[0][:3] == pytest.approx((6, -8, 4), abs=0.5)
    assert gone.miss(result.changes[2].before) < 1 and beyond.miss(result.changes[3].before) < 1
    rows = list(csv.DictReader((tmp_path / "changes.csv").read_text().splitlines()))
    assert (float(rows[1]["distance"]), float(rows[1]["bearing"])) == pytest.approx((15, 307), rel=0.05)
    assert compare(tmp_path / "after", tmp_path / "before").counts["not_surveyed_before"] == 1


@pytest.mark.parametrize("suffix", WRITERS)
def test_a_typed_list_in_degrees_against_ours(tmp_path, suffix, caplog):
    old = put(tmp_path / "old.csv", "Name;Latitude;Longitude\n=W1;0,00001;3\nW2;0,01;3\n")
    write_contacts(tmp_path / "new.gpkg", [WRECK], UTM)
    result = compare(old, tmp_path / "new.gpkg", tmp_path / f"out{suffix}")
    assert str(result).endswith("0 new, 0 moved, 1 gone, 1 unchanged")
    assert result.changes[1].distance == pytest.approx(1.105, abs=0.01)
    assert read_contacts(tmp_path / f"out{suffix}").contacts[0].northing == pytest.approx(1105.3, abs=0.1)
    assert "new.gpkg: does not say what ground was covered" in caplog.text
    assert b",=W1" not in (tmp_path / f"out{suffix}").read_bytes()


def test_lists_in_neighbouring_zones(tmp_path):
    # On the meridian that two zones share, each is as far from its middle.
    old = put(tmp_path / "a.csv", "easting,northing,crs\n833978.56,0,EPSG:32631\n")
    new = put(tmp_path / "b.csv", "easting,northing\n166021.44,0\n")
    assert compare(old, new, crs="EPSG:32632").changes[0].distance < 0.05
    with pytest.raises(InputError, match="--crs"):
        compare(old, new)


def test_a_contact_that_was_dismissed_before_is_new_and_says_so(tmp_path):
    write_contacts(tmp_path / "a.csv", [replace(WRECK, status="dismissed")], UTM)
    write_contacts(tmp_path / "b.csv", [WRECK], UTM)
    (change,) = compare(tmp_path / "a.csv", tmp_path / "b.csv").changes
    assert change.change == "new" and "earlier survey has a dismissed contact" in change.note


def test_a_contact_dismissed_in_a_survey_is_gone_and_says_why(tmp_path, caplog):
    box, before, after = Box(20, 40), tmp_path / "before", tmp_path / "after"
    process(line_past(box, pings=400), before)
    review = Review(shutil.copytree(before, after))
    review.decide(min(review.items(), key=lambda item: box.miss(item.contact)).id, "dismiss", Reviewer("A"))
    compare(before, after)
    assert "after: its contact list does not hold the latest decisions" in caplog.text
    caplog.clear()
    publish(after)
    (change,) = compare(before, after).changes
    assert change.change == "gone" and "later survey has a dismissed contact" in change.note
    assert not caplog.text


def test_swapped_degrees_are_noticed(tmp_path, caplog):
    compare(put(tmp_path / "a.csv", "lon,lat\n3,50\n"), put(tmp_path / "b.csv", "lon,lat\n50,3\n"))
    assert "swapped" in caplog.text


def test_bad_inputs_and_outputs_are_refused(tmp_path):
    good = put(tmp_path / "a.csv", "lon,lat\n3,0\n")
    write_contacts(tmp_path / "pixels.csv", [UNPLACED], None)
    with pytest.raises(InputError, match=r"pixels\.csv: its contacts have no positions"):
        compare(good, tmp_path / "pixels.csv")
    with pytest.raises(InputError, match=r"has no contacts\.gpkg"):
        compare(tmp_path, good)
    with pytest.raises(OutputError, match="is an input"):
        compare(good, good, good)
    with pytest.raises(OptionError, match="--max-move"):
        compare(good, good, max_move=float("nan"))
