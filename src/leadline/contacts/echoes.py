"""Judged candidates, gathered so that each object on one side of a run is one echo."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from leadline.contacts.candidates import Candidates
from leadline.contacts.model import Bank, Perceptron
from leadline.model.soundings import Array

#: More likely an object than not. Only such parts add to an object's extent.
SURE = 0.5
#: Metres along the track from which an object is a structure of many parts.
LARGE = 6.0
#: The most that the sizer may change a height, as a logarithm, and move an edge, in metres.
MOST_RESCALED, MOST_MOVED = 0.7, 2.5


@dataclass(frozen=True, kw_only=True, eq=False)
class Echo:
    """Lengths are in metres, or in the nominal ones of an image with no scale."""

    side: str
    score: float
    #: Points round it in plan: fractional rows of the run, and ground ranges.
    run_rows: Array
    ground: Array
    #: Where it is on the strip: from and to along the track, and the slant ranges of its first echo, the
    #: start of its shadow and the end.
    along: tuple[float, float]
    ranges: tuple[float, float, float]
    #: The row of the run and the slant range to point at.
    mark: tuple[float, float]
    height: float
    height_is_minimum: bool
    casts_shadow: bool
    in_water_column: bool
    coarse: bool
    #: How far its shadow stands out, as the detector scores it.
    shadow_score: float

    @property
    def extent(self) -> float:
        return self.along[1] - self.along[0]


def echoes_of(found: Candidates, belief: Array, least: float, sizer: Perceptron | None) -> Iterator[Echo]:
    """One for each candidate whose `belief` is `least` or more."""
    strip, solids, cell = found.strip, found.solids, found.strip.cell
    chosen = np.flatnonzero(belief >= least)
    bank = {name: values[chosen] for name, values in found.bank.items()}
    changes = sizer.numbers(bank).T if sizer else np.zeros((len(chosen), 4))
    for n, (taller, *moved) in zip(chosen, changes, strict=True):
        nearer, farther, longer = np.clip(moved, -MOST_MOVED, MOST_MOVED)
        used, (row, peak, start) = solids.rows[n], found.outlines.seeds[n]
        rows = np.flatnonzero(used) + row - len(used) // 2
        near, far = solids.near[n, used] * cell + nearer, solids.far[n, used] * cell + farther
        half = max(len(rows) + longer / cell, 1) / 2
        edges = rows.mean() + np.linspace(-half, half, len(rows) + 1)
        casts_shadow, minimum = bool(solids.casts_shadow[n]), bool(solids.height_is_minimum[n])
        # A minimum is what the record proves, so it is left as measured.
        scale = 1 if minimum else np.exp(np.clip(taller / 2, -MOST_RESCALED, MOST_RESCALED))
        yield Echo(
            side=found.side,
            score=float(belief[n]),
            run_rows=np.tile(np.interp([*edges[:-1], *edges[1:]], np.arange(len(strip.run_row)), strip.run_row), 2),
            ground=np.concatenate([near, near, *[np.maximum(far, near + cell)] * 2]),
            along=(float(rows[0] * cell), float((rows[-1] + 1) * cell)),
            ranges=(
                float(solids.first_echo[n, used].min() * cell),
                float(solids.shadow_start[n, used].max() * cell),
                float(solids.shadow_end[n, used].max() * cell),
            ),
            mark=(float(strip.run_row[row]), float(min(peak + 3, (peak + start + 1) / 2) * cell)),
            height=float(solids.heights[n].max() * cell * scale),
            height_is_minimum=minimum,
            casts_shadow=casts_shadow,
            in_water_column=bool(solids.in_water_column[n]),
            coarse=strip.scale > 1,
            shadow_score=float(found.bank["shadow score"][n]),
        )


def gather(echoes: Iterable[Echo]) -> list[Echo]:
    """Surest first, the parts of one object are joined, and doubtful echoes of it are dropped."""
    groups: list[list[Echo]] = []
    ordered = sorted(echoes, key=lambda echo: -echo.score)
    boxes = np.full((len(ordered), 5), np.nan)
    for echo in ordered:
        box, sure = np.array([*echo.along, *echo.ranges]), echo.score >= SURE
        members = [echo]
        while len(touched := np.flatnonzero(_touch(boxes[: len(groups)], box, sure))) and sure:
            for number in touched:
                members, groups[number] = groups[number] + members, []
            joined = np.vstack([boxes[touched], box])
            box = np.where([True, False, True, False, False], joined.min(axis=0), joined.max(axis=0))
            boxes[touched] = np.nan
        if len(touched):
            groups[touched[0]].append(echo)
        else:
            boxes[len(groups)] = box
            groups.append(members)
    return [_whole(members) for members in groups if members]


def _touch(boxes: Array, box: Array, sure: bool) -> Array:
    start, stop, first, top, end = boxes.T
    size = np.maximum(stop - start, box[1] - box[0])
    slack = 0.6 + 0.12 * np.minimum(size, 30)
    abreast = np.maximum(start - box[1], box[0] - stop)
    bodies = np.maximum(first - box[3], box[2] - top) < 1 + 2 * slack
    shaded = np.maximum(first - box[4], box[2] - end) < slack
    # A sure echo in the shadow of a small object is another object, unless it has that very shadow.
    same_shadow = (np.abs(end - box[4]) < 0.3 * (end - top) + 1) | (size > LARGE) | (not sure)
    return np.asarray((abreast < slack) & (bodies | (shaded & same_shadow)))


def _whole(members: list[Echo]) -> Echo:
    best = max(members, key=lambda echo: echo.score)
    parts = [echo for echo in members if echo.score >= SURE] or [best]
    along = min(part.along[0] for part in parts), max(part.along[1] for part in parts)
    if along[1] - along[0] < LARGE:
        # Fine cells measure a small object best, and one outline of it better than several.
        return replace(max(parts, key=lambda part: (not part.coarse, part.score)), score=best.score)
    tallest = max(parts, key=lambda part: part.height)
    first, top, end = np.array([part.ranges for part in parts]).T
    return replace(
        best,
        run_rows=np.concatenate([part.run_rows for part in parts]),
        ground=np.concatenate([part.ground for part in parts]),
        along=along,
        ranges=(float(first.min()), float(top.max()), float(end.max())),
        height=tallest.height,
        height_is_minimum=tallest.height_is_minimum,
        casts_shadow=tallest.casts_shadow,
    )


def find_echoes(
    candidates: Iterable[Candidates], judge: Callable[[Bank], Array], sizer: Perceptron | None, least: float
) -> list[Echo]:
    sides: dict[str, list[Echo]] = {}
    for found in candidates:
        sides.setdefault(found.side, []).extend(echoes_of(found, judge(found.bank), least, sizer))
    return [echo for echoes in sides.values() for echo in gather(echoes)]
