"""One row a format. A reader or writer is imported only when a file needs it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

from leadline.formats import signatures
from leadline.formats.source import EmptyInputError, Positive, Source
from leadline.formats.table_plan import TablePlan
from leadline.formats.text_stream import PACKED_SUFFIXES, is_packed, unpacked_name
from leadline.model.errors import InputError, UnknownFormatError
from leadline.model.soundings import Soundings

Writer = Callable[[Path, Iterable[Soundings], TablePlan], None]


@dataclass(frozen=True)
class Format:
    title: str
    suffixes: tuple[str, ...]
    #: Whether a file's first 4 KB are in this format; None if only the extension can tell.
    matches: Callable[[bytes], bool] | None
    #: As "module.name" within this package.
    reader: str
    writer: str | None = None


_TEXT_SUFFIXES = (".xyz", ".txt", ".tsv", ".tab", ".asc", ".ascii", ".dat", ".pts", ".xyzi", ".prn")
_TEXT = Format("text", (*_TEXT_SUFFIXES, *PACKED_SUFFIXES), None, "text.TextSource")

FORMATS = (
    Format(
        "Parquet",
        (".parquet",),
        lambda head: head[:4] == b"PAR1",
        "parquet.ParquetSource",
        "parquet_writer.write_parquet",
    ),
    Format(
        "LAS", (".laz", ".las"), lambda head: head[:4] == b"LASF", "las.LasSource", "las_writer.write_las"
    ),
    Format("GSF", (".gsf",), signatures.is_gsf, "gsf.GsfSource"),
    Format("Kongsberg .kmall", (".kmall",), signatures.is_kmall, "kmall.KmallSource"),
    Format("Kongsberg .all", (".all",), signatures.is_all, "kongsberg_all.AllSource"),
    Format("CSV", (".csv",), None, "text.TextSource", "csv_writer.write_csv"),
    _TEXT,
)

_VENDOR_FORMATS = {
    ".s7k": "Teledyne s7k",
    ".7k": "Teledyne s7k",
    ".pds": "Teledyne PDS",
    ".hsx": "HYPACK HSX",
    ".hs2": "HYPACK HS2",
    ".hs2x": "HYPACK HS2x",
    ".xtf": "XTF",
    ".jsf": "EdgeTech JSF",
    ".db": "QINSy",
    ".qpd": "QPS QPD",
    ".sbd": "EIVA SBD",
    ".xse": "ELAC XSE",
    ".83p": "Imagenex 83P",
    ".sxr": "Bathyswath",
    ".r2sc": "R2Sonic",
}


def open_source(path: Path, positive: Positive | None = None, *, named: bool = True) -> Source:
    """The reader for a file, by its content and then its extension.

    A file that the user `named` may be text under any extension; one met in a folder may not.
    """
    source: Source = _load(_format_of(path, named).reader)(path, positive)
    return source


def writer_for(path: Path) -> Writer | None:
    row = next((row for row in FORMATS if path.suffix.lower() in row.suffixes), None)
    return _load(row.writer) if row and row.writer else None


def written_suffixes() -> list[str]:
    return [suffix for row in FORMATS if row.writer for suffix in row.suffixes]


def _format_of(path: Path, named: bool) -> Format:
    with path.open("rb") as file:
        head = file.read(4096)
    if not head:
        raise EmptyInputError(f"{path}: the file is empty; check that it was copied whole")
    for row in FORMATS:
        if row.matches and row.matches(head):
            return row
    suffix = Path(unpacked_name(path)).suffix.lower() or path.suffix.lower()
    if suffix in _VENDOR_FORMATS:
        raise UnknownFormatError(
            f"{path}: Leadline does not read {_VENDOR_FORMATS[suffix]} files; export GSF and give that"
        )
    by_suffix = next((row for row in FORMATS if suffix in row.suffixes), None)
    if by_suffix and by_suffix.matches and is_packed(head):
        raise InputError(f"{path}: only text is read compressed; unpack this {by_suffix.title} file first")
    if by_suffix or named:
        return by_suffix or _TEXT
    raise UnknownFormatError(f"{path}: not a file of soundings")


def _load(name: str) -> Any:
    module, member = name.split(".")
    return getattr(import_module(f"leadline.formats.{module}"), member)
