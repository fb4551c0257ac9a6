"""From depths of one place to a pair that is fit to learn from and to score on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from leadline.model.errors import InputError
from leadline.model.soundings import Array
from leadline.upscaling.blocks import spread
from leadline.upscaling.filler import blurred_filler
from leadline.upscaling.holes import bridged
from leadline.upscaling.interpolation import block_means
from leadline.upscaling.method import Pair
from leadline.upscaling.offsets import measured_shift, moved

#: Coarse cells with measured depths, below which nothing can be both learnt and tested.
FEWEST_CELLS = 400
#: A misfit below this share of the relief within cells means that the coarse cells are means.
_SAME = 0.02


class Offset(NamedTuple):
    """Metres by which the coarse grid shows the seabed further east, north and down than the fine one."""

    east: float
    north: float
    down: float

    def __str__(self) -> str:
        ways = ("west", "east"), ("south", "north"), ("shallower", "deeper")
        east, north, down = (way[metres >= 0] for metres, way in zip(self, ways, strict=True))
        across = f"{abs(self.east):,.0f} m {east}, {abs(self.north):,.0f} m {north}"
        return f"{across} and {abs(self.down):,.1f} m {down}"


@dataclass(frozen=True)
class Region:
    """A pair, with what was done to make it."""

    name: str
    pair: Pair
    #: Metres across and down a fine cell.
    spacing: tuple[float, float]
    #: Fine cells that were left out, by reason.
    masked: Mapping[str, int]
    #: Already removed. None if the coarse cells are means.
    offset: Offset | None = None
    #: Counted from 1, where a large grid comes in several.
    piece: int = 0

    @property
    def title(self) -> str:
        return f"{self.name} (piece {self.piece})" if self.piece else self.name

    @property
    def cell(self) -> float:
        """Metres along a square with the area of a coarse cell."""
        return float(np.sqrt(np.prod(self.spacing))) * self.pair.factor

    @property
    def cells(self) -> int:
        """The fine cells that hold truth."""
        return int(np.isfinite(self.pair.fine).sum())

    @property
    def coarse_cells(self) -> int:
        return self.cells // self.pair.factor**2

    def __str__(self) -> str:
        parts = [f"{self.cells:,} fine cells under coarse ones of {self.cell:,.0f} m, x{self.pair.factor}"]
        if self.offset:
            parts.append(f"the coarse grid lay {self.offset}, which was removed")
        if masked := ", ".join(f"{count:,} {reason}" for reason, count in self.masked.items() if count):
            parts.append(f"left out {masked}")
        return f"{self.title}: {'; '.join(parts)}"


class Masking(NamedTuple):
    #: Fine cells no deeper than this are left out: by default, land.
    least_depth: float = 0.0
    filler: bool = True


def from_means(name: str, fine: Array, factor: int, spacing: tuple[float, float], masking: Masking) -> Region:
    """A fine grid with its own block means. Rows and columns that fill no block are dropped."""
    fine = fine[: len(fine) // factor * factor, : fine.shape[1] // factor * factor]
    if not fine.size:
        raise too_few(name, 0)
    return _masked(name, Pair(block_means(fine, factor), fine, True), spacing, masking)


def from_products(
    name: str, coarse: Array, fine: Array, spacing: tuple[float, float], masking: Masking
) -> Region:
    """Two products with the same outer edges. The fine one is moved onto the coarse one."""
    factor = len(fine) // len(coarse)
    means = block_means(fine, factor)
    shared = np.isfinite(means + coarse)
    if not shared.any():
        raise too_few(name, 0)
    check_alike(name, coarse[shared], means[shared])
    within = fine.reshape(len(coarse), factor, -1, factor).var((1, 3))[shared].mean()
    if np.mean((coarse - means)[shared] ** 2) <= _SAME**2 * within:
        return _masked(name, Pair(coarse, fine, True), spacing, masking)
    # Filler is told by its texture, so it is found before the grid is resampled once more.
    filler = blurred_filler(fine) if masking.filler else np.zeros(fine.shape, bool)
    rows, columns = shift = measured_shift(coarse, np.where(fine > 0, fine, np.nan))
    fine = moved(fine, shift)
    filler = np.roll(filler, (round(rows), round(columns)), (0, 1))
    region = _masked(name, Pair(coarse, fine, False), spacing, masking, filler)
    truth = region.pair.fine
    differences = (spread(bridged(coarse), factor) - truth)[np.isfinite(truth)]
    down = float(differences.mean(dtype="f8")) if len(differences) else 0.0
    offset = Offset(columns * spacing[0], -rows * spacing[1], down)
    return Region(name, Pair(coarse, truth + np.float32(down), False), spacing, region.masked, offset)


def require_cells(regions: Sequence[Region]) -> None:
    cells = sum(region.coarse_cells for region in regions)
    if cells < FEWEST_CELLS:
        raise too_few(", ".join(dict.fromkeys(region.name for region in regions)), cells)


def too_few(name: str, cells: int) -> InputError:
    return InputError(
        f"{name}: measured seabed covers {cells:,} coarse cells, too few to learn from; "
        f"give at least {FEWEST_CELLS}, or use a smaller factor"
    )


def _masked(
    name: str, pair: Pair, spacing: tuple[float, float], masking: Masking, filler: Array | None = None
) -> Region:
    if filler is None:
        filler = blurred_filler(pair.fine) if masking.filler else np.zeros(pair.fine.shape, bool)
    shallow = f"no deeper than {masking.least_depth:g} m" if masking.least_depth else "on land"
    reasons = {
        "under holes": spread(np.isnan(pair.coarse), pair.factor),
        shallow: pair.fine <= masking.least_depth,
        "of blurred filler": filler,
    }
    fine, masked = pair.fine.astype("f4"), {}
    for reason, cells in reasons.items():
        masked[reason] = int(np.isfinite(fine[cells]).sum())
        fine[cells] = np.nan
    return Region(name, pair._replace(fine=fine), spacing, masked)


def check_alike(name: str, coarse: Array, means: Array) -> None:
    apart, turned = np.abs(coarse - means).mean(), np.abs(coarse + means).mean()
    if turned < apart / 2:
        raise InputError(
            f"{name}: the fine and coarse grids have opposite signs; leave out --positive, or correct the "
            "'positive' attribute or the band name of the one that is wrong"
        )
    fine_size, coarse_size = np.abs(means).mean(), np.abs(coarse).mean()
    if max(fine_size, coarse_size) > 1.7 * min(fine_size, coarse_size) + 20:
        raise InputError(
            f"{name}: depths average {fine_size:,.0f} m in the fine grid but {coarse_size:,.0f} m in the "
            "coarse one; check the units and CRS of both"
        )
