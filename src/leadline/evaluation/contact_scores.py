"""A contact list against the truth. The rules are set out in docs/simulator.md."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from leadline.model.contacts import Contact
from leadline.simulation.planted import Planted

#: Metres from an object's footprint within which a contact is of it. Its height is added, up to a limit,
#: because a top is heard nearer than it stands.
RADIUS, LAYOVER = 2.0, 5.0


@dataclass(frozen=True)
class Scores:
    """Of one scene or many."""

    #: Each object that counts, with its contact or None.
    objects: list[tuple[Planted, Contact | None]]
    #: Contacts of nothing, and further contacts of an object that has one.
    stray: list[Contact]
    duplicates: list[Contact]
    #: First contacts of real objects that do not count: neither found nor false.
    excused: list[Contact]

    @property
    def pairs(self) -> list[tuple[Planted, Contact]]:
        return [(thing, contact) for thing, contact in self.objects if contact]

    @property
    def found(self) -> float:
        return len(self.pairs) / max(len(self.objects), 1)

    @property
    def false(self) -> int:
        return len(self.stray) + len(self.duplicates)

    @property
    def false_share(self) -> float:
        return self.false / max(self.false + len(self.pairs), 1)

    @property
    def position_error(self) -> float:
        """The median, in metres."""
        return _median([position_error(thing, contact) for thing, contact in self.pairs])

    @property
    def height_error(self) -> float:
        """The median, as a share of the height. A contact with no height is wholly wrong."""
        return _median([abs((contact.height or 0) / thing.height - 1) for thing, contact in self.pairs])

    def above(self, least: float) -> "Scores":
        """The scores that the list would have had if cut at this confidence."""
        objects = [(thing, one if one and one.score >= least else None) for thing, one in self.objects]
        lists = self.stray, self.duplicates, self.excused
        return Scores(objects, *([one for one in contacts if one.score >= least] for contacts in lists))


def position_error(thing: Planted, contact: Contact) -> float:
    return math.dist((thing.easting, thing.northing), _position(contact))


def score(contacts: Iterable[Contact], objects: Sequence[Planted]) -> Scores:
    """Going down the list by confidence, each contact is of the nearest object within reach, or of none."""
    matched: dict[int, Contact] = {}
    stray, duplicates = [], []
    for contact in sorted(contacts, key=lambda contact: -contact.score):
        gaps = [float(thing.distance(*_position(contact))) for thing in objects]
        near = [
            number for number, gap in enumerate(gaps) if gap <= RADIUS + min(objects[number].height, LAYOVER)
        ]
        if not near:
            stray.append(contact)
        elif matched.setdefault(min(near, key=gaps.__getitem__), contact) is not contact:
            duplicates.append(contact)
    counted = [(thing, matched.get(number)) for number, thing in enumerate(objects) if thing.counted]
    excused = [contact for number, contact in matched.items() if not objects[number].counted]
    return Scores(counted, stray, duplicates, excused)


def together(scenes: Iterable[Scores]) -> Scores:
    total = Scores([], [], [], [])
    for scene in scenes:
        for name, entries in vars(scene).items():
            getattr(total, name).extend(entries)
    return total


def _position(contact: Contact) -> tuple[float, float]:
    if contact.easting is None or contact.northing is None:
        return math.nan, math.nan
    return contact.easting, contact.northing


def _median(values: Sequence[float]) -> float:
    return float(np.median(values)) if values else math.nan
