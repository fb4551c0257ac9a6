"""Median filters on ping-by-beam images, as comparisons that the processor does eight at a time."""

from collections.abc import Sequence

import numpy as np

from leadline.model.compiled import kernel
from leadline.model.soundings import Array


def median(image: Array, step: int, *, sloping: bool = False) -> Array:
    """The median of five pixels `step` apart along the track, then of five across it.

    Edges are mirrored. With `sloping`, the slope at the edge carries on through the mirror.
    """
    along, across = np.empty_like(image), np.empty_like(image)
    _along(image, min(step, (image.shape[0] - 1) // 2), sloping, along)
    _across(along, min(step, (image.shape[1] - 1) // 2), sloping, across)
    return across


def spread(residuals: Array, valid: Array, first_step: int = 1, second_step: int = 3) -> Array:
    """The local standard deviation, unmoved by a minority of outliers."""
    sizes = np.abs(residuals)
    fill_holes(sizes, valid)
    sizes = median(median(sizes, first_step), second_step)
    sizes *= np.float32(1.45)
    return sizes


def calmed(local: Array) -> Array:
    """A local spread, held near that of the wider area: a dense fault must not pass for its own noise."""
    wide = median(median(np.ascontiguousarray(local[::4, ::4]), 2), 7) * np.float32(1.6)
    return np.asarray(
        np.minimum(local, wide.repeat(4, axis=1).repeat(4, axis=0)[: local.shape[0], : local.shape[1]])
    )


def resolution(depths: Array) -> float:
    """The step to which neighbouring depths were rounded, or near nothing if they were not."""
    steps = np.abs(np.diff(depths[:4096]))
    return float(steps.min(where=steps > 0, initial=0.1))


@kernel
def fill_holes(image: Array, valid: Array) -> None:
    """Draw straight lines across the gaps of each ping."""
    beams = image.shape[1]
    for ping in range(image.shape[0]):
        last = -1
        for beam in range(beams + 1):
            if beam < beams and not valid[ping, beam]:
                continue
            if beam - last > 1 and beam - last <= beams:
                left = image[ping, last if last >= 0 else beam]
                right = image[ping, beam if beam < beams else last]
                for hole in range(last + 1, beam):
                    image[ping, hole] = left + (right - left) * (hole - last) / (beam - last)
            last = beam


@kernel
def _middle(a: float, b: float, c: float, d: float, e: float) -> float:
    low, high = max(min(a, b), min(c, d)), min(max(a, b), max(c, d))
    return max(min(low, high), min(max(low, high), e))


@kernel
def _edge_slope(values: Array, first: int, stride: int) -> float:
    a, b, c = values[first], values[first + stride], values[first + 2 * stride]
    d, e, f = values[first + 3 * stride], values[first + 4 * stride], values[first + 5 * stride]
    return _middle(b - a, c - b, d - c, e - d, f - e)


@kernel
def _pad(values: Array, first: int, stride: int, count: int, step: int, sloping: bool, reach: int) -> float:
    """The value `reach` pixels beyond the edge at `first`, looking in along `stride`."""
    mirrored = values[first + reach * stride]
    gap = min(step, (count - 1) // 5)
    if not sloping or gap == 0:
        return float(mirrored)
    return float(mirrored - 2 * reach * _edge_slope(values, first, gap * stride) / gap)


@kernel
def _along(image: Array, step: int, sloping: bool, out: Array) -> None:
    pings, beams = image.shape
    flat, margin = image.reshape(-1), 2 * step
    edges = np.empty((2 * margin, beams), np.float32)
    for reach in range(1, margin + 1):
        for beam in range(beams):
            edges[margin - reach, beam] = _pad(flat, beam, beams, pings, step, sloping, reach)
            last = (pings - 1) * beams + beam
            edges[margin + reach - 1, beam] = _pad(flat, last, -beams, pings, step, sloping, reach)
    for ping in range(pings):
        a = image[ping - margin] if ping >= margin else edges[ping]
        b = image[ping - step] if ping >= step else edges[ping + step]
        c = image[ping + step] if ping + step < pings else edges[margin + ping + step - pings]
        d = image[ping + margin] if ping + margin < pings else edges[2 * margin + ping - pings]
        _middles(a, b, c, d, image[ping], out[ping])


@kernel
def _across(image: Array, step: int, sloping: bool, out: Array) -> None:
    pings, beams = image.shape
    flat, margin = image.reshape(-1), 2 * step
    row = np.empty(beams + 2 * margin, np.float32)
    inner = row[margin:]
    for ping in range(pings):
        for beam in range(beams):
            inner[beam] = image[ping, beam]
        for reach in range(1, margin + 1):
            row[margin - reach] = _pad(flat, ping * beams, 1, beams, step, sloping, reach)
            inner[beams - 1 + reach] = _pad(flat, (ping + 1) * beams - 1, -1, beams, step, sloping, reach)
        _middles(row, row[step:], row[3 * step :], row[4 * step :], inner, out[ping])


@kernel
def _middles(a: Array, b: Array, c: Array, d: Array, e: Array, out: Array) -> None:
    for beam in range(len(out)):
        out[beam] = _middle(a[beam], b[beam], c[beam], d[beam], e[beam])


def window_shares(marked: Array, pixels: Array, shapes: Sequence[tuple[int, int]]) -> Array:
    """The share that is marked round each pixel, a row for each window's reach in (pings, beams)."""
    shares = np.empty((len(shapes), len(pixels)), np.float32)
    _window_shares(marked, pixels, np.array(shapes), shares)
    return shares


@kernel
def _window_shares(marked: Array, pixels: Array, shapes: Array, out: Array) -> None:
    pings, beams = marked.shape
    sums = np.zeros((pings + 1, beams + 1), np.int32)
    for ping in range(pings):
        running = 0
        for beam in range(beams):
            running += marked[ping, beam]
            sums[ping + 1, beam + 1] = sums[ping, beam + 1] + running
    for suspect in range(len(pixels)):
        ping, beam = divmod(pixels[suspect], beams)
        for n in range(len(shapes)):
            top, bottom = max(ping - shapes[n, 0], 0), min(ping + shapes[n, 0] + 1, pings)
            left, right = max(beam - shapes[n, 1], 0), min(beam + shapes[n, 1] + 1, beams)
            count = sums[bottom, right] - sums[bottom, left] - sums[top, right] + sums[top, left]
            out[n, suspect] = count / ((bottom - top) * (right - left))
