"""Why a sounding was rejected, doubted or singled out."""

from enum import IntEnum

from leadline.model.soundings import Array


class Reason(IntEnum):
    """Tables hold the lower-case name, and LAZ files the number, so neither may change."""

    NONE = 0

    # Rejections that came with the input.
    NO_DETECTION = 1
    SONAR = 2
    MANUAL = 3
    EARLIER_FILTER = 4
    EXTRA_DETECTION = 5
    BAD_POSITION = 6

    # By a person in a review, as are the last three. The cleaner never overrules these.
    REJECTED_IN_REVIEW = 7

    # Rejections by the cleaner.
    SPIKE = 16
    BAD_PING = 17
    RIBBON = 18
    SIDE_LOBE = 19
    FALSE_BOTTOM = 20
    WATER_COLUMN = 21
    NOISE = 22

    # Kept soundings. All but ACCEPTED stand clear of the seabed, and the grid honours their least depths.
    OBJECT = 32
    POSSIBLE_OBJECT = 33
    ACCEPTED = 34
    ACCEPTED_OBJECT = 35
    DESIGNATED = 36

    @property
    def label(self) -> str:
        return self.name.lower() if self else ""

    @property
    def by_cleaner(self) -> bool:
        return self >= Reason.SPIKE

    @property
    def rejects(self) -> bool:
        return Reason.NONE < self < Reason.OBJECT


def is_placed(reasons: Array) -> Array:
    """False for soundings whose position means nothing."""
    placed: Array = (reasons != Reason.NO_DETECTION.value) & (reasons != Reason.BAD_POSITION.value)
    return placed


def stands_clear(reasons: Array) -> Array:
    clear: Array = (reasons >= Reason.OBJECT.value) & (reasons != Reason.ACCEPTED.value)
    return clear


MEANINGS = {
    Reason.NO_DETECTION: "The sonar found no bottom on this beam",
    Reason.SONAR: "Rejected by the sonar as it logged",
    Reason.MANUAL: "Rejected earlier by a person",
    Reason.EARLIER_FILTER: "Rejected earlier by another program",
    Reason.EXTRA_DETECTION: "An extra echo that the sonar logged beside its bottom detection",
    Reason.BAD_POSITION: "No position, or one far from the rest of its line",
    Reason.REJECTED_IN_REVIEW: "Rejected by a person in the review",
    Reason.SPIKE: "A lone echo, or a few, away from the seabed",
    Reason.BAD_PING: "Part or all of a ping that disagrees with the pings around it",
    Reason.RIBBON: "A beam that stays wrong from ping to ping",
    Reason.SIDE_LOBE: "An arc of equal range: a side lobe heard the nearest seabed",
    Reason.FALSE_BOTTOM: "A sheet off the seabed: a multiple echo, a layer or a lost bottom track",
    Reason.WATER_COLUMN: "A diffuse cloud above the seabed: fish, weed or a plume",
    Reason.NOISE: "Scattered echoes: bubbles, weather or another sonar",
    Reason.OBJECT: "Kept: part of something that stands clear of the seabed",
    Reason.POSSIBLE_OBJECT: "Kept, but wants a look: a shoal that could be real",
    Reason.ACCEPTED: "Kept by a person in the review",
    Reason.ACCEPTED_OBJECT: "Kept by a person in the review, as part of an object",
    Reason.DESIGNATED: "A least depth that a person designated in the review",
}
