"""A square of the mosaic, on which strips are blended."""

import math

import numpy as np

from leadline.model.compiled import kernel
from leadline.model.grid import Window
from leadline.model.soundings import Array
from leadline.sidescan.strips import (
    COSINE,
    COUNTED,
    EASTING,
    GAP,
    JOINED,
    NORTHING,
    PING,
    PORT,
    SINE,
    STARBOARD,
    WEIGHT,
    Strip,
)

#: Yaw sweeps the beam back over ground that it has just seen. That is no second pass, so a cell counts again
#: only on another line, or this many pings later.
_SAME_PASS = 300
_PINGS_A_LINE = 1e10


class Canvas:
    """Strips must come in the order of their lines and pings."""

    def __init__(self, window: Window) -> None:
        self._window = window
        cells = window.height * window.width
        self._total, self._weight = np.zeros(cells, np.float32), np.zeros(cells, np.float32)
        self._passes, self._last_seen = np.zeros(cells, np.uint8), np.zeros(cells)

    def draw(self, strip: Strip, line: int) -> None:
        cell, west, north, width, height, *_ = self._window
        rows = strip.rows.copy()
        # In cells, with whole numbers at their centres and the second axis running south.
        rows[:, EASTING] = rows[:, EASTING] / cell - west - 0.5
        rows[:, NORTHING] = north - 0.5 - rows[:, NORTHING] / cell
        rows[:, [PORT, STARBOARD, GAP]] /= cell
        rows[:, PING] += (line + 1) * _PINGS_A_LINE
        layers = self._total, self._weight, self._passes, self._last_seen
        _draw(rows, strip.grey, cell / strip.step, width, height, *layers)

    def finished(self) -> Array:
        """Bytes by row and column: the grey, with 0 for no imagery, and the number of passes."""
        grey = (self._total / np.maximum(self._weight, np.float32(1e-30)) + np.float32(0.5)).astype(np.uint8)
        # Each band lies together in memory, which is how it is counted, halved and stored.
        return np.stack([grey, self._passes]).reshape(2, self._window.height, -1).transpose(1, 2, 0)


@kernel
def _draw(
    rows: Array,
    grey: Array,
    columns_a_cell: float,
    width: int,
    height: int,
    total: Array,
    weight: Array,
    passes: Array,
    last_seen: Array,
) -> None:
    """Fill the cells whose centres lie between each row and the next, so that none is missed."""
    middle = grey.shape[1] // 2
    for row in range(len(rows) - 1):
        one, two = rows[row], rows[row + 1]
        if not one[JOINED]:
            continue
        # Step along the axis that is nearer to the beam (u), and solve for the few cells on the other (v).
        if abs(one[COSINE]) >= abs(one[SINE]):
            u_of, v_of, u_cells, v_cells, u_stride, v_stride = EASTING, NORTHING, width, height, 1, width
            ahead_u, ahead_v, next_u, next_v = one[SINE], -one[COSINE], two[SINE], -two[COSINE]
            beam_u, beam_v = one[COSINE], one[SINE]
        else:
            u_of, v_of, u_cells, v_cells, u_stride, v_stride = NORTHING, EASTING, height, width, width, 1
            ahead_u, ahead_v, next_u, next_v = -one[COSINE], one[SINE], -two[COSINE], two[SINE]
            beam_u, beam_v = one[SINE], one[COSINE]
        u_one, v_one, u_two, v_two = one[u_of], one[v_of], two[u_of], two[v_of]
        port, starboard, gap, counted, ping = one[PORT], one[STARBOARD], one[GAP], one[COUNTED], one[PING]
        reach, share = max(port, starboard), one[WEIGHT]
        slope_one, slope_two = -ahead_u / ahead_v, -next_u / next_v
        # With a crab angle the track itself moves along the beam.
        slip = (u_two - u_one) * beam_u + (v_two - v_one) * beam_v
        margin = reach + abs(u_two - u_one) + 1
        for u in range(int(max(u_one - margin, 0)), int(min(u_one + margin + 1, u_cells))):
            on_one, on_two = v_one + slope_one * (u - u_one), v_two + slope_two * (u - u_two)
            low, high = max(min(on_one, on_two), 0.0), min(max(on_one, on_two), v_cells)
            for v in range(math.ceil(low), math.ceil(high)):
                between = (v - on_one) / (on_two - on_one)
                across = (u - u_one) * beam_u + (v - v_one) * beam_v - between * slip
                if across >= starboard or across <= -port:
                    continue
                # Neither side borrows from the other, which may not have been logged.
                column = middle + math.copysign(max(abs(across) * columns_a_cell, 0.5), across) - 0.5
                left = np.uint32(min(max(int(column), 0), 2 * middle - 2))
                right, part = np.uint32(left + 1), min(max(column - left, 0.0), 1.0)
                near = (1 - part) * grey[row, left] + part * grey[row, right]
                far = (1 - part) * grey[row + 1, left] + part * grey[row + 1, right]
                # The best view rules, so that shadows cast from opposite sides do not wash each other out.
                view = min(abs(across) / (2.5 * gap + 1e-6) + 0.05, 1.0) * (1.001 - abs(across) / reach)
                view = share * view**2 * view**2
                place = np.uint32(u * u_stride + v * v_stride)
                total[place] += view * (near + between * (far - near))
                weight[place] += view
                if counted and abs(across) >= gap:
                    if abs(ping - last_seen[place]) > _SAME_PASS and passes[place] < 255:
                        passes[place] += 1
                    last_seen[place] = ping
