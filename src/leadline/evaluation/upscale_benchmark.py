"""The two tests of Nock and others: five folds within a region, and training on other regions."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from leadline.evaluation.upscale_scores import Errors, errors_of, scores, summary
from leadline.model.errors import InputError
from leadline.model.progress import Progress, silent
from leadline.model.soundings import Array
from leadline.upscaling.blocks import FOLDS, spatial_folds, spread
from leadline.upscaling.holes import bridged
from leadline.upscaling.method import Pair, Upscaler
from leadline.upscaling.pairs import Region

#: About how many fine cells lie along a picture of the relief, and the fewest coarse ones.
_VIEW, _LEAST_VIEW = 192, 20


class Entrants(NamedTuple):
    """The methods in a test, by name."""

    #: Those that need no training, for a pair's factor and kind of coarse cells.
    ready: Callable[[Pair], Mapping[str, Upscaler]]
    taught: Callable[[Sequence[Pair]], Iterator[tuple[str, Upscaler]]]


class Split(NamedTuple):
    training: Sequence[Region]
    tested: Sequence[Region]


@dataclass
class Results:
    rows: list[dict[str, Any]] = field(default_factory=list)
    #: For each row, the same piece of ground as measured, as the coarse grid has it, and by each method.
    views: list[dict[str, Array]] = field(default_factory=list)

    def figures(self) -> dict[str, Any]:
        return {"summary": summary(self.rows), "regions": self.rows}


def internal_test(regions: Sequence[Region], entrants: Entrants, progress: Progress = silent) -> Results:
    """Each fifth of a region is predicted by models that learnt from the rest of it."""
    results = Results()
    for number, region in enumerate(regions):
        coarse, pieced = bridged(region.pair.coarse), dict[str, Array]()
        for fold, (training, held) in enumerate(spatial_folds(region.pair)):
            progress("Five folds", (number + fold / FOLDS) / len(regions))
            for name, upscaler in _taught(entrants, [training], region.title):
                predicted = _predicted(upscaler, coarse)
                np.copyto(pieced.setdefault(name, predicted), predicted, where=held)
        _add(results, region, entrants, iter(pieced.items()), "its other folds")
    return results


def external_test(splits: Sequence[Split], entrants: Entrants, progress: Progress = silent) -> Results:
    results = Results()
    for number, (training, tested) in enumerate(splits):
        progress("Across regions", number / len(splits))
        names = ", ".join(dict.fromkeys(region.name for region in training))
        upscalers = dict(_taught(entrants, [region.pair for region in training], names))
        for region in tested:
            coarse = bridged(region.pair.coarse)
            predictions = ((name, _predicted(each, coarse)) for name, each in upscalers.items())
            _add(results, region, entrants, predictions, names)
    return results


def region_splits(regions: Sequence[Region], pairwise: bool) -> list[Split]:
    """Up to five folds of regions, or each alone against the others. A grid's pieces stay together."""
    names = list(dict.fromkeys(region.name for region in regions))
    count = len(names) if pairwise else min(len(names), FOLDS)
    splits = []
    for fold in range(count if count > 1 else 0):
        own = [region for region in regions if region.name in names[fold::count]]
        others = [region for region in regions if region.name not in names[fold::count]]
        splits.append(Split(own, others) if pairwise else Split(others, own))
    return splits


def _taught(entrants: Entrants, pairs: Sequence[Pair], source: str) -> Iterator[tuple[str, Upscaler]]:
    try:
        yield from entrants.taught(pairs)
    except InputError as error:
        raise InputError(f"{source}: {error}") from error


def _predicted(upscaler: Upscaler, coarse: Array) -> Array:
    """The depths, and then the band's half-width if the method gives one."""
    with_band = getattr(upscaler, "with_band", None)
    return np.array(with_band(coarse) if with_band else [upscaler(coarse)])


def _add(
    results: Results, region: Region, entrants: Entrants, taught: Iterator[tuple[str, Array]], source: str
) -> None:
    pair, coarse, errors = region.pair, bridged(region.pair.coarse), dict[str, Errors]()
    place = _roughest(pair)
    view = {"measured": pair.fine[place], "coarse": spread(pair.coarse, pair.factor)[place].copy()}
    ready = ((name, _predicted(each, coarse)) for name, each in entrants.ready(pair).items())
    for predictions in ready, taught:
        for name, predicted in predictions:
            errors[name], view[name] = errors_of(pair, *predicted), predicted[0][place].copy()
    results.rows.append({"region": region.title, "trained_on": source, "methods": scores(errors)})
    results.views.append(view)


def _roughest(pair: Pair) -> tuple[slice, slice]:
    """The square of fine cells in which the most relief was measured. No method has a say in it."""
    from scipy.ndimage import uniform_filter

    factor = pair.factor
    sides = [min(max(_VIEW // factor, _LEAST_VIEW), size) for size in pair.coarse.shape]
    relief = np.sqrt(np.nan_to_num(pair.fine.reshape(len(pair.coarse), factor, -1, factor).std((1, 3))))
    totals = uniform_filter(relief, sides, mode="constant")
    middle = np.unravel_index(totals.argmax(), totals.shape)
    rows, columns = (
        slice((start := min(max(int(at) - side // 2, 0), size - side)) * factor, (start + side) * factor)
        for at, side, size in zip(middle, sides, totals.shape, strict=True)
    )
    return rows, columns
