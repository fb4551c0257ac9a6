"""The frame that every map of the report shares, and what is drawn in it."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from leadline.model.box import Box
from leadline.model.contacts import Contact
from leadline.model.places import DoubtfulPlace
from leadline.model.soundings import Array
from leadline.reporting.axes import round_step, ticks
from leadline.reporting.pictures import data_address, rgb

#: In the units of the drawing, which are about a pixel.
WIDTH, _LEAST_HEIGHT, _MOST_HEIGHT, _MARGIN = 1000, 360, 820, 44
_LABEL_SIZE = 23
#: Pixels.
LONGEST_PICTURE = 1400


class Marker(NamedTuple):
    """A numbered label, set off from the spot that it names so as not to hide it."""

    number: int
    x: float
    y: float
    label_x: float
    label_y: float


class MapFrame:
    """North up, with the grid in the middle. `y` runs down the page."""

    def __init__(self, grid: Box) -> None:
        across, up = grid.east - grid.west, grid.north - grid.south
        self.width = WIDTH
        #: Units of the drawing to a metre.
        self.scale = min((WIDTH - 2 * _MARGIN) / across, (_MOST_HEIGHT - 2 * _MARGIN) / up)
        self.height = max(round(up * self.scale) + 2 * _MARGIN, _LEAST_HEIGHT)
        self._west = (grid.west + grid.east - WIDTH / self.scale) / 2
        self._north = (grid.south + grid.north + self.height / self.scale) / 2
        #: Left, top, width and height of the grid's picture.
        self.picture = (*self.place(grid.west, grid.north), across * self.scale, up * self.scale)
        self.eastings = ticks(self._west, self._west + WIDTH / self.scale, 0, WIDTH, 8)
        south = self._north - self.height / self.scale
        self.northings = ticks(south, self._north, self.height, 0, max(round(8 * self.height / WIDTH), 3))
        metres = round_step(80 / self.scale)
        self.bar_length = metres * self.scale
        self.bar_label = f"{metres:g} m" if metres < 1000 else f"{metres / 1000:,g} km"

    def place(self, easting: float, northing: float) -> tuple[float, float]:
        return (easting - self._west) * self.scale, (self._north - northing) * self.scale

    def markers(self, places: Mapping[int, DoubtfulPlace | Contact]) -> list[Marker]:
        """For those that lie in the frame, by their numbers."""
        spots = {
            number: self.place(place.easting, place.northing)
            for number, place in places.items()
            if place.easting is not None and place.northing is not None
        }
        taken, markers = list(spots.values()), []
        for number, (x, y) in spots.items():
            if not (0 <= x <= self.width and 0 <= y <= self.height):
                continue
            choices = [
                (x + away * math.sin(turn * math.pi / 4), y - away * math.cos(turn * math.pi / 4))
                for away in (25, 45)
                for turn in (1, 7, 3, 5, 0, 2, 6, 4)
            ]
            room = np.hypot(*(np.array(choices)[:, None] - taken).T).min(axis=0).clip(max=_LABEL_SIZE)
            label = choices[room.argmax()]
            taken.append(label)
            markers.append(Marker(number, *(round(value, 1) for value in (x, y, *label))))
        return markers

    def dots(self, points: Array, colours: Mapping[int, str]) -> str:
        """A picture of the whole frame from rows of easting, northing and kind. Rare kinds go on top."""
        canvas, shown = np.zeros((self.height, WIDTH, 3), "u1"), np.zeros((self.height, WIDTH), bool)
        x, y = self.place(points[0], points[1])
        size = 4 if points.shape[1] < 2000 else 2
        inside = (x > size) & (x < WIDTH - size) & (y > size) & (y < self.height - size)
        kinds, counts = np.unique(points[2], return_counts=True)
        for kind in kinds[np.argsort(-counts, kind="stable")]:
            rows, columns = (
                np.rint(axis - size / 2)[inside & (points[2] == kind)].astype(int) for axis in (y, x)
            )
            for down, across in np.ndindex(size, size):
                canvas[rows + down, columns + across] = rgb(colours[int(kind)])
                shown[rows + down, columns + across] = True
        return data_address(canvas, shown)
