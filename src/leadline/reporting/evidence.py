"""The soundings that the report shows, picked from the stream so that their number is bounded."""

from collections.abc import Sequence

import numpy as np

from leadline.model.places import DoubtfulPlace
from leadline.model.reasons import Reason
from leadline.model.soundings import Array, Soundings

PROFILED_PLACES = 12
_MOST_ON_MAP = 150_000
#: Of each verdict.
_MOST_IN_PROFILE = 1200

KEPT, REJECTED, OBJECT, DOUBTFUL = range(4)

#: `along` is in metres from the place. The soundings with the lowest `lot` are the ones shown.
_DOT = np.dtype([("along", "f4"), ("depth", "f4"), ("verdict", "u1"), ("lot", "f4")])
#: These have no position that means anything.
_UNPLACED = [Reason.NO_DETECTION.value, Reason.BAD_POSITION.value]


class Section:
    """The soundings in two narrow strips through a place: west to east, and south to north."""

    def __init__(self, place: DoubtfulPlace) -> None:
        self.place = place
        #: Half the length and half the width of a strip, in metres.
        self.reach = max(2 * place.radius, 1.5 * abs(place.height), 0.2 * abs(place.least_depth), 2.0)
        self.half_width = self.reach / 8
        self.strips = [np.empty(0, _DOT), np.empty(0, _DOT)]

    def add(self, soundings: Soundings) -> None:
        place, reach = self.place, self.reach
        rows = np.flatnonzero(
            (soundings.easting > place.easting - reach) & (soundings.easting < place.easting + reach)
        )
        rows = rows[np.abs(soundings.northing[rows] - place.northing) < reach]
        near = soundings[
            rows[~np.isin(soundings.reason[rows], _UNPLACED) & np.isfinite(soundings.depth[rows])]
        ]
        offsets = near.easting - place.easting, near.northing - place.northing
        dots = np.empty(len(near), _DOT)
        dots["depth"] = near.depth
        dots["verdict"] = np.select(
            [near.rejected, near.reason == Reason.POSSIBLE_OBJECT.value, near.reason == Reason.OBJECT.value],
            [REJECTED, DOUBTFUL, OBJECT],
            KEPT,
        )
        # Drawn from the position, so that the choice does not depend on the order of the files.
        dots["lot"] = (offsets[0] * 7919 + offsets[1] * 104_729) % 1
        for axis in range(2) if len(near) else ():
            dots["along"] = offsets[axis]
            held = np.concatenate([self.strips[axis], dots[np.abs(offsets[1 - axis]) < self.half_width]])
            held = held[np.argsort(held["lot"])]
            self.strips[axis] = np.concatenate(
                [held[held["verdict"] == kind][:_MOST_IN_PROFILE] for kind in range(4)]
            )


class Evidence:
    def __init__(self, places: Sequence[DoubtfulPlace], rejected: int) -> None:
        self.sections = [Section(place) for place in places[:PROFILED_PLACES]]
        #: The map shows one rejected sounding in this many.
        self.stride = rejected // _MOST_ON_MAP + 1
        self._rejected = [np.empty((3, 0))]

    def add(self, soundings: Soundings) -> None:
        rows = np.flatnonzero(soundings.rejected)[:: self.stride]
        rows = rows[~np.isin(soundings.reason[rows], _UNPLACED)]
        self._rejected.append(
            np.array([soundings.easting[rows], soundings.northing[rows], soundings.reason[rows]])
        )
        for section in self.sections:
            section.add(soundings)

    def rejected(self) -> Array:
        """Easting, northing and reason, as three rows."""
        return np.hstack(self._rejected)
