"""The detector's candidates in simulated scenes, each with the truth about it."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from leadline.contacts.candidates import Candidates, coarsened, find_candidates
from leadline.contacts.echoes import LARGE, MOST_RESCALED
from leadline.contacts.features import Bank
from leadline.contacts.lines import strips_of
from leadline.contacts.model import CLUTTER, COMPACT, SIZES, STRUCTURE, STRUCTURE_UNIT
from leadline.contacts.outlines import REACH
from leadline.evaluation.contact_practice import practice_scene
from leadline.model.soundings import Array
from leadline.sidescan.preparation import prepare
from leadline.sidescan.prepared import SIGNS, PreparedRun
from leadline.simulation.planted import Planted


@dataclass(frozen=True)
class Examples:
    names: tuple[str, ...]
    #: A row each.
    features: Array
    windows: Array
    labels: Array
    weights: Array
    #: The true `SIZES`; NaN for clutter.
    sizes: Array

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, rows: Array | slice) -> "Examples":
        return Examples(self.names, *(column[rows] for column in self.columns))

    @property
    def columns(self) -> tuple[Array, ...]:
        return self.features, self.windows, self.labels, self.weights, self.sizes

    @property
    def bank(self) -> dict[str, Array]:
        return dict(zip(self.names, self.features.T, strict=True))


def joined(parts: Iterable[Examples]) -> Examples:
    held = list(parts)
    return Examples(held[0].names, *map(np.concatenate, zip(*(part.columns for part in held), strict=True)))


def examples_in(
    seed: int, screen: Callable[[Bank], Array], interest: Callable[[Bank], Array]
) -> Iterator[Examples]:
    """Clutter is kept with the chance that `interest` gives it, and weighted to make up for the rest."""
    scene, random = practice_scene(seed), np.random.default_rng(seed)
    for line in scene.lines:
        run = prepare(line)
        strips = strips_of(run)
        for found in find_candidates([strips, coarsened(strips)], screen):
            examples = label(run, found, scene.objects)
            chance = np.where(examples.labels == CLUTTER, np.minimum(interest(found.bank), 1), 1)
            examples.weights[:] /= np.maximum(chance, 1e-6)
            yield examples[(random.random(len(chance)) < chance) & (examples.weights > 0)]


def label(run: PreparedRun, found: Candidates, objects: list[Planted]) -> Examples:
    """A candidate is of an object if its seed is on that object's echo, and is among the strongest there."""
    solids, cell, target = found.solids, found.strip.cell, found.outlines.target
    row, slant = found.strip.run_row[found.outlines.seeds[:, 0]], solids.shadow_start[:, REACH] * cell
    heading, altitude = run.at(np.unwrap(np.radians(run.heading)), row), solids.altitude * cell
    east, north = run.place(found.side, row, 0.0)
    labels, weights = np.full(len(row), CLUTTER, "i1"), np.ones(len(row))
    sizes = np.full((len(row), len(SIZES)), np.nan, "f4")
    for thing in objects:
        x, y, sign = thing.easting - east, thing.northing - north, SIGNS[found.side]
        ahead, out = (
            x * np.sin(heading) + y * np.cos(heading),
            sign * (x * np.cos(heading) - y * np.sin(heading)),
        )
        turn = np.radians(thing.bearing) - heading
        along = np.hypot(thing.length * np.cos(turn), thing.width * np.sin(turn))
        across = np.hypot(thing.length * np.sin(turn), thing.width * np.cos(turn))
        nearest = np.hypot(np.maximum(out - across / 2, 0), np.maximum(altitude - thing.height, 0))
        off = np.maximum(nearest - slant, slant - np.hypot(np.abs(out) + across / 2, altitude))
        # Only what is near nadir shows on the other side too.
        off[out < -across / 2 - 0.3 * altitude] = np.inf
        aside = np.abs(ahead) - along / 2
        on_it = (aside < 0.2 + cell) & (off < 0.7 + 2 * cell)
        large = thing.length > LARGE
        if large:
            on_it &= (
                thing.distance(*run.place(found.side, row, solids.far[:, REACH] * cell))
                < 2 + thing.height / 3
            )
        # Lesser echoes on an object are mostly speckle, or the seabed beside it.
        weights[(aside < 1) & (off < 1.5) & (labels == CLUTTER)] = 0.02 if large else 0.1
        good = on_it & (target >= (0.6 if large else 0.75) * (target * on_it).max())
        if thing.kind == "moored":
            # A float may show by its shadow alone, which begins well beyond it.
            clear = np.maximum(altitude - thing.height + thing.width, 0.1)
            farthest = np.minimum(np.hypot(out, clear) * altitude / clear + 2, nearest + 12)
            behind = (aside < 0) & (out > 0) & (slant > nearest) & (slant < farthest)
            good |= behind & (target >= 0.9 * (target * behind).max())
        share = min(thing.volume, 1) * min(
            1, (3 if large else 2 if thing.kind == "moored" else 1.3) / max(good.sum(), 1)
        )
        labels[good] = STRUCTURE if large else COMPACT
        weights[good] = share * (1 if large or found.strip.scale == 1 else 0.3)
        if good.any():
            taller = np.log(thing.height / np.maximum(solids.height_at_seed * cell, 0.05))
            skew = sign * (thing.length**2 - thing.width**2) * np.sin(turn) * np.cos(turn) / (along * across)
            unit = STRUCTURE_UNIT if large else 1
            ahead, beyond = ahead / unit, (out - solids.far[:, REACH] * cell) / unit
            truth = (
                2 * taller.clip(-MOST_RESCALED, MOST_RESCALED),
                ahead,
                beyond,
                np.log(along),
                np.log(across),
                skew,
            )
            sizes[good] = np.transpose(truth)[good]
    features = np.clip(np.array(list(found.bank.values())).T, -6e4, 6e4).astype("f2")
    return Examples(tuple(found.bank), features, found.windows, labels, weights, sizes)
