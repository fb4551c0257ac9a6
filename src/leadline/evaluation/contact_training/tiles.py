"""Training tiles: a piece of a sheet at another scale, with objects, relief and faults added to it.

A few hundred real objects are soon learned by heart, so this variety is what carries over to a new survey.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from PIL import Image
from scipy import ndimage

from leadline.contacts.strip import FLOOR
from leadline.contacts.views import MARGIN, MINE_LIKE, OBJECT, anchors_of, view_of
from leadline.evaluation.contact_training import blemishes, relief
from leadline.evaluation.contact_training.sheets import PASSED_OVER, UNSURE, Sheet
from leadline.model.soundings import Array
from leadline.simulation.chance import Random, between, happens

SHAPE = (128, 160)
#: Rows that a box may span. A larger object is left to coarser cells.
_SMALLEST, _LARGEST = 6.0, 64.0
_REACH = 28


@dataclass(eq=False)
class Tile:
    amplitude: Array
    bottom: Array
    first_column: float
    #: Each is top, left, bottom, right, kind, the trust in that kind, and how surely it is a contact.
    boxes: list[tuple[float, ...]] = field(default_factory=list)
    real: bool = False

    @property
    def view(self) -> Array:
        return view_of(self.amplitude, self.bottom, self.first_column)

    def room(self, random: Random, width: float) -> tuple[int, int] | None:
        """A place on the seabed and clear of the boxes, often just past the first return."""
        row = int(random.integers(4, SHAPE[0] - 4))
        nearest = max(self.bottom[row] - self.first_column + 2, 6)
        furthest = min(nearest + 25, SHAPE[1] - 8) if nearest > 6 and happens(random, 0.35) else SHAPE[1] - 8
        if nearest >= furthest:
            return None
        column = int(random.uniform(nearest, furthest))
        for top, left, bottom, right, *_ in self.boxes:
            if top - 16 < row < bottom + 16 and left - width < column < right + 16:
                return None
        return row, column


class Tiles:
    def __init__(self, real: Sequence[Sheet], simulated: Sequence[Sheet], seed: int) -> None:
        self.random, self.real, self.simulated = np.random.default_rng(seed), real, simulated
        boxes = [(sheet, n) for sheet in real for n in range(len(sheet.kinds))]
        self.donors = [
            [(sheet, n) for sheet, n in boxes if sheet.kinds[n] in kinds]
            for kinds in ((MINE_LIKE, OBJECT), (PASSED_OVER,))
        ]

    def draw(self) -> Tile:
        random = self.random
        is_real = not self.simulated or (bool(self.real) and happens(random, 0.7))
        sheets = self.real if is_real else self.simulated
        tile = _cut(random, sheets[int(random.integers(len(sheets)))], is_real)
        if happens(random, 0.8 if is_real else 0.3):
            blemishes.bend_first_return(random, tile.amplitude, tile.bottom, tile.first_column)
            blemishes.coarsen(random, tile.amplitude, tile.bottom, tile.first_column)
            _add_relief(random, tile)
            for donors in filter(None, self.donors):
                for n in random.integers(len(donors), size=random.poisson(0.5)).tolist():
                    _transplant(random, tile, *donors[n])
            blemishes.add_clutter(random, tile.amplitude, tile.bottom, tile.first_column)
        tile.amplitude = blemishes.as_another_sonar(random, tile.amplitude)
        if happens(random, 0.1):
            tile.bottom = 0 * tile.bottom
        return tile


def _labelled(box: Sequence[float] | Array, kind: int, trust: float) -> tuple[float, ...]:
    """What is small, or was passed over, should rank below a plain object but above any blemish."""
    by_size = float(np.interp(box[2] - box[0], [7, 13], [0.6, 1]))
    return (
        (*box, OBJECT, 0, by_size - 0.3)
        if kind == PASSED_OVER
        else (*box, kind, trust, by_size if trust < 1 else 1)
    )


def _resampled(amplitude: Array, corner: Array, scale: Array, shape: Sequence[int]) -> Array:
    """Beyond the record's edges lies plain seabed, as it does in use."""
    first, stop = np.floor(corner).astype(int), np.ceil(corner + shape / scale).astype(int) + 1
    part = np.ones(stop - first, "f4")
    held = amplitude[max(first[0], 0) : max(stop[0], 0), max(first[1], 0) : max(stop[1], 0)]
    part[max(-first[0], 0) :, max(-first[1], 0) :][: len(held), : held.shape[1]] = held
    (top, left), (bottom, right) = corner - first, corner - first + shape / scale
    image = Image.fromarray(part).resize(
        (shape[1], shape[0]), Image.Resampling.BICUBIC, (left, top, right, bottom)
    )
    return np.asarray(np.maximum(np.asarray(image), 0))


def _cut(random: Random, sheet: Sheet, real: bool) -> Tile:
    size, sure = np.array(sheet.amplitude.shape), np.flatnonzero(sheet.kinds > 0)
    scale = between(random, 0.25, 0.6) if happens(random, 0.05) else between(random, 0.55, 1.5)
    chosen = None
    if len(sure) and happens(random, 0.35 if real else 0.7):
        chosen = sheet.boxes[random.choice(sure)]
    if chosen is not None and (chosen[2] - chosen[0]) * scale > _LARGEST:
        scale = max(random.uniform(0.25, 0.9) * _LARGEST / (chosen[2] - chosen[0]), 0.15)
    scales = scale * np.exp(random.normal(0, 0.14) * np.array([1, -1]))
    span = SHAPE / scales
    if chosen is not None:
        corner = anchors_of(chosen[None])[0] - span * random.uniform(0.12, [0.88, 0.75])
    else:
        corner = random.uniform([-0.1, -0.6], 1.1) * np.maximum(size - span, 0)
    corner = np.clip(corner, 0, np.maximum(size - span + 8, 0))
    rows = corner[0] + (np.arange(SHAPE[0]) + 0.5) / scales[0] - 0.5
    bottom = np.interp(rows, np.arange(size[0]), sheet.bottom) * scales[1]
    # The same seabed under a higher sonar.
    higher = random.uniform(0, 60) * happens(random, 0.3) * bottom.any()
    tile = Tile(
        _resampled(sheet.amplitude, corner, scales, SHAPE),
        bottom + higher,
        corner[1] * scales[1] + higher,
        real=real,
    )
    boxes = (sheet.boxes - np.tile(corner, 2)) * np.tile(scales, 2)
    if happens(random, 0.5):
        tile.amplitude, tile.bottom = tile.amplitude[::-1].copy(), tile.bottom[::-1].copy()
        boxes[:, [0, 2]] = SHAPE[0] - boxes[:, [2, 0]]
    for box, kind, anchor in zip(boxes, sheet.kinds, anchors_of(boxes), strict=True):
        if (box[:2] < SHAPE).all() and (box[2:] > 0).all():
            plain = _SMALLEST < box[2] - box[0] < _LARGEST and (anchor > 0).all() and (anchor < SHAPE).all()
            tile.boxes.append(_labelled(box, kind if plain else UNSURE, 1.0 if real else 0.2))
    return tile


def _add_relief(random: Random, tile: Tile) -> None:
    altitude = float(np.median(tile.bottom))
    first, known = tile.first_column, altitude > 8
    if not known:
        altitude, first = 50.0, random.uniform(60, 250)
    height, hardness = relief.ground(random, SHAPE), np.ones(SHAPE, "f4")
    out = np.sqrt(np.maximum((np.arange(SHAPE[1], dtype="f4") + first + 0.5) ** 2 - altitude**2, 0))
    # Shadows are as long as a sonar a little higher or lower would make them.
    taller, planted = between(random, 0.6, 1.4), []
    for _ in range(random.poisson(1.1)):
        place = tile.room(random, 50)
        if place and out[place[1]] > 0.35 * altitude:
            planted.append(len(tile.boxes))
            tile.boxes.append(_plant(random, height, hardness, out, place, altitude, taller))
    energy = relief.shaded(height, hardness, altitude, first)
    energy = ndimage.gaussian_filter(energy, (random.uniform(0.3, 0.8), random.uniform(0.3, 0.9)))
    filled = between(random, 0.01, 0.3)
    ratio = (energy * (1 - filled) + filled) ** random.uniform(0.3, 0.7)
    water = np.arange(SHAPE[1]) + tile.first_column < tile.bottom[:, None]
    before = tile.amplitude
    tile.amplitude = np.where(water, before + np.maximum(ratio - 1.2, 0), before * ratio).astype("f4")
    for n in planted:
        top, left, bottom, right = np.clip(tile.boxes[n][:4], 0, SHAPE * 2).astype(int)
        box, around = np.s_[top:bottom, left:right], np.s_[max(top - 10, 0) : bottom + 10, left : right + 10]
        if not energy[box].size:
            continue
        level = np.log(tile.amplitude[around] + FLOOR)
        texture = 1.5 * float(np.median(np.abs(level - np.median(level))))
        # People box what stands out from the ground round it, however rough that is.
        wanted = np.exp(np.median(level) + max(texture, 0.1) * random.uniform(2.5, 6))
        if happens(random, 0.85):
            relief.brighten(tile.amplitude[box], energy[box], min(float(wanted), 6))
        if happens(random, 0.4):
            relief.add_glints(random, tile.amplitude[box], energy[box])
        change = np.log((tile.amplitude[box] + FLOOR) / (before[box] + FLOOR))
        # What is lost in the texture would only teach guessing, and a shadow alone may be a hollow.
        if np.sqrt((change**2).sum()) < 10 * texture:
            tile.boxes[n] = _labelled(tile.boxes[n][:4], UNSURE, 0)
        elif change.max() < 2 * texture:
            tile.boxes[n] = _labelled(tile.boxes[n][:4], PASSED_OVER, 0)


def _plant(
    random: Random,
    height: Array,
    hardness: Array,
    out: Array,
    place: tuple[int, int],
    altitude: float,
    taller: float,
) -> tuple[float, ...]:
    """Add an object to the heights, and return its box."""
    shape, kind, _ = relief.SHAPES[random.choice(len(relief.SHAPES), p=[row[2] for row in relief.SHAPES])]
    rows, columns = (slice(max(at - _REACH, 0), at + _REACH) for at in place)
    size, turn = between(random, 0.45, 1.25), random.uniform(0, 2 * np.pi)
    down = (np.arange(SHAPE[0], dtype="f4")[rows, None] - place[0] + random.random()) / between(
        random, 0.8, 1.3
    )
    over = out[columns] - out[place[1]] + random.random()
    along, across = (down * np.cos(turn) + over * np.sin(turn), over * np.cos(turn) - down * np.sin(turn))
    body = np.maximum(shape(random, along / size, across / size), 0) * size * taller
    on = body > 0.15 * body.max()
    if not on.any():
        return _labelled(place * 2, UNSURE, 0)
    if happens(random, 0.3):
        # Scour digs a pit round an object, which then sits in it.
        pit = ndimage.gaussian_filter(on.astype("f4"), random.uniform(2, 5))
        height[rows, columns] -= pit / pit.max() * body.max() * random.uniform(0.2, 0.8)
    height[rows, columns] += body
    mottled = np.exp(relief.noise(random, body.shape, 2) * random.uniform(0, 0.7))
    hardness[rows, columns] = np.where(on, between(random, 0.6, 10) * mottled, hardness[rows, columns])
    down, over = np.nonzero(on)
    tops, slant = np.minimum(body[on], 0.6 * altitude), np.hypot(out[columns][over], altitude)
    ends = (
        np.hypot(out[columns][over] * altitude / (altitude - tops), altitude) - slant + over + columns.start
    )
    left = (over + columns.start - tops * altitude / slant).min()
    top, bottom = down.min() + rows.start, down.max() + 1 + rows.start
    return _labelled((top - MARGIN, left - MARGIN, bottom + MARGIN, ends.max() + 1 + MARGIN), kind, 0.4)


def _transplant(random: Random, tile: Tile, donor: Sheet, n: int) -> None:
    """A real object's highlight and shadow, at another size, with the least of its own seabed."""
    box = donor.boxes[n]
    least, most = (0.9, 1.8) if donor.kinds[n] == PASSED_OVER else (0.5, 1.25)
    scale = between(random, least, most) * np.exp(random.normal(0, 0.12, 2))
    shape = np.rint((box[2:] - box[:2]) * scale).astype(int) + 6
    place = tile.room(random, shape[1] + 4)
    if not place or not _SMALLEST + 6 < shape[0] < _LARGEST or shape[1] > 120:
        return
    patch = _resampled(donor.amplitude, box[:2] - 3 / scale, scale, shape.tolist())[:: random.choice([-1, 1])]
    seabed = np.median(patch[[0, 1, -2, -1]])
    if np.quantile(patch[[0, -1]], 0.1) < 0.3 * seabed:
        return  # The water column would come with it.
    level = np.log((patch + 0.05) / (seabed + 0.05))
    smooth = np.abs(ndimage.gaussian_filter(level, 0.8))
    usual = np.median(smooth[[0, 1, -2, -1]]) + 0.01
    mask = np.clip(ndimage.gaussian_filter(np.clip(smooth / usual - 2, 0, 2), 1), 0, 1)
    mask *= np.minimum.outer(
        *(np.minimum(np.minimum(np.arange(k), np.arange(k)[::-1]) / 4, 1) for k in shape)
    )
    top, left = max(place[0] - shape[0] // 2, 0), max(place[1] - 4, 0)
    under = tile.amplitude[top : top + shape[0], left : left + shape[1]]
    if mask.mean() < 0.08 or under.size < 0.6 * mask.size:
        return
    level, mask = (part[: len(under), : under.shape[1]] for part in (level, mask))
    here = np.log(under + 0.05)
    gain = between(random, 0.7, 1.3) * np.clip(here.std() / (level[:2].std() + 0.05), 1, 2) ** 0.5
    under[:] = np.maximum(np.exp(here + mask * (level * gain + 0.7 * (np.median(here) - here))) - 0.05, 0)
    tile.boxes.append(
        _labelled((top + 3, left + 3, top + shape[0] - 3, left + shape[1] - 3), donor.kinds[n], 1)
    )
