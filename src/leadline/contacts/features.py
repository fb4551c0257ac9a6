"""The bank of features: moments, texture and shape of each candidate, its physics, and its surroundings.

Sizes are in cells, and contrasts in natural logarithms. Some are scaled, for the networks to see them near 1.
"""

from collections.abc import Iterator, Mapping

import numpy as np

from leadline.contacts.cfar import Scores
from leadline.contacts.geometry import Solids
from leadline.contacts.outlines import REACH, Outlines
from leadline.contacts.strip import BLOCK, Strip, block_means, viewpoint
from leadline.contacts.surroundings import neighbour_features
from leadline.contacts.windows import STATISTICS, STEPS, Ellipses, fit_ellipses, spans_between, statistics
from leadline.model.soundings import Array

#: One value a candidate under each name.
Bank = Mapping[str, Array]
Named = Iterator[tuple[str, Array]]
_BRIEF = ("mean", "spread")
_USUAL = (*_BRIEF, "least", "most")


def first_features(strip: Strip, scores: Scores, outlines: Outlines, solids: Solids) -> dict[str, Array]:
    """The cheaper part of the bank, and the part that needs every candidate."""
    highlight, shadow = _ellipses(outlines)
    bank = dict(_physics(strip, scores, outlines, solids, highlight, shadow))
    for name, ellipse in (("highlight", highlight), ("shadow", shadow)):
        bank |= _inside(f"{name} ellipse", scores.contrast, outlines, ellipse.spans(), STATISTICS)
    bank |= _shape("shadow", outlines.shadow, shadow)
    return bank | dict(neighbour_features(outlines, solids, shadow, bank))


def further_features(
    scores: Scores, outlines: Outlines, solids: Solids, other_side: Array
) -> dict[str, Array]:
    """`other_side` is the contrast image of the opposite channel."""
    highlight, shadow = _ellipses(outlines)
    bank = dict(_moments(scores, outlines, solids, highlight, shadow, other_side))
    return bank | dict(_shape("highlight", outlines.highlight, highlight)) | dict(_seabed(scores, outlines))


def _ellipses(outlines: Outlines) -> tuple[Ellipses, Ellipses]:
    _, peak, start = outlines.seeds.T
    return fit_ellipses(outlines.highlight, peak), fit_ellipses(outlines.shadow, start)


def _inside(name: str, image: Array, outlines: Outlines, spans: Array, wanted: tuple[str, ...]) -> Named:
    values = dict(zip(STATISTICS, statistics(image, outlines.seeds[:, 0], spans), strict=True))
    return ((f"{name}: {statistic}", 3 * values[statistic]) for statistic in wanted)


def _moments(
    scores: Scores,
    outlines: Outlines,
    solids: Solids,
    highlight: Ellipses,
    shadow: Ellipses,
    other_side: Array,
) -> Named:
    for name, ellipse in (("highlight", highlight), ("shadow", shadow)):
        spans = ellipse.spans()
        yield from _inside(f"{name} ellipse, filtered", scores.filtered, outlines, spans, _USUAL)
        yield from _inside(f"{name} ellipse, detrended", scores.detrended, outlines, spans, _USUAL)
        yield from _inside(f"{name} ellipse, other side", other_side, outlines, spans, _BRIEF)
        yield from _inside(f"round the {name}", scores.contrast, outlines, ellipse.spans(4), STATISTICS)
    yield from _inside("highlight", scores.contrast, outlines, outlines.highlight, STATISTICS)
    yield from _inside("shadow", scores.contrast, outlines, outlines.shadow, STATISTICS)

    rows, first, start, end = solids.rows, solids.first_echo, solids.shadow_start, solids.shadow_end
    third = (end - start) / 3
    for name, near, far, wanted in (
        ("well in front", first - 14, first - 4, _USUAL),
        ("in front", first - 4, first - 1, _USUAL),
        ("face", first, first + 2, _USUAL),
        ("body", first, start, STATISTICS),
        ("back", start - 8, start - 3, _USUAL),
        ("top edge", start - 3, start - 1, _USUAL),
        ("shadow's edge", start, start + 2, _BRIEF),
        ("near shadow", start + 1, start + third + 1, _BRIEF),
        ("mid shadow", start + third, end - third, _BRIEF),
        ("far shadow", end - third - 1, end - 1, _BRIEF),
        ("behind", end, end + 3, _USUAL),
        ("well behind", end + 3, end + 16, _USUAL),
    ):
        yield from _inside(name, scores.contrast, outlines, spans_between(near, far, rows), wanted)

    # An object ends at its ends. A crest or a ledge goes on.
    ends = rows.argmax(axis=1), 2 * REACH - rows[:, ::-1].argmax(axis=1)
    for part, near, far in (("body", first, start), ("shadow", start, end)):
        near, far = solids.mean(near)[:, None], solids.mean(far)[:, None] + 1
        for name, least, most in (("beside", 2, 4), ("well beside", 5, 14)):
            sides = []
            for last, way in zip(ends, (-1, 1), strict=True):
                beyond = way * (STEPS + REACH - last[:, None])
                spans = spans_between(near, far, (beyond >= least) & (beyond <= most))
                sides.append(3 * statistics(scores.contrast, outlines.seeds[:, 0], spans)[:2])
            for statistic, one, other in zip(_BRIEF, *sides, strict=True):
                yield f"{name} the {part}: lower {statistic}", np.minimum(one, other)
                yield f"{name} the {part}: higher {statistic}", np.maximum(one, other)


def _shape(name: str, spans: Array, ellipse: Ellipses) -> Named:
    length = (spans[:, 1] - spans[:, 0]).astype("f4")
    present = length > 0
    rows, longest = present.sum(axis=1), length.max(axis=1)
    half_sum = (ellipse.along + ellipse.across) / 2
    half_difference = np.hypot((ellipse.along - ellipse.across) / 2, ellipse.both)
    area = np.maximum(ellipse.area, 1)
    yield f"{name} area", ellipse.area / 10
    yield f"{name} rows", rows / 3
    yield f"{name} longest span", longest / 3
    yield f"{name} mean span", area / np.maximum(rows, 1) / 3
    yield f"{name} fill", 5 * ellipse.area / np.maximum(rows * longest, 1)
    yield f"{name} major axis", np.sqrt(half_sum + half_difference)
    yield f"{name} minor axis", np.sqrt(np.maximum(half_sum - half_difference, 0))
    yield f"{name} eccentricity", 3 * half_difference / half_sum
    yield f"{name} lean", np.abs(ellipse.both) / ellipse.along
    yield f"{name} first invariant moment", 10 * half_sum / area
    yield f"{name} second invariant moment", 10 * half_difference / area
    yield (
        f"{name} fills its ellipse",
        ellipse.area / np.sqrt(np.maximum(half_sum**2 - half_difference**2, 0.01)) / 4,
    )
    offset = (STEPS - ellipse.row[:, None]) / np.sqrt(ellipse.along)[:, None]
    yield f"{name} lopsidedness", 5 * np.abs((length * offset**2 * offset).sum(axis=1)) / area
    yield f"{name} taper", (length * (offset**2) ** 2).sum(axis=1) / area
    yield f"{name} is cut short", present[:, 0] * 1.0 + present[:, -1]
    triples = present[:, 2:] & present[:, 1:-1] & present[:, :-2]
    for edge, columns in zip(("near", "far"), spans.swapaxes(0, 1), strict=True):
        count, steps = np.maximum(triples.sum(axis=1), 1), np.diff(columns, axis=1)
        bends = np.diff(steps, axis=1) * triples
        yield f"{name} {edge} edge's slope", (np.abs(steps[:, 1:]) * triples).sum(axis=1) / count
        yield f"{name} {edge} edge's roughness", np.abs(bends).sum(axis=1) / count
        yield f"{name} {edge} edge's curve", bends.sum(axis=1) / count


def _physics(
    strip: Strip, scores: Scores, outlines: Outlines, solids: Solids, highlight: Ellipses, shadow: Ellipses
) -> Named:
    row, peak, start = outlines.seeds.T
    bright, dark = (spans[:, 1] > spans[:, 0] for spans in (outlines.highlight, outlines.shadow))
    shared, rows = (bright & dark).sum(axis=1), solids.rows.sum(axis=1)
    depth, mean_height = solids.mean(solids.far - solids.near), solids.mean(solids.heights)
    gap = ((outlines.shadow[:, 0] - outlines.highlight[:, 1]) * (bright & dark)).sum(axis=1)
    size, shift = strip.scale / 3, viewpoint(strip, outlines.seeds)[1]
    yield "clutter", 10 * scores.clutter[row // BLOCK, start // BLOCK]
    yield "highlight's extent", bright.sum(axis=1) / 3
    yield "height at the seed", solids.height_at_seed * size
    yield "peak score", scores.peak[row, peak]
    yield "shadow score", scores.shadow[row, start]
    yield "target score", outlines.target
    yield "share of the shadow behind highlight", 3 * shared / np.maximum(dark.sum(axis=1), 1)
    yield "share of the highlight before shadow", 3 * shared / np.maximum(bright.sum(axis=1), 1)
    yield "highlight out of line", np.abs(highlight.row - shadow.row)
    yield "widths agree", 2 * np.log(highlight.along / shadow.along)
    yield "gap", gap / np.maximum(shared, 1)
    yield "peak to shadow", (start - peak) / 3
    yield "height", solids.height * size
    yield "mean height", mean_height * size
    yield "extent along", rows * size
    yield "extent across", depth * size
    yield "front area", mean_height * rows * size**2
    yield "volume", mean_height * rows * (depth + 1) * size**3
    yield "height for its length", 3 * solids.height / rows
    yield "height for its depth", 3 * solids.height / (depth + 1)
    yield "height for the altitude", 10 * solids.height / solids.altitude
    yield "range for the altitude", (start + shift) / solids.altitude
    yield "peak beyond the first return", (peak + shift - solids.altitude) / 10
    yield "shadow beyond the first return", np.minimum(start + shift - solids.altitude, 30) / 3
    yield "room behind", np.minimum(strip.amplitude.shape[1] - start, 60) / 10
    yield "shadow leaves the record", 1.0 * (solids.height_is_minimum & solids.casts_shadow)
    bottom = strip.bottom[np.clip(row[:, None] + [-20, 0, 20], 0, len(strip.bottom) - 1)]
    yield "first return's slope", np.abs(np.diff(bottom)).max(axis=1)
    yield "casts a shadow", 1.0 * solids.casts_shadow
    yield "in the water column", 1.0 * solids.in_water_column
    yield "coarse cells", np.full(len(row), float(strip.scale > 1))


def _seabed(scores: Scores, outlines: Outlines) -> Named:
    # A float's echo lies well short of its shadow, and a tether's shadow leads from one to the other.
    seed_row, _, start = outlines.seeds.T
    in_front = np.maximum(start[:, None] - np.arange(24, 320), 0)
    peaks = scores.peak[seed_row[:, None], in_front]
    yield "strongest peak in front", peaks.max(axis=1)
    yield "strongest peak's distance", peaks.argmax(axis=1) / 30
    behind = np.minimum(start[:, None] + np.arange(24, 320), scores.shadow.shape[1] - 1)
    yield "strongest shadow behind", scores.shadow[seed_row[:, None], behind].max(axis=1)
    row, _, column = (outlines.seeds // BLOCK).T
    yield "rows to the end of the run", np.minimum(np.minimum(seed_row, len(scores.peak) - seed_row), 30) / 10
    yield "background", 3 * np.log(scores.background[row, column])
    blocks = block_means(scores.contrast, BLOCK)
    for name, radius in (("near", 6), ("far", 24)):
        half = np.sqrt(np.maximum(radius**2 - STEPS**2, 0))
        spans = spans_between(column[:, None] - half, column[:, None] + half, half > 0)
        for statistic, values in zip(STATISTICS, statistics(blocks, row, spans), strict=True):
            yield f"{name} seabed: {statistic}", values * (10 if "grain" in statistic else 3)
