"""How common echoes like a candidate's are round it. One of hundreds alike is the seabed's own."""

from collections.abc import Iterator, Mapping

import numpy as np

from leadline.contacts.geometry import Solids
from leadline.contacts.outlines import Outlines
from leadline.contacts.windows import Ellipses
from leadline.model.soundings import Array

#: In cells.
_NEAR, _FAR = 50, 160
_AT_A_TIME = 128
_COMPARED = ("target score", "peak score", "height", "highlight ellipse: most")


def neighbour_features(
    outlines: Outlines, solids: Solids, shadow: Ellipses, bank: Mapping[str, Array]
) -> Iterator[tuple[str, Array]]:
    row, column = outlines.seeds[:, 0].astype("f4"), outlines.seeds[:, 2].astype("f4")
    reach = solids.rows.sum(axis=1) / 2 + 3
    first, last = solids.mean(solids.first_echo) - 12, solids.mean(solids.shadow_end) + 3
    lean = np.arctan(shadow.both / shadow.along)
    found: dict[str, Array] = {}
    order = np.argsort(row, kind="stable")
    for start in range(0, len(order), _AT_A_TIME):
        own = order[start : start + _AT_A_TIME]
        low, high = np.searchsorted(row[order], [row[own[0]] - _FAR, row[own[-1]] + _FAR + 1])
        others = order[low:high]
        along, across = row[others] - row[own, None], column[others] - column[own, None]
        same = np.abs(along - shadow.row[own, None]) < reach[own, None]
        same &= (column[others] > first[own, None]) & (column[others] < last[own, None])
        same |= others == own[:, None]
        distance = np.where(same, np.inf, along**2 + across**2)
        rival = outlines.target[others] > 0.7 * outlines.target[own, None]
        values = {
            "parts": same.sum(axis=1),
            "nearest rival": np.sqrt(np.where(rival, distance, np.inf).min(axis=1).clip(0, _FAR**2)) / 20,
            "rivals at the same range": (rival & (distance < _FAR**2) & (np.abs(across) < 8)).sum(axis=1),
            "rivals on the same pings": (rival & ~same & (np.abs(along) < 3)).sum(axis=1),
        }
        for name, radius in (("near", _NEAR), ("far", _FAR)):
            within = distance < radius**2
            values[f"{name} candidates"] = within.sum(axis=1)
            values[f"{name} rivals"] = (within & rival).sum(axis=1)
            parallel = np.abs(lean[others] - lean[own, None]) < 0.25
            values[f"{name} parallel rivals"] = (within & rival & parallel).sum(axis=1)
            for compared in _COMPARED:
                theirs, count = np.maximum(bank[compared][others], 0) * within, within.sum(axis=1) + 1
                mine = np.maximum(bank[compared][own], 0) + 0.5
                values[f"{compared} over the {name} best"] = 3 * np.log(mine / (theirs.max(axis=1) + 0.5))
                values[f"{compared} over the {name} mean"] = 3 * np.log(
                    mine / (theirs.sum(axis=1) / count + 0.5)
                )
        for name, value in values.items():
            found.setdefault(name, np.zeros(len(row), "f4"))[own] = value
    return iter(found.items())
