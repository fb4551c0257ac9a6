"""What every reader of soundings provides."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from pathlib import Path
from typing import ClassVar, Literal

from leadline.model.errors import InputError
from leadline.model.soundings import TABLE_COLUMNS, Soundings

Positive = Literal["up", "down"]

#: About this many soundings a block, so that memory follows the block and not the file.
BLOCK_SOUNDINGS = 1 << 18
#: No sea is deeper and no river higher, in metres; a value past this is missing or damaged.
GREATEST_DEPTH = 12_000.0


class EmptyInputError(InputError):
    """A file holds no soundings, so a survey can go on without it."""


def no_soundings(path: Path) -> EmptyInputError:
    return EmptyInputError(f"{path}: holds no soundings; check that it was logged and copied whole")


class Source(ABC):
    """One input file. Opening is cheap and holds no file open; `blocks` does the reading."""

    format: ClassVar[str]

    def __init__(self, path: Path, positive: Positive | None = None) -> None:
        self.path = path
        self.positive = positive
        #: The line's name, for files that do not name their lines themselves.
        self.name = path.stem
        #: The user's word on the CRS, for a file that states none. Set before any other call.
        self.assumed_crs: str | None = None
        #: The share of the file that `blocks` has passed, for progress.
        self.share_read = 0.0

    @abstractmethod
    def native_crs(self) -> str | None:
        """The CRS of the file's positions; None for metres in an unnamed system."""

    @abstractmethod
    def position(self) -> tuple[float, float] | None:
        """A typical (x, y) in the native CRS, safe from a wild fix; None if the file has none."""

    @abstractmethod
    def blocks(self, crs: str | None) -> Iterator[Soundings]:
        """Every sounding in file order, positioned in `crs`. The blocks of a line have the same columns."""

    def columns(self) -> frozenset[str]:
        """The columns that the blocks may have, so that a writer can lay out its table first."""
        return frozenset(TABLE_COLUMNS)

    def sign_assumed(self) -> bool:
        """Whether the blocks will have `sign_assumed` set."""
        return False

    def assumptions(self) -> tuple[str, ...]:
        """What the file left unsaid and was guessed, each with the way to say otherwise."""
        return ()

    def by_leadline(self) -> bool:
        """Whether this is a table that Leadline wrote."""
        return False
