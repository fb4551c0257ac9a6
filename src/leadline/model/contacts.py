"""Objects found in side-scan imagery."""

from dataclasses import dataclass

from leadline.model.soundings import Array


@dataclass(frozen=True, kw_only=True, eq=False)
class Contact:
    """One object, as its best sighting shows it. Lengths are in metres; None with no scale."""

    #: The file's name, and the place in it: ping and sample for a raw line, pixels for a picture.
    source: str
    row: int
    column: int
    #: "port" or "starboard" for a raw line, whose samples count from near to far.
    side: str | None
    #: The probability that it is an object.
    score: float
    #: "object", "wreck" (any large structure) or "water_column".
    label: str
    #: The probability that it is mine-like, given that it is an object.
    mine_like: float
    #: In the working CRS, with the radius that holds the true position at 95%.
    easting: float | None
    northing: float | None
    position_uncertainty: float | None
    length: float | None
    width: float | None
    #: At its highest point.
    height: float | None
    #: The shadow leaves the record, so the object may be taller.
    height_is_minimum: bool
    #: Of the water round it.
    depth: float | None
    #: Tall enough for that depth to matter to navigation.
    significant: bool
    #: The files that show it.
    seen_in: tuple[str, ...]
    #: 8-bit grey, by row and column, with square pixels.
    picture: Array
