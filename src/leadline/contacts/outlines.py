"""The outline of each candidate's highlight and shadow, as one span of columns a row."""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from leadline.contacts.cfar import LEAST_PEAK, Scores
from leadline.model.compiled import kernel
from leadline.model.soundings import Array

#: Rows either side of its seed that an outline may reach.
REACH = 40
#: Seeds inside an outline, and within so many rows of its own, would only trace it again.
_CLAIM = 14


@dataclass(frozen=True, kw_only=True, eq=False)
class Outlines:
    """One entry a candidate."""

    #: As `find_seeds` gives them.
    seeds: Array
    target: Array
    #: By candidate, then first column and the column past the last, then row from `REACH` before the seed's.
    #: A row that is not part of it has an empty span.
    highlight: Array
    shadow: Array

    def __len__(self) -> int:
        return len(self.seeds)

    def __getitem__(self, chosen: Array) -> Self:
        return type(self)(**{field.name: getattr(self, field.name)[chosen] for field in fields(self)})


def trace_outlines(scores: Scores, seeds: Array, target: Array) -> Outlines:
    highlight, shadow = np.zeros((2, len(seeds), 2, 2 * REACH + 1), "i4")
    kept = np.zeros(len(seeds), bool)
    bright = scores.peak[seeds[:, 0], seeds[:, 1]] > LEAST_PEAK
    _trace(scores.smooth, np.ascontiguousarray(seeds), target.astype("f8"), bright, highlight, shadow, kept)
    return Outlines(seeds=seeds, target=target, highlight=highlight, shadow=shadow)[kept]


@kernel
def _trace(
    image: Array, seeds: Array, target: Array, bright: Array, highlight: Array, shadow: Array, kept: Array
) -> None:
    rows, columns = image.shape
    # For highlights and for shadows, the target score (in quarters) under which a seed there is passed over.
    claimed = np.zeros((2, rows, columns), np.uint8)
    for n in range(len(seeds)):
        row, peak, start = seeds[n, 0], seeds[n, 1], seeds[n, 2]
        own = min(4 * target[n], 254.0)
        if (claimed[0, row, peak] > own or not bright[n]) and claimed[
            1, row, min(start + 1, columns - 1)
        ] > own:
            continue
        kept[n] = True
        darkest = 0.0
        for first in range(start, min(start + 6, columns - 2)):
            darkest = min(darkest, (image[row, first] + image[row, first + 1] + image[row, first + 2]) / 3)
        brightest = max(image[row, peak], image[row, min(peak + 1, columns - 1)])
        for part in range(2):
            # The seabed here may be a patch brighter or darker than most.
            before, after = 0.0, 0.0
            for step in range(6):
                column = min(start + step, columns - 1) if part else max(peak - step, 0)
                before += image[max(row - 12, 0), column] / 6
                after += image[min(row + 12, rows - 1), column] / 6
            if part:
                # An edge lies half-way in amplitude between the seabed and the shadow.
                seabed = max(min(max(before, after), 0.0), 0.5 * darkest)
                edge = min(np.log(0.5 * np.exp(seabed) + 0.5 * np.exp(darkest)), seabed - 0.08)
            else:
                seabed = min(max(0.5 * (before + after), 0.0), 0.6 * max(brightest, 0.0))
                edge = seabed + max(0.5 * (brightest - seabed), 0.12)
            spans, first = (shadow[n], start) if part else (highlight[n], peak)
            _follow(image, row, first, min(first + 2 + 4 * part, columns), edge, 1.0 - 2 * part, spans)
            # A shadow far behind a peak may have a cause of its own.
            for step in range(REACH - _CLAIM, REACH + _CLAIM + 1 if start - peak < 24 or not part else 0):
                bar = int(own + 1 if abs(step - REACH) < 5 else 0.8 * own)
                if spans[1, step] > spans[0, step]:
                    for column in range(max(spans[0, step] - 2, 0), min(spans[1, step] + 2, columns)):
                        at = part, row + step - REACH, column
                        claimed[at] = max(claimed[at], bar)


@kernel
def _follow(image: Array, row: int, first: int, past: int, edge: float, sign: float, spans: Array) -> None:
    """From the seed's row each way, take the span beyond `edge` that best overlaps the last row's."""
    rows, columns = image.shape
    limit, seed_gain = abs(edge), 0.0
    for way in range(2):
        near, far = first, past
        for step in range(REACH + 1):
            offset = step if way else -step
            if not 0 <= row + offset < rows:
                break
            line = image[row + offset]
            gain, running, begun, low, high = 0.0, 0.0, 0, 0, 0
            for column in range(max(near - 1, 0), min(far + 1, columns)):
                if running <= 0:
                    running, begun = 0.0, column
                running += min(sign * (line[column] - edge), limit)
                if running > gain:
                    gain, low, high = running, begun, column + 1
            if gain <= 0.12 * seed_gain:
                break
            for outward in range(2):
                column, running, best = high if outward else low - 1, 0.0, 0.0
                while 0 <= column < columns and running > best - 2 * limit:
                    running += min(sign * (line[column] - edge), limit)
                    if running > best:
                        best, low, high = running, min(low, column), max(high, column + 1)
                    column += 2 * outward - 1
                gain += best
            if step == 0:
                seed_gain = min(gain, 60 * limit)
            near, far = low, high
            spans[0, REACH + offset], spans[1, REACH + offset] = low, high
        _cut_at_junction(spans, 2 * way - 1)


@kernel
def _cut_at_junction(spans: Array, way: int) -> None:
    """Where an outline narrows at once and then carries on, it has run into a crest or the like."""
    low, high = spans[0, REACH], spans[1, REACH]
    shared = np.zeros(REACH + 1)
    for step in range(REACH + 1):
        shared[step] = max(
            min(spans[1, REACH + way * step], high) - max(spans[0, REACH + way * step], low), 0
        )
    for step in range(2, REACH - 6):
        later = 0.0
        for ahead in range(6):
            later = max(later, shared[step + ahead])
        if spans[1, REACH + way * (step + 6)] > 0 and shared[step - 2] - later > 0.3 * (high - low) + 2:
            for rest in range(step, REACH + 1):
                spans[0, REACH + way * rest], spans[1, REACH + way * rest] = 0, 0
            return
