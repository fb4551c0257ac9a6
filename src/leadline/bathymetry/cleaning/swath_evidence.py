"""What its own pings and beams say about a suspect."""

import math

import numpy as np

from leadline.bathymetry.cleaning.groups import join, number_groups, over_groups
from leadline.bathymetry.cleaning.image_filters import median, window_shares
from leadline.bathymetry.cleaning.swath_image import Swath
from leadline.bathymetry.cleaning.swath_screen import SwathScreen
from leadline.model.compiled import kernel
from leadline.model.soundings import Array

#: (ping, beam) steps to the neighbours whose depths the network sees as they are.
_AROUND = np.array(
    [(ping, beam) for ping in (-1, 0, 1) for beam in (-1, 0, 1) if ping or beam]
    + [step for far in (-4, -2, 2, 4) for step in ((far, 0), (0, far))]
)


class SwathEvidence:
    """Measures of the suspects at `pixels`, which rise through the image."""

    def __init__(self, swath: Swath, screen: SwathScreen, pixels: Array) -> None:
        self._swath, self._screen, self._pixels = swath, screen, pixels
        self._suspect = np.zeros(swath.valid.shape, bool)
        self._suspect.flat[pixels] = True
        self.ping, self.beam = np.divmod(pixels, swath.depth.shape[1])
        self.noise = screen.noise.take(pixels)
        self.advance, self.footprint = self._spacings()
        #: One length for both, with which the map measures distances.
        self.spacing = np.sqrt(self.advance**2 + self.footprint**2) * np.float32(0.7)
        self.height, self._bridges = self._bridge_to_seabed()
        self.patches = self._patches()

    def features(self) -> Array:
        swath, screen, pixels, noise = self._swath, self._screen, self._pixels, self.noise
        around = np.empty((len(pixels), len(_AROUND) + 7), np.float32)
        images = swath.depth, swath.east, swath.north, swath.range, swath.valid, *screen.slopes
        _look_around(*images, pixels, _AROUND, noise, self.footprint, around)
        altitude = np.maximum(np.abs(swath.ray_down.take(pixels) + self.height), noise)
        across = np.hypot(swath.ray_east.take(pixels), swath.ray_north.take(pixels))
        # Side lobes hear the nearest true seabed, so nearer suspects do not count.
        trusted = swath.valid & ~self._suspect
        first_return = np.where(trusted, swath.range, swath.range.max()).min(axis=1)[self.ping]
        slant = swath.range.take(pixels)
        setting = [
            self.height / noise,
            self.height / self.spacing,
            20 * self.height / altitude,
            altitude / noise,
            altitude,
            self.footprint / noise,
            np.log2(self.advance / self.footprint),
            4 * across / slant,
            (slant - first_return) / noise,
            (slant - swath.range.min(axis=1)[self.ping]) / noise,
            *(slope.take(pixels) / noise for slope in screen.slopes),
        ]
        columns = [*setting, *self._bridges, *self._crowding(), *self._patch_features(around)]
        return np.vstack([screen.features(pixels), around.T, np.array(columns, np.float32)])

    def _spacings(self) -> tuple[Array, Array]:
        """The usual distance from ping to ping, and from beam to beam, near each suspect."""
        east, north = self._swath.east, self._swath.north
        rows = np.arange(0, len(east) - 1, 4)
        along = np.hypot(east[rows + 1] - east[rows], north[rows + 1] - north[rows])
        across = np.hypot(np.diff(east[rows]), np.diff(north[rows]))
        row, beam = np.minimum(self.ping // 4, len(rows) - 1), np.minimum(self.beam, east.shape[1] - 2)
        advance, footprint = (median(median(gaps, 1), 5)[row, beam] for gaps in (along, across))
        footprint = np.maximum(footprint, self._swath.range.take(self._pixels) * np.float32(5e-4))
        return np.maximum(advance, footprint * np.float32(0.02)), footprint

    def _bridge_to_seabed(self) -> tuple[Array, list[Array]]:
        """The height above the nearest trusted soundings ahead, behind and to each side."""
        swath, screen, pixels = self._swath, self._screen, self._pixels
        gaps, drops = np.empty((2, 4, len(pixels)), np.float32)
        _walk(swath.depth, swath.valid & ~self._suspect, pixels, gaps, drops)
        weights = 1 / gaps
        slopes = [sign * slope.take(pixels) for slope in screen.slopes for sign in (-1, 1)]
        bridged = [
            (weights[n] * drops[n] + weights[n + 1] * drops[n + 1]) / (weights[n] + weights[n + 1])
            for n in (0, 2)
        ]
        # A gap with one end only says little on a slope, so it counts as a long one.
        along, across = (1 / np.minimum(gaps[n] + gaps[n + 1], 200) ** 2 for n in (0, 2))
        height = (along * bridged[0] + across * bridged[1]) / (along + across)
        near = np.minimum(gaps, 100)
        return height, [
            *near,
            *((drops - near * slopes * (gaps < 1000)) / self.noise),
            *(bridged / self.noise),
        ]

    def _crowding(self) -> list[Array]:
        """The share of suspects in windows of several shapes, and of holes in one."""
        shapes = ((2, 2), (0, 6), (0, 40), (6, 0), (30, 0), (6, 6), (20, 20))
        holes = window_shares(~self._swath.valid, self._pixels, ((2, 2),))
        return [*(8 * window_shares(self._suspect, self._pixels, shapes)), *(8 * holes)]

    def _patches(self) -> Array:
        """Suspects that touch in the image at about the same height."""
        numbers = np.full(self._suspect.shape, -1, np.int32)
        numbers.flat[self._pixels] = patches = np.arange(len(self._pixels), dtype=np.int32)
        _link_patches(numbers, self._pixels, self.height, self.noise, patches)
        return patches

    def _patch_features(self, around: Array) -> list[Array]:
        height = self.height / self.noise
        size, mean, least, greatest = over_groups(
            self.patches,
            self.ping,
            self.beam,
            height,
            np.log2(1 + np.abs(height)),
            *np.log2(1 + around.T[-5:-1]),
        )
        pings, beams = greatest[:2] - least[:2] + 1
        within = [
            np.minimum(axis - least[n], greatest[n] - axis) for n, axis in enumerate((self.ping, self.beam))
        ]
        shape = [size, pings, beams, 4 * size / (pings * beams), size / pings, *within]
        return [*shape, mean[2], least[2], greatest[2], *mean[3:]]


@kernel
def _walk(depth: Array, trusted: Array, pixels: Array, gaps: Array, drops: Array) -> None:
    """Steps to the next trusted sounding in four directions (1,000 if none), and how much deeper it is."""
    pings, beams = depth.shape
    for way in range(4):
        onward, sideways = (2 * way - 1, 0) if way < 2 else (0, 2 * way - 5)
        for suspect in range(len(pixels)):
            ping, beam = divmod(pixels[suspect], beams)
            gaps[way, suspect], drops[way, suspect] = 1000, 0
            for gap in range(1, 61):
                row, column = ping + gap * onward, beam + gap * sideways
                if not (0 <= row < pings and 0 <= column < beams):
                    break
                if trusted[row, column]:
                    gaps[way, suspect], drops[way, suspect] = gap, depth[row, column] - depth[ping, beam]
                    break


@kernel
def _look_around(
    depth: Array,
    east: Array,
    north: Array,
    slant: Array,
    valid: Array,
    along: Array,
    across: Array,
    pixels: Array,
    steps: Array,
    noise: Array,
    footprint: Array,
    out: Array,
) -> None:
    """Neighbours' depths; how near the closest stand on the map and in range; and how smoothly they run."""
    pings, beams = depth.shape
    first = len(steps)
    for suspect in range(len(pixels)):
        ping, beam = divmod(pixels[suspect], beams)
        unit, here = 1 / noise[suspect], depth[ping, beam]
        for n in range(first):
            row, column = _mirror(ping + steps[n, 0], pings), _mirror(beam + steps[n, 1], beams)
            rise = (row - ping) * along[ping, beam] + (column - beam) * across[ping, beam]
            out[suspect, n] = (depth[row, column] - here - rise) * unit
        # On the face of a pile or a wall, the next beams land at one place on the map.
        plan, space = 1e9, 1e9
        for column in range(max(beam - 3, 0), min(beam + 4, beams)):
            if column != beam and valid[ping, column]:
                flat = (east[ping, column] - east[ping, beam]) ** 2 + (
                    north[ping, column] - north[ping, beam]
                ) ** 2
                plan, space = min(plan, flat), min(space, flat + (depth[ping, column] - here) ** 2)
        left, right = _mirror(beam - 1, beams), _mirror(beam + 1, beams)
        behind, ahead = _mirror(ping - 1, pings), _mirror(ping + 1, pings)
        out[suspect, first] = 8 * math.sqrt(plan) / footprint[suspect]
        out[suspect, first + 1] = 4 * math.sqrt(space) / footprint[suspect]
        out[suspect, first + 2] = abs(slant[ping, left] + slant[ping, right] - 2 * slant[ping, beam]) * unit
        out[suspect, first + 3] = abs(depth[behind, beam] + depth[ahead, beam] - 2 * here) * unit
        nearer = min(abs(slant[ping, left] - slant[ping, beam]), abs(slant[ping, right] - slant[ping, beam]))
        out[suspect, first + 4] = nearer * unit
        out[suspect, first + 5] = min(abs(depth[behind, beam] - here), abs(depth[ahead, beam] - here)) * unit
        out[suspect, first + 6] = min(ping, pings - 1 - ping, 8)


@kernel
def _mirror(index: int, count: int) -> int:
    return min(abs(index), 2 * (count - 1) - index)


@kernel
def _link_patches(numbers: Array, pixels: Array, height: Array, noise: Array, patches: Array) -> None:
    beams = numbers.shape[1]
    for suspect in range(len(pixels)):
        ping, beam = divmod(pixels[suspect], beams)
        for row in range(max(ping - 2, 0), ping + 1):
            for column in range(max(beam - 2, 0), min(beam + 3, beams)):
                other = numbers[row, column]
                if 0 <= other < suspect and patches[other] != patches[suspect]:
                    allowed = 2 * noise[suspect] + 0.3 * max(abs(height[suspect]), abs(height[other]))
                    if abs(height[suspect] - height[other]) < allowed:
                        join(patches, suspect, other)
    number_groups(patches)
