"""The order in which places and contacts are put before a reviewer."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

from leadline.contacts.ranking import Ranker, Ranking
from leadline.survey.review.contacts import ContactState, danger_of
from leadline.survey.review.items import Item

#: One contact in this many is shown for what the ranking can learn from it.
_TO_LEARN = 4
#: Decisions that take a possible hazard off the chart.
_CLEARING = ("rejected", "edited", "dismissed")


def verdicts_of(states: Sequence[ContactState]) -> dict[int, bool]:
    """By the number of the candidate: whether it is real."""
    judged = (state for state in states if state.item.status != "open")
    return {one.candidate: one.item.status != "dismissed" for one in judged if one.candidate is not None}


def question(ranking: Ranking, judged: int) -> int | None:
    """The candidate to show out of its turn, if one is due after so many verdicts."""
    is_due = judged % _TO_LEARN == _TO_LEARN - 1 and len(ranking.least_sure)
    return int(ranking.least_sure[0]) if is_due else None


class Queue:
    def __init__(
        self, places: Sequence[Item], contacts: Sequence[ContactState], ranker: Ranker | None
    ) -> None:
        verdicts = verdicts_of(contacts)
        self.ranking = ranker.rank(verdicts) if ranker else None
        learned = [_learned(state, self.ranking) for state in contacts]
        self.items = {item.id: item for item in chain(places, learned)}
        self._open = sorted(
            (item for item in self.items.values() if item.status == "open"),
            key=lambda item: (not item.note, -item.priority),
        )
        if self.ranking and (number := question(self.ranking, len(verdicts))) is not None:
            asked = learned[number]
            first = next(place for place, item in enumerate(self._open) if item.contact)
            self._open.insert(first, self._open.pop(self._open.index(asked)))

    def waiting(self, senior: bool) -> list[Item]:
        if not senior:
            return self._open.copy()
        decided = [item for item in self.items.values() if item.status != "open" and not item.verified_by]
        return sorted(decided, key=lambda item: (item.status not in _CLEARING, -item.priority)) + self._open


def _learned(state: ContactState, ranking: Ranking | None) -> Item:
    """An open candidate with the probability that the verdicts so far give it."""
    if not ranking or state.candidate is None or state.item.status != "open":
        return state.item
    probability = float(ranking.probability[state.candidate])
    return replace(state.item, probability=probability, priority=probability * danger_of(state.now))
