"""A rule that needs no training: a long, hard echo that stands alone on a quiet seabed is a contact.

Real wrecks are larger and stranger than those that a network learned from, so must not hang on its verdict.
"""

from collections.abc import Iterator, Mapping

import numpy as np

from leadline.contacts.echoes import Echo
from leadline.contacts.strip import BLOCK, Strip, block_means, enlarged, usual_along
from leadline.model.soundings import Array

#: A hard echo is this many times as bright as the seabed, and as what is just in front of it. Open water is
#: so quiet that less will do there.
_ON_SEABED, _IN_WATER = (2.0, 1.8), (1.3, 1.25)
#: In metres. Shorter structures are like those that the networks know, and wider ones are ground.
_LEAST_LENGTH, _MOST_WIDTH = 25.0, 50.0
#: It stands alone if it has this share of the hard echoes on both sides, within so many blocks of its ends.
_ALONE, _ROUND = 0.8, 40
_SCORE = 0.995


def structures_on(strips: Mapping[str, Strip]) -> Iterator[Echo]:
    """`strips` are of coarse cells."""
    for in_water in (False, True):
        hard = {side: _hard_echoes(strips, side, in_water) for side in strips}
        by_row = np.sum([mask.sum(axis=1) for mask in hard.values()], axis=0)
        for side, strip in strips.items():
            busy = block_means(hard[side].astype("f4"), BLOCK) > 0
            for blocks in _clusters(busy) if busy.mean() < 0.25 else ():
                own = np.zeros_like(busy)
                own[*blocks.T] = True
                rows, columns = np.nonzero(hard[side] & enlarged(own, BLOCK, hard[side].shape))
                # What lies behind it on the same pings may be its own multiples.
                behind = hard[side][rows.min() : rows.max() + 1, columns.min() :].sum() - len(rows)
                around = by_row[max(rows.min() - _ROUND * BLOCK, 0) : rows.max() + _ROUND * BLOCK].sum()
                echo = _echo(side, strip, rows, columns, in_water)
                length, width = echo.footprint.sides
                solid = len(rows) * strip.cell > 0.4 * length and (
                    in_water or _is_proud(strip, rows, columns)
                )
                if (
                    solid
                    and len(rows) > _ALONE * (around - behind)
                    and length > _LEAST_LENGTH
                    and width < _MOST_WIDTH
                ):
                    yield echo


def _hard_echoes(strips: Mapping[str, Strip], side: str, in_water: bool) -> Array:
    level, (bright, sharp) = strips[side].amplitude, _IN_WATER if in_water else _ON_SEABED
    usual = (
        1 if in_water else enlarged(np.maximum(usual_along(block_means(level, BLOCK)), 1), BLOCK, level.shape)
    )
    in_front = np.pad(level, ((0, 0), (3, 0)), "edge")
    hard = (level > bright * usual) & (level > sharp * np.minimum(in_front[:, :-3], in_front[:, 1:-2]))
    hard &= (np.arange(level.shape[1]) + 2 < strips[side].bottom[:, None]) == in_water
    if in_water:
        # Plating and frames are thin. A wake or a school of fish is a cloud.
        behind = np.pad(level, ((0, 0), (0, 2)), "edge")
        hard &= level > sharp * np.minimum(behind[:, 1:-1], behind[:, 2:])
    # The sea surface, wakes and errors of bottom tracking show on both sides alike.
    for other in strips.keys() - {side}:
        hard &= strips[other].amplitude < 0.5 + 0.5 * level
    return np.asarray(hard)


def _is_proud(strip: Strip, rows: Array, columns: Array) -> bool:
    """Brighter than a patch of gravel, and with shadow behind a fair part of it."""
    behind = np.minimum(columns[:, None] + np.arange(1, 16), strip.amplitude.shape[1] - 1)
    shaded = np.sort(strip.amplitude[rows[:, None], behind], axis=1)[:, 1] < 0.6
    return bool(shaded.mean() > 0.2 and np.quantile(strip.amplitude[rows, columns], 0.9) > 4)


def _clusters(busy: Array) -> Iterator[Array]:
    """The rows and columns of each set of blocks that lie within two of each other."""
    left = {(int(row), int(column)) for row, column in np.argwhere(busy)}
    steps = [(down, across) for down in range(-2, 3) for across in range(-2, 3)]
    for first in sorted(left):
        if first in left:
            left.remove(first)
            cluster = [first]
            for row, column in cluster:
                reached = left.intersection((row + down, column + across) for down, across in steps)
                left -= reached
                cluster += sorted(reached)
            if len(cluster) >= 6:
                yield np.array(cluster)


def _echo(side: str, strip: Strip, rows: Array, columns: Array, in_water: bool) -> Echo:
    along, slant, altitude = (
        (rows + 0.5) * strip.cell,
        (columns + 0.5) * strip.cell,
        strip.bottom[rows] * strip.cell,
    )
    middle = np.hypot(along - along.mean(), slant - slant.mean()).argmin()
    return Echo(
        side=side,
        score=_SCORE,
        along=along,
        ground=np.sqrt(np.maximum(slant**2 - altitude**2, 0)),
        ranges=(float(slant.min()), float(slant.max()), float(slant.max())),
        mark=(float(along[middle]), float(slant[middle])),
        height=float(np.max(altitude - slant, initial=0)),
        height_is_minimum=True,
        casts_shadow=False,
        in_water_column=in_water,
        structure=True,
        coarse=True,
    )
