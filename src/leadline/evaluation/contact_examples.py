"""The detector's candidates in simulated scenes, each with the truth about it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from leadline.contacts.candidates import Candidates, find_candidates
from leadline.contacts.echoes import LARGE, MOST_MOVED, MOST_RESCALED
from leadline.contacts.lines import strips_of
from leadline.evaluation.contact_practice import Practice, practice_scene
from leadline.model.soundings import Array
from leadline.sidescan.preparation import prepare
from leadline.sidescan.prepared import SIGNS, PreparedRun
from leadline.simulation.planted import Planted

#: So that one field of rock does not outweigh a hundred quiet lines.
_MOST_CLUTTER = 150


@dataclass(frozen=True)
class Examples:
    names: tuple[str, ...]
    #: A row each.
    features: Array
    labels: Array
    weights: Array
    #: What the sizer should say; NaN where it has nothing to learn.
    sizes: Array

    def __getitem__(self, rows: Array) -> "Examples":
        return Examples(self.names, self.features[rows], self.labels[rows], self.weights[rows], self.sizes[rows])

    @property
    def bank(self) -> dict[str, Array]:
        return dict(zip(self.names, self.features.T, strict=True))


def gather_examples(seeds: Iterable[int]) -> Examples:
    return joined(examples for seed in seeds for examples in examples_in(practice_scene(seed)))


def joined(parts: Iterable[Examples]) -> Examples:
    held = list(parts)
    columns = zip(*((part.features, part.labels, part.weights, part.sizes) for part in held), strict=True)
    return Examples(held[0].names, *map(np.concatenate, columns))


def examples_in(scene: Practice) -> Iterator[Examples]:
    random = np.random.default_rng(scene.seed)
    for line in scene.lines:
        run = prepare(line)
        for found in find_candidates(strips_of(run)):
            examples = label(run, found, scene.objects)
            clutter = examples.labels == 0
            # Strong clutter is what is mistaken for objects, so most of it is kept.
            strength = found.outlines.target**3
            chance = np.where(clutter, np.clip(_MOST_CLUTTER * strength / (strength @ clutter + 1), 0.05, 1), 1)
            examples.weights[:] /= chance
            yield examples[(random.random(len(chance)) < chance) & (examples.weights > 0)]


def label(run: PreparedRun, found: Candidates, objects: list[Planted]) -> Examples:
    """A candidate is of an object if it is measured to be on it. One just beside it teaches nothing."""
    solids, cell, count = found.solids, found.strip.cell, len(found.outlines)
    middle = solids.mean(found.outlines.rows)
    row = np.interp(middle, np.arange(len(found.strip.run_row)), found.strip.run_row)
    near = np.where(solids.rows, solids.near, np.inf).min(axis=1) * cell
    far = np.where(solids.rows, solids.far, 0).max(axis=1) * cell
    east, north = run.place(found.side, row, solids.mean(solids.near + solids.far) / 2 * cell)
    heading, extent = run.at(np.unwrap(np.radians(run.heading)), row), solids.rows.sum(axis=1) * cell
    labels, weights, sizes = np.zeros(count, "i1"), np.ones(count), np.full((count, 4), np.nan)
    for thing in objects:
        gap = thing.distance(east, north)
        if not (gap < 2 + thing.height).any():
            continue
        ahead = (thing.easting - east) * np.sin(heading) + (thing.northing - north) * np.cos(heading)
        turn = heading - np.radians(thing.bearing)
        along = np.hypot(thing.length * np.cos(turn), thing.width * np.sin(turn))
        across = np.hypot(thing.length * np.sin(turn), thing.width * np.cos(turn))
        # Where on the pings an object lies is known better than its range.
        shared = np.minimum(ahead + along / 2, extent / 2) - np.maximum(ahead - along / 2, -extent / 2)
        on_it = (gap < 1 + 0.5 * min(thing.height, 5)) & (shared > 0)
        fit = on_it * found.outlines.target * np.sqrt(np.maximum(shared, 0) / (along + extent - shared))
        large = thing.length > LARGE
        good = on_it & (fit >= (0.6 if large else 0.75) * fit.max())
        # Lesser echoes on an object are mostly speckle, or the seabed beside it.
        weights[(gap < 2 + min(thing.height, 5)) & (labels == 0)] = 0.1 if large else 0.3
        share = min(thing.volume, 1) * min(1, (3 if large else 1.3) / max(good.sum(), 1))
        labels[good], weights[good] = 1, share * (1 if large or found.strip.scale == 1 else 0.5)
        sonar = run.place(found.side, row, 0.0)
        out = (thing.easting - sonar[0]) * np.cos(heading) - (thing.northing - sonar[1]) * np.sin(heading)
        out *= SIGNS[found.side]
        taller = np.log(thing.height / np.maximum(solids.height * cell, 0.05)).clip(-MOST_RESCALED, MOST_RESCALED)
        moved = np.clip([out - across / 2 - near, out + across / 2 - far, along - extent], -MOST_MOVED, MOST_MOVED)
        # The parts of a large structure are measured as they show.
        sizes[good] = np.vstack([2 * taller, moved]).T[good] * (shared[good, None] > 0.6 * along[good, None] if large else 1)
    features = np.clip(np.array(list(found.bank.values())).T, -6e4, 6e4).astype("f2")
    return Examples(tuple(found.bank), features, labels, weights, sizes)
