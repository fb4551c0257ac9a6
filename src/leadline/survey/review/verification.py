"""The second step of a review: a senior verifies what was decided."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from leadline.survey.journal import Entry
from leadline.survey.review.items import Item


class Verifications:
    def __init__(self, entries: Sequence[Entry]) -> None:
        self._of: dict[int, list[Entry]] = defaultdict(list)
        for entry in entries:
            if entry.action == "verify":
                self._of[max(entry.details["verifies"])].append(entry)

    def of(self, entries: Sequence[Entry]) -> list[Entry]:
        """Those whose latest change is among these entries."""
        return [check for entry in entries for check in self._of.get(entry.id, ())]

    def completed(self, item: Item, entries: Sequence[Entry]) -> Item:
        """With its history. It is verified if a senior made or verified exactly the changes now in force."""
        changes = [entry for entry in entries if entry.action not in ("remark", "verify")]
        ids = [entry.id for entry in changes]
        checks = [one for one in self.of(changes) if set(one.details["verifies"]) <= set(ids)]
        history = sorted({*entries, *checks}, key=lambda entry: entry.id)
        signers = [one for one in checks if one.details["verifies"] == ids]
        signers = signers or [one for one in changes[-1:] if one.decision.senior]
        stands = signers and item.status != "open" and not item.note
        return replace(
            item,
            history=tuple(entry.decision for entry in history),
            verified_by=signers[-1].decision.reviewer if stands else None,
        )
