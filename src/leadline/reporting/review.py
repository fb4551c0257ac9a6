"""The report's account of the review."""

from collections import Counter
from collections.abc import Sequence

from leadline.reporting.report import Part
from leadline.survey.journal import Entry, in_force
from leadline.survey.review.items import Item

#: The page stays small on any survey: longer lists are left to the survey's other files.
_MOST_ITEMS = 200


def review_part(items: Sequence[Item], entries: Sequence[Entry]) -> Part:
    decisions = [entry.decision for entry in in_force(entries)]
    touched = [item for item in items if item.history or item.note]
    # What is still to be verified comes first, and then what matters most.
    touched.sort(key=lambda item: (bool(item.verified_by), -item.priority))
    return {
        "reviewers": sorted(Counter((one.senior, one.reviewer) for one in decisions).items()),
        "reviewed": touched[:_MOST_ITEMS],
        "reviewed_count": len(touched),
        "decisions": {one.id: one for one in decisions},
    }
