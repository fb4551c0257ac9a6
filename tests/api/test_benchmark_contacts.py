import json

import numpy as np
import pytest

from leadline.api.benchmark_contacts import benchmark_contacts
from leadline.evaluation.contact_benchmark import benchmark_figures
from leadline.evaluation.entrants import Entrant
from leadline.evaluation.labelled import read_labelled
from leadline.model.errors import InputError, OptionError, OutputError
from tests.labelled_sets import coco, put, yolo_set
from tests.shadowed_seabed import Box, line_past

#: The mine, a false alarm, and the rock: class, left, top, width, height and confidence.
FOUND = [(0, 22, 12, 36, 16, 0.9), (0, 150, 10, 10, 10, 0.8), (1, 100, 50, 20, 40, 0.7)]


def as_yolo(folder):
    rows = (
        f"{c} {(x + w / 2) / 200} {(y + h / 2) / 100} {w / 200} {h / 100} {s}\n" for c, x, y, w, h, s in FOUND
    )
    return put(folder / "predict" / "labels" / "001.txt", "".join(rows)).parents[1]


def as_coco(folder, image=1, codes=(1, 2)):
    results = [{"image_id": image, "category_id": codes[c], "bbox": box, "score": s} for c, *box, s in FOUND]
    return put(folder / "results.json", results)


def as_table(folder):
    rows = (
        f"001.png;{y + h / 2};{x + w / 2};{s};{1 - c};{['MILCO', 'rock'][c]}\n" for c, x, y, w, h, s in FOUND
    )
    return put(folder / "theirs.csv", "Source;Row;Column;Confidence;mine_like;Class\n" + "".join(rows))


@pytest.mark.parametrize("form", [as_yolo, as_coco, as_table])
def test_another_detectors_output_is_scored(tmp_path, form):
    figures = benchmark_contacts(
        yolo_set(tmp_path / "set"), methods="none", detections=form(tmp_path)
    ).figures
    (entrant,) = figures["entrants"]
    assert (figures["frames"], figures["objects"], figures["groups"]) == (4, 8, 4)
    assert (entrant["recall_at_1_per_frame"], entrant["mine_like_roc_area"]) == (0.25, 1)
    assert entrant["average_precision"] == pytest.approx((1 + 2 / 3) / 8, abs=1e-6)
    assert entrant["confusion"]["labelled_by_called"] == [[1, 0, 0, 3], [0, 1, 0, 3], [0] * 4, [1, 0, 0, 0]]
    # One frame in four holds all that was found, so a draw may well miss it.
    assert entrant["intervals"]["recall_at_1_per_frame"] == [0, 0.75]


def test_coco_results_use_the_numbers_of_the_coco_labels(tmp_path):
    put(tmp_path / "set" / "a.png"), put(tmp_path / "set" / "labels.json", coco("a.png"))
    result = benchmark_contacts(tmp_path / "set", methods="none", detections=as_coco(tmp_path, 70, (3, 1)))
    assert np.diag(result.figures["entrants"][0]["confusion"]["labelled_by_called"]).tolist() == [1, 1, 0, 0]
    with pytest.raises(OutputError, match=r"labels\.json: this is an input"):
        benchmark_contacts(tmp_path / "set", tmp_path / "set" / "labels.html")


def test_our_methods_find_a_plain_box_and_the_page_stands_alone(tmp_path):
    line = line_past(Box(20, 50))
    grey = np.hstack([line.port[:, ::-1], line.starboard])
    put(tmp_path / "<b>$x^$" / "a.png", (grey * 60 / np.median(grey)).clip(0, 255).astype("u1"))
    rows, shadow = np.nonzero(line.starboard != line_past().starboard)
    shares = np.array([shadow.mean() + line.port.shape[1], rows.mean(), np.ptp(shadow), np.ptp(rows)])
    put(tmp_path / "<b>$x^$" / "a.txt", "1 " + " ".join(map(str, shares / (grey.shape[::-1] * 2))))
    result = benchmark_contacts(tmp_path / "<b>$x^$", tmp_path / "scores.html")
    assert [(one["name"], one["recall_at_1_per_frame"]) for one in result.figures["entrants"]] == [
        ("default", 1),
        ("cfar", 1),
    ]
    assert json.loads((tmp_path / "scores.json").read_text()) == result.figures
    page = (tmp_path / "scores.html").read_text("utf-8")
    assert "<b>$" not in page and "http" not in page.replace("http-equiv", "")
    assert page.count('src="data:image/svg') == 6 and "1 frame, 1 object" in str(result)


def test_ground_that_a_model_was_trained_on_is_counted(tmp_path):
    put(yolo_set(tmp_path) / "groups.tsv", "000\ta\n001\ta\n002\tb\n003\tc\n")
    pictures = read_labelled(tmp_path)
    entrants = [Entrant("a", [[]] * 4, frozenset([pictures[0].digest])), Entrant("b", [[]] * 4)]
    assert [one["frames_trained_on"] for one in benchmark_figures(entrants, pictures)["entrants"]] == [
        2,
        None,
    ]


def test_bad_entrants_are_named(tmp_path):
    labels = yolo_set(tmp_path / "set", 1)
    for given, message in (
        (labels, r"000\.txt: line 1 .* no confidence"),
        (as_yolo(tmp_path), "predict: has no detections on these pictures"),
        (put(tmp_path / "a.json", {"a": 1}), r"a\.json: is not COCO results"),
        (put(tmp_path / "a.csv", "lon,lat\n1,2"), r"a\.csv: cannot be scored"),
    ):
        with pytest.raises(InputError, match=message):
            benchmark_contacts(labels, detections=given)
    with pytest.raises(InputError, match=r"a\.json"):
        benchmark_contacts(labels, models=tmp_path / "a.json")
    with pytest.raises(OptionError, match=r"a\.pdf"):
        benchmark_contacts(labels, tmp_path / "a.pdf")
