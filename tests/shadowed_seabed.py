"""Boxes on a level seabed, with the echoes and shadows that plain geometry gives them."""

from dataclasses import dataclass, replace

import numpy as np
from PIL import Image

from tests.flat_seabed import ADVANCE, EAST, NORTH, SAMPLE, SAMPLES, line

ALTITUDE = 10.0
SLANT = (np.arange(SAMPLES) + 0.5) * SAMPLE


@dataclass(frozen=True)
class Box:
    """From EAST and NORTH, with its sides along the axes."""

    east: float
    north: float
    height: float = 1.5
    along: float = 2.0
    across: float = 1.5

    def miss(self, contact):
        return np.hypot(contact.easting - EAST - self.east, contact.northing - NORTH - self.north)


def line_past(*boxes, pings=600, east=0.0, name="line", seed=1):
    """Northward, from `east`."""
    waterfall = line(pings, start=(east, 0.0), altitude=ALTITUDE, name=name, seed=seed)
    sides = {"port": waterfall.port.copy(), "starboard": waterfall.starboard.copy()}
    for box in boxes:
        image = sides["starboard" if box.east > east else "port"]
        rows = np.abs(np.arange(pings) * ADVANCE - box.north) < box.along / 2
        near, far = abs(box.east - east) - box.across / 2, abs(box.east - east) + box.across / 2
        first, top = np.hypot([near, far], ALTITUDE - box.height)
        foot, end = np.hypot(near, ALTITUDE), top * ALTITUDE / (ALTITUDE - box.height)
        gain = np.where((first <= SLANT) & (max(foot, first + 0.3) >= SLANT), 4.0, 1.0)
        gain[(max(foot, top) < SLANT) & (end > SLANT)] = 0.1
        image[rows] *= gain.astype("f4")
    return replace(waterfall, **sides)


def picture_past(*boxes, **options):
    """Grey, with port to the left."""
    waterfall = line_past(*boxes, **options)
    grey = np.hstack([waterfall.port[:, ::-1], waterfall.starboard]) / 20
    return Image.fromarray(grey.clip(0, 255).astype("u1"))
