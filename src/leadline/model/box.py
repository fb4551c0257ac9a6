"""A rectangle of the map."""

from typing import Any, NamedTuple

from leadline.model.soundings import Array


class Box(NamedTuple):
    """Holds its west and south edges but not its east and north ones, so that tiles share no point."""

    west: float
    south: float
    east: float
    north: float

    def grown(self, margin: float) -> "Box":
        return Box(self.west - margin, self.south - margin, self.east + margin, self.north + margin)

    def touches(self, bounds: Any) -> Any:
        """Of west, south, east and north edges that are all inclusive: numbers, or rows of them."""
        west, south, east, north = bounds
        return (west < self.east) & (east >= self.west) & (south < self.north) & (north >= self.south)

    def holds(self, easting: Array, northing: Array) -> Array:
        return (
            (easting >= self.west)
            & (easting < self.east)
            & (northing >= self.south)
            & (northing < self.north)
        )
