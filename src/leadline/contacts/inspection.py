"""Sets what the image networks see on a strip beside the classical chain's echoes."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from leadline.contacts.cfar import Scores
from leadline.contacts.echoes import Echo
from leadline.contacts.geometry import height_from_shadow
from leadline.contacts.model import ContactModel
from leadline.contacts.spotting import Spots
from leadline.contacts.strip import BLOCK, Strip
from leadline.contacts.views import MARGIN
from leadline.model.soundings import Array

#: On coarse cells, a box must span so many rows. Smaller things are better judged on fine ones.
_LEAST_COARSE = 13.0


def inspect(
    model: ContactModel,
    side: str,
    strip: Strip,
    scores_of: Callable[[Strip], Scores],
    echoes: Sequence[Echo],
    least: float,
) -> Iterator[Echo]:
    """Each of `echoes`, and then with a score of 0 each other place that the networks believe in `least`.

    All are given their features.
    """
    assert model.networks
    marks = np.array([echo.mark for echo in echoes]).reshape(-1, 2) / strip.cell
    if not (spots := model.networks.spots_on(strip, marks.astype(int))):
        return
    scores, weights = scores_of(strip), model.weights
    features = _features(spots, strip, scores)
    odds = weights.odds("image", features)
    own = len(echoes) + np.argsort(-odds[len(echoes) :], kind="stable")
    if strip.scale > 1:
        own = own[spots.boxes[own, 2] - spots.boxes[own, 0] > _LEAST_COARSE]
    own = own[spots[own].apart()]
    taken = np.zeros(len(own), bool)
    for number, echo in enumerate(echoes):
        first, last = np.array([echo.ends, echo.ranges[:2]]).T / strip.cell
        on_it = ((spots.places[own] > first - 4) & (spots.places[own] < last + np.array([4, 12]))).all(axis=1)
        taken |= on_it
        best = max([number, *own[on_it]], key=lambda n: odds[n])
        yield replace(echo, features=np.append(features[best, :-1], np.float32(echo.score)))
    for n in own[~taken & (weights.probability("image", features[own]) >= least)]:
        yield replace(_measured(side, strip, scores, spots[n]), features=features[n])


def _features(spots: Spots, strip: Strip, scores: Scores) -> Array:
    """The classifier's summary, the box's size, the ground round it, and then `weighing.EVIDENCE`."""
    rows, columns = spots.places.T
    around = [np.s_[max(r - 3, 0) : r + 4, max(c - 10, 0) : c + 8] for r, c in spots.places.tolist()]
    cfar = [[max(image[part].max(), 0) for part in around] for image in (scores.peak, scores.shadow)]
    described = [
        spots.summaries,
        np.log((spots.boxes[:, 2:] - spots.boxes[:, :2]) * strip.scale),
        np.minimum(strip.bottom[rows] / (columns + 1), 1.25),
        np.log(scores.clutter[rows // BLOCK, columns // BLOCK] + 0.01),
    ]
    evidence = [spots.heat, spots.odds, *np.log1p(cfar), spots.mine_like, 0 * spots.odds]
    return np.column_stack([*described, *evidence]).astype("f4")


def _measured(side: str, strip: Strip, scores: Scores, spot: Spots) -> Echo:
    """From the network's box, and the profile of the rows through its middle."""
    (row, column), (top, left, bottom, right), cell = spot.places, spot.boxes, strip.cell
    half = max((bottom - top) / 2 - MARGIN, 1)
    first, band = min(int(max(left + MARGIN, 0)), column), int(half / 3)
    profile = scores.smooth[max(row - band, 0) : row + band + 1, first : int(2 * right - left)].mean(axis=0)
    # The shadow is the run of darkest sum that begins within the box, behind its brightest cell.
    peak = int(profile[: column - first + 3].argmax())
    darkness = np.append(0, np.cumsum(0.4 * min(profile[peak:].min(), -0.25) - profile[peak:]))
    start = int(darkness[: max(int(right) - first - peak, 1)].argmin())
    end = start + int(darkness[start:].argmax())
    casts_shadow = end > start + 1
    start, end = (first + peak + step if casts_shadow else first + peak + 2 for step in (start, end))
    altitude = strip.bottom[row]
    height = float(height_from_shadow(altitude, np.array(start), np.array(end)))
    near, far = np.sqrt(np.maximum(np.square([first, max(start, first + 2)]) - (altitude - height) ** 2, 0))
    middle = (row + (top + bottom) / 2) / 2
    return Echo(
        side=side,
        score=0.0,
        along=(middle + np.array([-half, -half, half, half])) * cell,
        ground=np.array([near, far, near, far]) * cell,
        ranges=(first * cell, start * cell, max(end, start) * cell),
        mark=(float(middle * cell), float(column * cell)),
        height=height * cell,
        height_is_minimum=not casts_shadow or end >= strip.amplitude.shape[1] - 2,
        casts_shadow=casts_shadow,
        in_water_column=bool(column < altitude - 2),
        structure=bool(strip.scale > 1 and spot.wreck > 0),
        coarse=strip.scale > 1,
        pairing=float(max(profile[peak], 0) * np.ptp(darkness) ** 0.5 * 10),
    )
