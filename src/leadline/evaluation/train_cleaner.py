"""Train the shipped cleaner, on simulation alone: `python -m leadline.evaluation.train_cleaner`.

Each network learns from what those before it let through, so they are trained in the order they run.
"""

import contextlib
import logging
from collections.abc import Callable, Iterable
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
from leadline.survey.workers import in_order

log = logging.getLogger("leadline")

#: Seeds from here up are kept for validation and tests.
FIRST_HELD_OUT = 100_000
#: So that a stormy survey does not outweigh a hundred calm ones.
MOST_ROWS = 5000
Rows = tuple[Array, Array, Array]


@dataclass(frozen=True)
class Lesson:
    surveys: int
    hidden: tuple[int, ...]
    examples: int


SCREEN = Lesson(250, (24, 12), 6_000_000)
SWATH = Lesson(900, (128, 64, SUMMARY), 25_000_000)
MAP = Lesson(1200, (128, 64, SUMMARY), 25_000_000)
CONTEXT = Lesson(MAP.surveys, (64, 32, SUMMARY), 12_000_000)


class _UntrainedError(Exception):
    """Ends a run at the network that is to be trained."""


def _rows_for(name: str, networks: dict[str, Network], labels: Array, run: Callable[[Judge], object]) -> Rows:
    """The features, labels and weights that reach a network in a run."""
    found = []

    def judge(called: str, features: Array, rows: Array) -> tuple[Array, Array]:
        if called != name:
            return networks[called](features)
        found.append((features, labels[rows]))
        raise _UntrainedError

    with contextlib.suppress(_UntrainedError):
        run(judge)
    features, labels = found[0] if found else (np.empty((0, 0)), labels[:0])
    share = min(MOST_ROWS / max(len(labels), 1), 1.0)
    summit = labels == Kind.SUMMIT
    kept = (labels != UNSCORED) & (summit | (np.random.default_rng(len(labels)).random(len(labels)) < share))
    return np.clip(features[kept], -6e4, 6e4).astype("f2"), labels[kept], np.where(summit, share, 1.0)[kept]


def _fit(name: str, lesson: Lesson, gathered: Iterable[Rows]) -> Network:
    features, labels, weights = map(
        np.concatenate, zip(*(rows for rows in gathered if len(rows[0])), strict=True)
    )
    log.info("%s: %d rows of %d features", name, *features.shape)
    emphasis = np.ones(len(Kind) + len(FAULTS))
    emphasis[Kind.SUMMIT] = 8
    if lesson is SCREEN:
        labels, emphasis = np.minimum(labels, 1), np.ones(2)
    return fit_network(features, labels, weights, lesson.hidden, emphasis, lesson.examples)


def _tile(survey: Practice, judge: Judge) -> Tile:
    return Tile(*survey.first_looks(judge), judge)


def train_first_look(
    name: str, family: str, lesson: Lesson, first_seed: int, networks: dict[str, Network]
) -> None:
    def gather(seed: int) -> Rows:
        survey = practice_surveys(seed)[family]
        return _rows_for(name, networks, survey.labels(), partial(_tile, survey))

    networks[name] = _fit(name, lesson, in_order(gather, range(first_seed, first_seed + lesson.surveys), 1))


def train_closer_looks(family: str, first_seed: int, networks: dict[str, Network]) -> None:
    def cases(seed: int) -> list[tuple[Case, Array]]:
        survey = practice_surveys(seed)[family]
        found = _tile(survey, judge_with(networks)).cases(survey.sign_assumed)
        return [(case, survey.labels().astype("i1")) for case in found if case.family == family]

    held = [case for found in map(cases, range(first_seed, first_seed + MAP.surveys)) for case in found]
    for look, lesson in zip(LOOKS, (MAP, CONTEXT, CONTEXT), strict=True):
        name = f"{family} {look}"
        networks[name] = _fit(
            name, lesson, (_rows_for(name, networks, labels, case.chances) for case, labels in held)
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
