"""The whole chain, from a piece of imagery to its sightings, and from all sightings to the list."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from leadline.contacts.candidates import Candidates, coarsened, find_candidates
from leadline.contacts.cfar import score_strip
from leadline.contacts.echoes import LARGE, SURE, Echo, echoes_of
from leadline.contacts.features import Bank
from leadline.contacts.gathering import apart_from, gather
from leadline.contacts.inspection import inspect
from leadline.contacts.lines import cells_for, seen_on, strips_of
from leadline.contacts.listing import list_contacts
from leadline.contacts.model import ContactModel, Verdicts
from leadline.contacts.mosaics import MosaicTile, sightings_in
from leadline.contacts.sightings import Seen
from leadline.contacts.strip import Strip
from leadline.contacts.structures import structures_on
from leadline.model.contacts import Contact
from leadline.model.soundings import Array
from leadline.sidescan.prepared import PreparedRun

#: A sighting this faint may still be borne out by another line.
FAINTEST = 0.02
#: Of the feature "extent along", for part of a structure.
_LONG = 8.0


def _is_strong(bank: Bank) -> Array:
    return np.asarray(bank["target score"] > 5)


def _by_target_score(_model: ContactModel, found: Candidates) -> Verdicts:
    """A ranking, not a probability."""
    return Verdicts.unmeasured(1 / (1 + (11 / np.maximum(found.outlines.target, 0.1)) ** 4))


def _large_in_picture(echoes: Sequence[Echo]) -> list[Echo]:
    """The classical stages reason in metres, so in a picture they add to the networks only on structures.

    Most in real frames are outcrops or a bright first return. All are listed, but only long ones rank high.
    """
    lengths = ((echo, echo.footprint.sides[0]) for echo in echoes if echo.structure)
    return [
        replace(echo, score=echo.score * float(np.interp(length, [LARGE, 15, 40], [0.1, 0.15, 0.6])))
        for echo, length in lengths
        if length > LARGE
    ]


def _by_stages(model: ContactModel, found: Candidates) -> Verdicts:
    return model.judge(found.bank, found.windows)


#: How each judges the classical chain's candidates. The default then adds the image networks.
METHODS: dict[str, Callable[[ContactModel, Candidates], Verdicts]] = {
    "default": _by_stages,
    "classical": _by_stages,
    "perceptron": lambda model, found: Verdicts.unmeasured(model.stages[1].confidence(found.bank)),
    "cfar": _by_target_score,
}


@dataclass(frozen=True)
class Search:
    model: ContactModel
    method: str = "default"
    min_score: float = 0.5
    #: For what has no scale. Real labels leave most true objects in pictures with less than even odds.
    min_in_pictures: float = 0.5

    def look(self, run: PreparedRun) -> Seen:
        """A pure function of one run, safe on threads."""
        scaled, sizes = bool(np.isfinite(run.sample_size)), [strips_of(run, cell) for cell in cells_for(run)]
        return seen_on(run, sizes[0], [echo for strips in sizes for echo in self._search(strips, scaled)])

    def look_at_tile(self, tile: MosaicTile) -> Seen:
        found = sightings_in(tile, lambda strip: self._search({"starboard": strip}, True))
        return Seen(tile.source, list(found))

    def contacts(self, seen: Sequence[Seen]) -> list[Contact]:
        """Ranked, surest first."""
        referee = self.model.referee if METHODS[self.method] is _by_stages else None
        detector = self.model.name if self.method == "default" else ""
        return list_contacts(seen, referee, (self.min_in_pictures, self.min_score), detector)

    def _search(self, strips: Mapping[str, Strip], scaled: bool) -> list[Echo]:
        networks = self.model.networks if self.method == "default" else None
        coarse, scores_of = coarsened(strips), cache(score_strip)
        large_only = bool(networks) and not scaled
        sides: dict[str, list[Echo]] = {side: [] for side in strips}
        screen = _is_strong if self.method == "cfar" else self._if_large if large_only else self.model.screen
        least = FAINTEST if networks else min(self.min_score, self.min_in_pictures, FAINTEST)
        for found in find_candidates([coarse] if large_only else [strips, coarse], screen, scores_of):
            verdicts = METHODS[self.method](self.model, found)
            sides[found.side] += echoes_of(found, verdicts, SURE if large_only else least)
        ruled = list(structures_on(coarse))
        for side, echoes in sides.items():
            gathered = gather([echo for echo in ruled if echo.side == side] + echoes)
            sides[side] = _large_in_picture(gathered) if large_only else gathered
        if not networks:
            return [echo for echoes in sides.values() for echo in echoes]
        # No other line can bear out what a picture shows.
        least = min(self.min_score, FAINTEST) if scaled else self.min_in_pictures
        weighed: list[Echo] = []
        for side, known in sides.items():
            inspected: list[Echo] = []
            for strip in strips[side], coarse[side]:
                own = [echo for echo in known if echo.structure == (strip.scale > 1)]
                inspected += inspect(self.model, side, strip, scores_of, own, least)
            weighed += self._weighed(inspected, scaled)
        return weighed

    def _if_large(self, bank: Bank) -> Array:
        """Most pictures hold no strong echo that is long, and then cost no further features."""
        return np.asarray(self.model.screen(bank) & (bank["extent along"] > _LONG) & _is_strong(bank))

    def _weighed(self, echoes: Sequence[Echo], scaled: bool) -> list[Echo]:
        """Those with no score yet were found by the image networks alone."""
        if not echoes:
            return []
        features, weights = np.array([echo.features for echo in echoes]), self.model.weights
        scores = weights.probability("image", features)
        if scaled:
            # The classical chain knows only simulation, so what it misses on real ground must stand.
            scores = np.maximum(scores, weights.probability("joint", features))
        known, new = [], []
        for echo, score, mine_like in zip(
            echoes, scores.tolist(), weights.probability("mine_like", features), strict=True
        ):
            # The networks have met no real wreck and nothing afloat, so may not doubt one away.
            if echo.structure or echo.in_water_column:
                score = max(score, echo.score)
            if echo.score:
                known.append(replace(echo, score=score, mine_like=float(mine_like)))
            else:
                new.append(replace(echo, score=score, mine_like=float(mine_like), support=(score, 0.0)))
        return known + apart_from(known, new)
