"""The vertical uncertainty that IHO S-44 allows."""

from typing import Any

#: The fixed part in metres, and the share of the depth.
SPECIAL_ORDER = (0.25, 0.0075)
ORDER_1 = (0.5, 0.013)

#: From one standard deviation of depth to 95%.
TO_95 = 1.96

#: NOAA asks for this many soundings at this share of the nodes.
WANTED_DENSITY, WANTED_SHARE = 5, 0.95


def allowed_tvu(depth: Any, order: tuple[float, float] = SPECIAL_ORDER) -> Any:
    """In metres at 95%, for a depth or an array of them.

    >>> round(allowed_tvu(20.0, ORDER_1), 2)
    0.56
    """
    return (order[0] ** 2 + (order[1] * depth) ** 2) ** 0.5
