"""The figures of a contact benchmark, as plain values that JSON can hold."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from leadline.evaluation.entrants import Entrant
from leadline.evaluation.picture_scores import RATES, PictureScores, score_points
from leadline.learning import metrics
from leadline.model.labels import KINDS, LabelledPicture
from leadline.model.soundings import Array

#: False alarms a frame along the curve of recall. They include `RATES`.
_CURVE = 2 ** (np.arange(-16, 17) / 4)
_AT_ONE = 16
#: Fainter points are so many, and so seldom real, that they would make any detector look well calibrated.
_LEAST_CALIBRATED = 0.1


def benchmark_figures(entrants: Sequence[Entrant], pictures: Sequence[LabelledPicture]) -> dict[str, Any]:
    scores = [score_points(entrant.points, pictures) for entrant in entrants]
    groups = np.unique([picture.group for picture in pictures], return_inverse=True)[1]

    def measures(times: Array) -> Array:
        """Every entrant on the same draw, so that their differences have intervals too."""
        drawn = [one.drawn(times[groups]) for one in scores]
        table = np.array(
            [[*one.recalls(_CURVE), one.average_precision, one.mine_like_roc_area] for one in drawn]
        )
        return np.column_stack([table, table[:, _AT_ONE] - table[0, _AT_ONE]])

    count = int(groups.max()) + 1
    values = np.stack([measures(np.ones(count, "i8")), *metrics.bootstrap_interval(measures, count)], axis=-1)
    kinds = [kind for picture in pictures for kind in picture.kinds]
    figures = {
        "frames": len(pictures),
        "objects": len(kinds),
        "groups": count,
        "kinds": {kind: kinds.count(kind) for kind in KINDS},
        "entrants": [_entrant(*each, pictures) for each in zip(entrants, scores, values, strict=True)],
    }
    return dict(_plain(figures))


def _entrant(
    entrant: Entrant, scores: PictureScores, values: Array, pictures: Sequence[LabelledPicture]
) -> dict[str, Any]:
    """`values` has a row for each measure: its value, and the ends of its interval."""
    curve, (precision, area, gain) = values[: len(_CURVE)], values[len(_CURVE) :]
    measured = {f"recall_at_{rate}_per_frame": curve[np.searchsorted(_CURVE, rate)] for rate in RATES}
    measured |= {"average_precision": precision, "mine_like_roc_area": area, "gain_on_first": gain}
    seen = {picture.group for picture in pictures if picture.digest in (entrant.trained_on or ())}
    surveys = np.array([picture.survey for picture in pictures])
    points = scores.points[scores.points["first"] | ~scores.points["hit"]]
    calibrated = points[points["score"] >= _LEAST_CALIBRATED]
    judged = scores.objects[(scores.objects["kind"] < 2) & np.isfinite(scores.objects["mine_like"])]
    return {
        "name": entrant.name,
        **{name: value[0] for name, value in measured.items()},
        "intervals": {name: value[1:] for name, value in measured.items()},
        "points_per_object_found": scores.points_per_object(),
        "score_at_1_per_frame": scores.cut(1),
        "frames_per_second": entrant.frames_per_second,
        "frames_trained_on": None
        if entrant.trained_on is None
        else sum(one.group in seen for one in pictures),
        "curve": dict(
            zip(("false_alarms_per_frame", "recall", "low", "high"), (_CURVE, *curve.T), strict=True)
        ),
        "precision_recall": _precision_recall(scores),
        "confusion": {"classes": [*KINDS, "nothing"], "labelled_by_called": scores.confusion()},
        "calibration": _calibration(calibrated["hit"], calibrated["score"]),
        "mine_like_calibration": _calibration(judged["kind"] == 0, judged["mine_like"]),
        "surveys": {name: scores.drawn(surveys == name).summary() for name in sorted(set(surveys.tolist()))},
    }


def _precision_recall(scores: PictureScores) -> dict[str, Array]:
    found = np.sort(scores.objects["score"][np.isfinite(scores.objects["score"])])
    others = np.sort(scores.points["score"][~scores.points["first"]])
    cuts = np.unique(found[:: len(found) // 200 + 1])[::-1]
    true, false = (len(side) - np.searchsorted(side, cuts) for side in (found, others))
    return {"score": cuts, "recall": true / len(scores.objects), "precision": true / (true + false)}


def _calibration(truth: Array, stated: Array) -> dict[str, Any] | None:
    """None for scores that are no probabilities."""
    if not len(stated) or stated.min() < 0 or stated.max() > 1:
        return None
    bands = metrics.calibration(truth, stated)
    return {"error": bands.error, **bands._asdict()}


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, dict):
        return {name: _plain(entry) for name, entry in value.items()}
    if isinstance(value, list):
        return [_plain(entry) for entry in value]
    if isinstance(value, float):
        return round(value, 6) if math.isfinite(value) else None
    return value
