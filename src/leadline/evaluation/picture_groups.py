"""Which pictures show the same ground: as a groups.tsv says, or as their speckle shows."""

import re
from collections import deque
from collections.abc import Iterator, Sequence
from functools import cache, reduce
from pathlib import Path

import numpy as np

from leadline.formats.sidescan.pictures import read_brightness
from leadline.formats.small_text import read_text
from leadline.model.labels import LabelledPicture
from leadline.model.progress import Progress, silent
from leadline.model.soundings import Array

#: Pixels a side at which pictures are compared.
_SIDE = 128
#: A correlation times the root of the pixels in common. Other ground stays under 13, an overlap of a fifth
#: gives 25 and a copy 128.
_OVERLAP, _COPY = 18, 50
#: Pictures are compared a block at a time, with this many blocks before them in order of path.
_BLOCK, _BLOCKS_BACK = 64, 24


def group_names(pictures: Sequence[LabelledPicture], progress: Progress = silent) -> list[str]:
    listed = cache(_listed)
    names = [listed(one.path.parent).get(one.path.stem.lower(), "") for one in pictures]
    if all(names):
        return names
    from scipy.cluster.hierarchy import DisjointSet

    groups = DisjointSet(range(len(pictures)))
    first: dict[str, int] = {}
    for number, (picture, name) in enumerate(zip(pictures, names, strict=True)):
        # Roboflow names each altered copy NAME.rf.HASH.
        for key in filter(None, (name, picture.digest, picture.path.name.rpartition(".rf.")[0])):
            groups.merge(first.setdefault(key, number), number)
    # Overlaps can chain all the frames of a line. Such a chain is cut, or nothing could be kept for a test.
    largest = max(len(pictures) // 2, 2)
    for in_part, one, other in sorted(_links([picture.path for picture in pictures], progress)):
        if not in_part or groups.subset_size(one) + groups.subset_size(other) <= largest:
            groups.merge(one, other)
    for subset in groups.subsets():
        for number in subset:
            names[number] = f"{pictures[min(subset)].path.stem} ({min(subset) + 1})"
    return names


def _listed(folder: Path) -> dict[str, str]:
    """By stem, from the nearest groups.tsv. Its folder is in each name, as two sets may count from 0."""
    file = next(filter(Path.is_file, (above / "groups.tsv" for above in (folder, *folder.parents))), None)
    if file is None:
        return {}
    rows = ([cell.strip(' "') for cell in re.split(r"[\t,;]", line)] for line in read_text(file).splitlines())
    return {
        Path(row[0]).stem.lower(): f"{file.parent.as_posix()}/{row[1]}" for row in rows if row[1:] and row[1]
    }


def _links(paths: list[Path], progress: Progress) -> Iterator[tuple[bool, int, int]]:
    """Pairs that match at some shift along the track, as they are or flipped; and whether only in part."""
    from scipy import fft

    in_common = np.maximum(np.abs(_SIDE - np.arange(2 * _SIDE)), 4) * _SIDE
    scale = (in_common**-0.5).astype("f4")[:, None, None]
    earlier: deque[tuple[int, Array]] = deque(maxlen=_BLOCKS_BACK + 1)
    for start in range(0, len(paths), _BLOCK):
        progress("Looking for repeated ground", start / len(paths))
        block = np.array([_speckle(path) for path in paths[start : start + _BLOCK]])
        flips = block, block[:, ::-1], block[:, :, ::-1], block[:, ::-1, ::-1]
        spectra = [fft.rfft(flip.transpose(1, 2, 0), 2 * _SIDE, axis=0) for flip in flips]
        earlier.append((start, spectra[0].conj().transpose(0, 2, 1).copy()))
        for before, others in earlier:
            match = reduce(np.maximum, (fft.irfft(others @ one, axis=0) for one in spectra)) * scale
            copies = match[in_common > 0.6 * _SIDE**2].max(axis=0) > _COPY
            for one, other in np.argwhere(match.max(axis=0) > _OVERLAP).tolist():
                yield not copies[one, other], before + one, start + other


def _speckle(path: Path) -> Array:
    """Fine texture at even contrast, without the bands along and across the track that all frames share."""
    from PIL import Image
    from scipy.ndimage import gaussian_filter, gaussian_filter1d

    small = Image.fromarray(read_brightness(path)).resize((_SIDE, _SIDE), Image.Resampling.BILINEAR)
    values = np.sqrt(np.asarray(small))
    for axis in (0, 1):
        values = values - gaussian_filter1d(values, 1.5, axis)
    values /= np.sqrt(gaussian_filter(values**2, 2)) + 0.1 * values.std() + 1e-3
    values[:2] = values[-2:] = 0
    return np.asarray(values / max(values.std(), 0.1), "f4")
