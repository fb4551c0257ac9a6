"""Train the shipped cleaner, on simulation alone: `python -m leadline.evaluation.train_cleaner`.

Each network learns from what those before it let through, so they are trained in the order they run.
"""

import logging
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from leadline.bathymetry.cleaning.model import SHIPPED, Judge, judge_with
from leadline.bathymetry.cleaning.records import FAULTS, SUMMARY, Kind
from leadline.bathymetry.cleaning.tile import LOOKS, Case, Tile
from leadline.evaluation.practice import UNSCORED, Practice, practice_surveys
from leadline.learning.fitting import fit_network
from leadline.learning.network import Network, save_networks
from leadline.model.soundings import Array

log = logging.getLogger("leadline")

#: So that a stormy survey does not outweigh a hundred calm ones.
MOST_ROWS = 5000
_CLASSES = len(Kind) + len(FAULTS)
Rows = tuple[Array, Array, Array]


@dataclass(frozen=True)
class Lesson:
    surveys: int
    hidden: tuple[int, ...]
    examples: int


SCREEN = Lesson(250, (24, 12), 15_000_000)
SWATH = Lesson(1000, (128, 64, SUMMARY), 70_000_000)
MAP = Lesson(1600, (128, 64, SUMMARY), 70_000_000)
CONTEXT = Lesson(900, (64, 32, SUMMARY), 25_000_000)


def _rows_for(name: str, networks: dict[str, Network], labels: Array, run: Callable[[Judge], object]) -> Rows:
    """The features, labels and weights that reach a network in a run."""
    found = []

    def judge(called: str, features: Array, rows: Array) -> tuple[Array, Array]:
        if called in networks:
            return networks[called](features)
        if called == name:
            found.append((features.T, labels[rows]))
        # A network that is not trained yet finds nothing wrong.
        return np.zeros((SUMMARY, len(rows)), "f4"), np.eye(_CLASSES, 1, dtype="f4").repeat(len(rows), axis=1)

    run(judge)
    if not found:
        return np.empty((0, 0)), labels[:0], np.empty(0)
    features, labels = map(np.concatenate, zip(*found, strict=True))
    share = min(MOST_ROWS / max(len(labels), 1), 1.0)
    summit = labels == Kind.SUMMIT
    kept = (labels != UNSCORED) & (summit | (np.random.default_rng(len(labels)).random(len(labels)) < share))
    return np.clip(features[kept], -6e4, 6e4).astype("f2"), labels[kept], np.where(summit, share, 1.0)[kept]


def _fit(name: str, lesson: Lesson, gathered: Iterable[Rows]) -> Network:
    features, labels, weights = map(
        np.concatenate, zip(*(rows for rows in gathered if len(rows[0])), strict=True)
    )
    log.info("%s: %d rows of %d features", name, *features.shape)
    emphasis = np.ones(_CLASSES)
    emphasis[Kind.SUMMIT] = 5
    if lesson is SCREEN:
        labels, emphasis = (labels >= Kind.SUMMIT).astype("i1"), np.ones(2)
    return fit_network(features, labels, weights, lesson.hidden, emphasis, lesson.examples)


def _tile(survey: Practice, judge: Judge) -> Tile:
    look = survey.first_looks(judge)
    return Tile(look.points, look.suspects, judge)


def train_first_look(
    name: str, family: str, lesson: Lesson, first_seed: int, networks: dict[str, Network]
) -> None:
    def gather(seed: int) -> Rows:
        survey = practice_surveys(seed)[family]
        return _rows_for(
            name,
            networks,
            survey.labels(),
            survey.first_looks if family == "ordered" else partial(_tile, survey),
        )

    networks[name] = _fit(name, lesson, map(gather, range(first_seed, first_seed + lesson.surveys)))


def train_closer_looks(family: str, first_seed: int, networks: dict[str, Network]) -> None:
    held: list[tuple[Case, Array]] = []

    def cases() -> Iterator[tuple[Case, Array]]:
        for number in range(MAP.surveys):
            survey = practice_surveys(first_seed + number)[family]
            labels = survey.labels().astype("i1")
            for case in _tile(survey, judge_with(networks)).cases(survey.sign_assumed):
                if case.family == family:
                    yield case, labels
                    if number < CONTEXT.surveys:
                        held.append((case, labels))

    for look in LOOKS:
        name, (lesson, source) = f"{family} {look}", (CONTEXT, held) if held else (MAP, cases())
        networks[name] = _fit(
            name, lesson, (_rows_for(name, networks, labels, case.chances) for case, labels in source)
        )


def train_family(family: str) -> dict[str, Network]:
    networks: dict[str, Network] = {}
    if family == "ordered":
        train_first_look("swath screen", family, SCREEN, 0, networks)
        train_first_look("swath", family, SWATH, 10_000, networks)
    else:
        train_first_look("map screen", family, SCREEN, 0, networks)
    train_closer_looks(family, 20_000, networks)
    return networks


def train_cleaner(output: Path = SHIPPED) -> None:
    save_networks(output, train_family("ordered") | train_family("bare"))


if __name__ == "__main__":
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    train_cleaner()
