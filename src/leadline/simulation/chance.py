"""Random draws that the simulator makes everywhere."""

import math

import numpy as np

Random = np.random.Generator


def between(random: Random, low: float, high: float) -> float:
    """A draw in which every order of magnitude is as likely as the next."""
    return math.exp(random.uniform(math.log(low), math.log(high)))


def whole_between(random: Random, low: int, high: int) -> int:
    """The same for whole numbers, both ends included."""
    return int(between(random, low, high + 0.999))


def bearing(random: Random) -> float:
    """In radians. Often a cardinal point, since lines are run along or across scarps, quays and ridges."""
    return math.pi / 2 * (int(random.integers(4)) if happens(random, 0.35) else random.uniform(0, 4))


def happens(random: Random, probability: float) -> bool:
    return random.random() < probability
