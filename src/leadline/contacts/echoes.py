"""A judged candidate, measured: where the object is on its side of the run, and how large."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from leadline.contacts.candidates import Candidates
from leadline.contacts.footprints import Footprint, rectangle
from leadline.contacts.model import STRUCTURE_UNIT, Verdicts
from leadline.contacts.outlines import REACH
from leadline.model.soundings import Array

#: More likely an object than not. Only such parts add to an object's extent.
SURE = 0.5
#: Metres of length from which an object is a structure of many parts.
LARGE = 6.0
#: The most that the last stage may change a height, as a logarithm.
MOST_RESCALED = 1.2
#: The share of that change which is made. The rest gains nothing in simulation, and spoils a clean shadow.
_HEEDED = 0.6
_MOST = np.array([2 * MOST_RESCALED, 6, 12, 5, 5, 1])
#: Metres by which the outline of a structure may pass the extent that the last stage gives it.
_SLACK = 1.0


@dataclass(frozen=True, kw_only=True, eq=False)
class Echo:
    """Lengths are in metres, or in the nominal ones of an image with no scale."""

    side: str
    score: float
    #: Points round it in plan: their distances along the strip, and their ground ranges.
    along: Array
    ground: Array
    #: The slant ranges of its first echo, of the start of its shadow and of the end.
    ranges: tuple[float, float, float]
    #: The distance along and the slant range to point at.
    mark: tuple[float, float]
    height: float
    height_is_minimum: bool
    casts_shadow: bool
    in_water_column: bool
    structure: bool
    coarse: bool
    #: The product of its peak and shadow scores.
    pairing: float = 0.0
    #: Once gathered: the sum of its fine echoes' scores, and the best of its coarse ones'.
    support: tuple[float, float] = (0.0, 0.0)
    #: From the image networks. Without them, there are no features and the size alone says what is mine-like.
    features: Array = field(default_factory=lambda: np.empty(0, "f4"))
    mine_like: float | None = None

    @cached_property
    def ends(self) -> tuple[float, float]:
        return float(self.along.min()), float(self.along.max())

    @cached_property
    def footprint(self) -> Footprint:
        return Footprint.of(self.ground, self.along)


def echoes_of(found: Candidates, verdicts: Verdicts, least: float) -> Iterator[Echo]:
    """One for each candidate that is believed in `least` or more."""
    for n in np.flatnonzero(verdicts.belief >= least):
        yield measure(
            found, int(n), float(verdicts.belief[n]), bool(verdicts.structure[n]), verdicts.sizes[n]
        )


def measure(found: Candidates, n: int, score: float, structure: bool, sizes: Array | None = None) -> Echo:
    """By its outline, or for a compact object by the `sizes` that the last stage gave it."""
    solids, cell, (row, peak, start) = found.solids, found.strip.cell, found.outlines.seeds[n]
    offsets, used = np.arange(-REACH, REACH + 1) * cell, solids.rows[n]
    sized = sizes is not None and bool(np.isfinite(sizes).all())
    taller, ahead, beyond, along, across, skew = (
        np.clip(sizes, -_MOST, _MOST) if sizes is not None else np.zeros(6)
    )
    if sized:
        # An outline can run on into a crest or a ledge.
        middle, slack = (ahead * STRUCTURE_UNIT, _SLACK) if structure else (ahead, cell)
        used = used & ((np.abs(offsets - middle) < np.exp(along) / 2 + slack) | (offsets == 0))
    else:
        structure = structure or used.sum() * cell > LARGE
    casts_shadow = bool(solids.casts_shadow[n])
    is_minimum = not casts_shadow or solids.shadow_end[n, used].max() >= found.strip.amplitude.shape[1] - 2
    height = solids.heights[n, used].max() * cell
    if sized and not structure:
        ground, forward = rectangle(np.exp(across), np.exp(along), skew)
        ground, forward = ground + solids.far[n, REACH] * cell + beyond, forward + ahead
        # A minimum is what the record proves, so it is left as measured.
        if not is_minimum:
            height = solids.height_at_seed[n] * cell * np.exp(_HEEDED * taller / 2)
    else:
        near, far = solids.near[n, used] * cell, solids.far[n, used] * cell
        if sized:
            middle, reach = solids.far[n, REACH] * cell + beyond * STRUCTURE_UNIT, np.exp(across) / 2 + _SLACK
            near, far = np.clip([near, far], middle - reach, middle + reach)
        ground = np.tile([*near, *np.maximum(far, near + cell)], 2)
        forward = np.concatenate([np.tile(offsets[used], 2) + edge * cell for edge in (-0.5, 0.5)])
    return Echo(
        side=found.side,
        score=score,
        along=forward + (row + 0.5) * cell,
        ground=ground,
        ranges=(
            float(solids.first_echo[n, used].min() * cell),
            float(solids.shadow_start[n, used].max() * cell),
            float(solids.shadow_end[n, used].max() * cell),
        ),
        mark=(float((row + 0.5) * cell), float(min(peak + 3, (peak + start + 1) / 2) * cell)),
        height=float(height),
        height_is_minimum=bool(is_minimum),
        casts_shadow=casts_shadow,
        in_water_column=bool(solids.in_water_column[n]),
        structure=bool(structure),
        coarse=found.strip.scale > 1,
        pairing=float(max(found.bank["peak score"][n], 0) * found.bank["shadow score"][n]),
    )
