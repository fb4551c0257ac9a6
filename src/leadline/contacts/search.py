"""The whole chain, from a piece of imagery to its sightings, and from all sightings to the list."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from leadline.contacts.candidates import Candidates, coarsened, find_candidates
from leadline.contacts.echoes import Echo, echoes_of
from leadline.contacts.gathering import gather
from leadline.contacts.lines import seen_on, strips_of
from leadline.contacts.listing import list_contacts
from leadline.contacts.model import ContactModel, Verdicts
from leadline.contacts.mosaics import MosaicTile, sightings_in
from leadline.contacts.sightings import Seen
from leadline.contacts.strip import Strip
from leadline.contacts.structures import structures_on
from leadline.model.contacts import Contact
from leadline.sidescan.prepared import PreparedRun

#: A sighting this faint may still be borne out by another line.
FAINTEST = 0.02


def _by_target_score(_model: ContactModel, found: Candidates) -> Verdicts:
    """A ranking, not a probability."""
    return Verdicts.unmeasured(1 / (1 + (11 / np.maximum(found.outlines.target, 0.1)) ** 4))


METHODS: dict[str, Callable[[ContactModel, Candidates], Verdicts]] = {
    "default": lambda model, found: model.judge(found.bank, found.windows),
    "perceptron": lambda model, found: Verdicts.unmeasured(model.stages[1].confidence(found.bank)),
    "cfar": _by_target_score,
}


@dataclass(frozen=True)
class Search:
    model: ContactModel
    method: str = "default"
    min_score: float = 0.5

    def look(self, run: PreparedRun) -> Seen:
        """A pure function of one run, safe on threads."""
        strips = strips_of(run)
        return seen_on(run, strips, self._search(strips))

    def look_at_tile(self, tile: MosaicTile) -> Seen:
        return Seen(tile.source, list(sightings_in(tile, lambda strip: self._search({"starboard": strip}))))

    def contacts(self, seen: Sequence[Seen]) -> list[Contact]:
        """Ranked, surest first."""
        return list_contacts(seen, self.model.referee if self.method == "default" else None, self.min_score)

    def _search(self, strips: Mapping[str, Strip]) -> list[Echo]:
        screen = (lambda bank: bank["target score"] > 5) if self.method == "cfar" else self.model.screen
        coarse = coarsened(strips)
        sides: dict[str, list[Echo]] = {side: [] for side in strips}
        for echo in structures_on(coarse):
            sides[echo.side].append(echo)
        for found in find_candidates(strips, screen, coarse):
            verdicts = METHODS[self.method](self.model, found)
            sides[found.side].extend(echoes_of(found, verdicts, min(self.min_score, FAINTEST)))
        return [echo for echoes in sides.values() for echo in gather(echoes)]
