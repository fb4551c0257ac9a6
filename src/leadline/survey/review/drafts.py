"""From what a reviewer does to the entry that records it."""

import math
from dataclasses import asdict
from typing import Any, NamedTuple

import numpy as np

from leadline.model.contacts import Contact, View
from leadline.model.errors import OptionError
from leadline.model.reasons import Reason
from leadline.model.soundings import Array
from leadline.survey.review.contacts import ContactState
from leadline.survey.review.edits import as_soundings
from leadline.survey.review.items import LABELS, Extent, Item, Mark
from leadline.survey.review.snapshots import Snapshot
from leadline.survey.review.state import Decided, Found
from leadline.survey.review.waterfalls import Waterfalls

#: Soundings in one decision.
MOST_EDITED = 500_000
_DONE = {"accept": "Accepted", "reject": "Rejected", "confirm": "Confirmed", "dismiss": "Dismissed"}
#: Pixels along a side.
_PICTURE = 192
#: Metres by which a new outline may move a contact, besides its length.
_FARTHEST = 25.0


class Draft(NamedTuple):
    action: str
    summary: str
    details: dict[str, Any]
    soundings: bytes = b""


def on_soundings(now: Decided, ids: Array, action: str, whole_group: bool) -> Draft:
    """For a whole group, soundings that someone has already judged are left so, unless all have been."""
    table = now.found.table
    if action not in ("accept", "reject", "designate", "remark"):
        raise OptionError(f"soundings cannot be given {action!r}; accept, reject or designate them")
    if not 0 < len(ids) <= MOST_EDITED:
        raise OptionError(f"{len(ids):,} soundings are chosen; choose from 1 to {MOST_EDITED:,}")
    if not table or ids.dtype.kind not in "iu" or ids.min() < 0 or ids.max() >= table.starts[-1]:
        raise OptionError("the survey has no such sounding; open the place again")
    records = table.named(np.unique(ids.astype("i8")))
    found = records["reason"].copy()
    current = now.edits.applied(as_soundings(records, table.lines)).reason
    unjudged = current == Reason.POSSIBLE_OBJECT
    chosen = (
        unjudged if whole_group and unjudged.any() and action != "remark" else np.ones(len(records), bool)
    )
    # The grid honours what stands clear of the seabed, as anything that had been rejected may.
    kept = np.where(np.isin(found, [Reason.NONE, Reason.ACCEPTED]), Reason.ACCEPTED, Reason.ACCEPTED_OBJECT)
    records["reason"] = np.where(current >= Reason.ACCEPTED, current, kept)
    if action == "designate":
        rejected = (current > Reason.NONE) & (current < Reason.OBJECT)
        top = int(np.where(rejected & ~rejected.all(), np.inf, records["depth"]).argmin())
        chosen = (unjudged & whole_group) | (np.arange(len(records)) == top)
        records["reason"][top] = Reason.DESIGNATED
        summary = f"Designated {records['depth'][top]:.2f} m as a least depth"
    else:
        if action != "accept":
            records["reason"] = Reason.REJECTED_IN_REVIEW if action == "reject" else Reason.NONE
        top = int(np.where(chosen, records["depth"], np.inf).argmin())
        count = int(chosen.sum())
        what = f"{count:,} soundings, the shoalest" if count > 1 else "a sounding"
        summary = f"{_DONE.get(action, 'Remarked on')} {what} of {records['depth'][top]:.2f} m"
    summary += _at(records["easting"][top], records["northing"][top])
    records = records[chosen]
    lines, records["line"] = np.unique(records["line"], return_inverse=True)
    details = {"crs": now.found.crs, "lines": [table.lines[line] for line in lines]}
    return Draft(action, summary, details, records.tobytes())


def on_contact(found: Found, state: ContactState, action: str, label: str | None = None) -> Draft:
    contact = state.now.contact
    details: dict[str, Any] = {"subject": state.subject, "found": found.contacts.packed(state.found)}
    if action == "relabel":
        details["label"] = _checked(label)
        return Draft(action, f"Relabelled {_named(contact)} as {details['label'].replace('_', ' ')}", details)
    if action not in ("confirm", "dismiss", "remark"):
        raise OptionError(f"a contact cannot be given {action!r}; confirm, dismiss or relabel it")
    return Draft(action, f"{_DONE.get(action, 'Remarked on')} {_named(contact)}", details)


def verification(found: Found, item: Item, state: ContactState | None) -> Draft:
    if item.status == "open":
        raise OptionError("nothing has been decided here, so there is nothing to verify; decide it")
    changes = [one for one in item.history if one.action not in ("remark", "verify")]
    details = on_contact(found, state, "remark").details if state else {}
    summary = changes[-1].summary
    return Draft(
        "verify",
        f"Verified: {summary[0].lower()}{summary[1:]}",
        details | {"verifies": [one.id for one in changes]},
    )


def remeasurement(found: Found, state: ContactState, mark: Mark) -> Draft:
    measured = _drawn(found.waterfalls, mark, state.now.contact.label, np.zeros((0, 0), "u1"))
    old, new = state.now.contact, measured.contact
    apart = math.hypot(*np.diff(np.array([(one.easting, one.northing) for one in (old, new)], "f8").T)[:, 0])
    if apart > _FARTHEST + (old.length or 0):
        raise OptionError(f"the outline is {apart:,.0f} m from this contact; add it as a new one instead")
    details = on_contact(found, state, "remark").details | {"measured": found.contacts.packed(measured)}
    return Draft("remeasure", f"Remeasured {_named(state.now.contact)} as {_size(measured.contact)}", details)


def addition(found: Found, mark: Mark, label: str) -> Draft:
    from PIL import Image

    shown = found.waterfalls.picture_of(mark)
    picture = np.asarray(Image.fromarray(shown.grey).resize((_PICTURE, _PICTURE), Image.Resampling.BOX))
    added = _drawn(found.waterfalls, mark, _checked(label), picture)
    packed = found.contacts.packed(added)
    details = {"subject": None, "label": label, "found": packed, "measured": packed}
    return Draft("add", f"Added {_named(added.contact)}, {_size(added.contact)}", details)


def _drawn(waterfalls: Waterfalls, mark: Mark, label: str, picture: Array) -> Snapshot:
    ping, across = mark.highlight.middle
    size, side = waterfalls.sample_size(mark.line, ping), "port" if across < 0 else "starboard"

    def in_samples(extent: Extent) -> tuple[int, int, int, int]:
        near, far = sorted(max(math.copysign(1, across) * edge, 0) / size for edge in extent[2:])
        return math.floor(extent.first_ping), math.ceil(extent.last_ping) - 1, int(near), math.ceil(far) - 1

    row, column = int(ping), int(abs(across) / size)
    shadow = mark.shadow and in_samples(mark.shadow)
    contact = Contact(
        source=mark.line,
        row=row,
        column=column,
        side=side,
        score=1.0,
        label=label,
        mine_like=float(label == "mine_like"),
        seen_in=(mark.line,),
        picture=picture,
        views=(View(mark.line, side, row, column, 1.0, in_samples(mark.highlight), shadow),),
        **asdict(waterfalls.measure(mark)),
    )
    return Snapshot(contact, (mark,))


def _checked(label: str | None) -> str:
    if label not in LABELS:
        raise OptionError(f"there is no label {label!r}; choose from {', '.join(LABELS)}")
    return label


def _named(contact: Contact) -> str:
    if contact.easting is None or contact.northing is None:
        return f"the contact at ping {contact.row:,} of {contact.source}"
    return f"the contact{_at(contact.easting, contact.northing)}"


def _at(easting: float, northing: float) -> str:
    return f" at {easting:.1f} E, {northing:.1f} N"


def _size(contact: Contact) -> str:
    plan = f"{contact.length:.1f} by {contact.width:.1f} m" if contact.length is not None else "of no scale"
    return f"{plan} and {contact.height:.1f} m high" if contact.height else plan
