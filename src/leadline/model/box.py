"""A rectangle of the map."""

from typing import NamedTuple

from leadline.model.soundings import Array


class Box(NamedTuple):
    """Holds its west and south edges but not its east and north ones, so that tiles share no point."""

    west: float
    south: float
    east: float
    north: float

    def grown(self, margin: float) -> "Box":
        return Box(self.west - margin, self.south - margin, self.east + margin, self.north + margin)

    def holds(self, easting: Array, northing: Array) -> Array:
        return (
            (easting >= self.west)
            & (easting < self.east)
            & (northing >= self.south)
            & (northing < self.north)
        )
