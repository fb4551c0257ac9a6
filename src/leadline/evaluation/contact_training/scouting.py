"""Finds the objects that labellers passed over, with networks too briefly trained to know them by heart.

Learned as seabed, they would teach that a real highlight with a shadow is clutter unless it is familiar.
"""

from dataclasses import replace

import numpy as np

from leadline.contacts.spotting import ImageNetworks
from leadline.contacts.strip import CELL, Strip
from leadline.evaluation.contact_training.sheets import PASSED_OVER, UNSURE, Sheet

#: The sums of both networks' odds from which a spot is in doubt, and from which it is an object.
_DOUBTFUL, _SURE = -1.0, 0.3


def with_passed_over(sheet: Sheet, scout: ImageNetworks) -> Sheet:
    rows = np.arange(len(sheet.bottom))
    strip = Strip(amplitude=sheet.amplitude.astype("f4"), cell=CELL, bottom=sheet.bottom, run_row=rows)
    if not (spots := scout.spots_on(strip, np.empty((0, 2), int))):
        return sheet
    spots = spots[np.argsort(-spots.heat - spots.odds)]
    outside = np.maximum(sheet.boxes[:, None, :2] - spots.places, spots.places - sheet.boxes[:, None, 2:])
    # Beside the first return, what looks like an object is more often a kink in it.
    clear = spots.places[:, 1] > sheet.bottom[spots.places[:, 0]] + 8
    new = (
        spots.apart() & clear & (outside.max(axis=2) > 6).all(axis=0) & (spots.heat + spots.odds > _DOUBTFUL)
    )
    kinds = np.where(spots.heat + spots.odds > _SURE, PASSED_OVER, UNSURE)
    return replace(
        sheet, boxes=np.vstack([sheet.boxes, spots.boxes[new]]), kinds=np.append(sheet.kinds, kinds[new])
    )
