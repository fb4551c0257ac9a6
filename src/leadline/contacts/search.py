"""The whole chain, from a piece of imagery to its sightings, and from all sightings to the list."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from leadline.contacts.candidates import find_candidates
from leadline.contacts.echoes import Echo, find_echoes
from leadline.contacts.lines import seen_on, strips_of
from leadline.contacts.listing import list_contacts
from leadline.contacts.model import Bank, ContactModel
from leadline.contacts.mosaics import MosaicTile, sightings_in
from leadline.contacts.sightings import Seen
from leadline.contacts.strip import Strip
from leadline.model.contacts import Contact
from leadline.model.soundings import Array
from leadline.sidescan.prepared import PreparedRun

#: A sighting this faint may still be borne out by another line.
FAINTEST = 0.01


def _by_target_score(_model: ContactModel, bank: Bank) -> Array:
    """A ranking, not a probability."""
    return np.asarray(1 / (1 + (9 / np.maximum(bank["target score"], 0.1)) ** 4))


METHODS: dict[str, Callable[[ContactModel, Bank], Array]] = {
    "default": ContactModel.judge,
    "perceptron": lambda model, bank: model.stages[0].confidence(bank),
    "cfar": _by_target_score,
}


@dataclass(frozen=True)
class Search:
    model: ContactModel
    method: str = "default"
    min_score: float = 0.5

    def look(self, run: PreparedRun) -> Seen:
        """A pure function of one run, safe on threads."""
        return seen_on(run, self._echoes(strips_of(run)))

    def look_at_tile(self, tile: MosaicTile) -> Seen:
        return Seen(tile.source, list(sightings_in(tile, lambda strip: self._echoes({"starboard": strip}))))

    def contacts(self, seen: Sequence[Seen]) -> list[Contact]:
        """Ranked, surest first."""
        return list_contacts(seen, self.model.referee if self.method == "default" else None, self.min_score)

    def _echoes(self, strips: Mapping[str, Strip]) -> list[Echo]:
        judge, least = METHODS[self.method], min(self.min_score, FAINTEST)
        return find_echoes(find_candidates(strips), lambda bank: judge(self.model, bank), self.model.sizer, least)
