"""One step of training. The classifier learns from the true objects and from the spotter's own mistakes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch.nn import functional

from leadline.contacts.views import BOX_UNIT, CLUTTER, STRIDE, anchors_of, peaks_of, windows_at
from leadline.evaluation.contact_training.networks import Networks
from leadline.evaluation.contact_training.sheets import UNSURE
from leadline.evaluation.contact_training.tiles import SHAPE, Tile
from leadline.model.soundings import Array
from leadline.simulation.chance import Random

TILES, WINDOWS = 32, 32
#: The share of windows that show an object.
_OBJECTS = 0.5


def _heat_wanted(tile: Tile) -> tuple[Array, Array]:
    """For each pixel of the heat map: how nearly it is an object's anchor, and how much it counts."""
    rows, columns = ((np.arange(side // STRIDE) + 0.5) * STRIDE for side in SHAPE)
    wanted = np.zeros((len(rows), len(columns)), "f4")
    weight = np.ones_like(wanted)
    for top, left, bottom, right, kind, _, sure in sorted(tile.boxes, key=lambda box: box[4]):
        inside = np.outer(
            (rows > top - 2) & (rows < bottom + 2), (columns > left - 2) & (columns < right + 2)
        )
        weight[inside] = 0 if kind == UNSURE else 0.2
        if kind != UNSURE:
            row, column = anchors_of(np.array([[top, left, bottom, right]]))[0]
            down, over = (rows - row) / max((bottom - top) / 6, 2), (columns - column) / 3
            bump = np.exp(-(down[:, None] ** 2 + over**2) / 2)
            wanted = np.maximum(wanted, sure * bump / bump.max())
    return wanted, np.maximum(weight, wanted > 0.3)


def _windows(random: Random, tiles: Sequence[Tile], heat: Array) -> list[tuple[float, ...]]:
    """Rows of tile, row, column, class, trust in the class, how surely it is a contact, and the box."""
    objects: list[tuple[float, ...]] = []
    clutter: list[tuple[float, ...]] = []
    for number, tile in enumerate(tiles):
        boxes = np.array(tile.boxes).reshape(-1, 7)
        places, hot = (found[:8] for found in peaks_of(heat[number], -6))
        outside = np.maximum(boxes[:, None, :2] - places, places - boxes[:, None, 2:4]).max(axis=2)
        for place, logit in zip(*(found[(outside > 4).all(axis=0)] for found in (places, hot)), strict=True):
            clutter.append((min(logit, 0) + 0.6 * random.gumbel(), number, *place, CLUTTER, *[0] * 6))
        for box, anchor, gaps in zip(boxes, anchors_of(boxes[:, :4]), outside, strict=True):
            if box[4] != UNSURE:
                own = np.flatnonzero(gaps < 0)
                place = places[own[0]] if len(own) and random.random() < 0.7 else anchor
                # What the spotter is already sure of has less to teach.
                need = box[5] / 2 - 0.3 * (max(hot[own[0]], -1) if len(own) else -1)
                objects.append(
                    (need + random.gumbel(), number, *place + random.normal(0, 1, 2), *box[4:], *box[:4])
                )
    chosen = sorted(objects, reverse=True)[: int(_OBJECTS * WINDOWS)]
    chosen += sorted(clutter, reverse=True)[: WINDOWS - len(chosen)]
    # A batch of one size lets PyTorch reuse its kernels.
    return [chosen[n % len(chosen)][1:] for n in range(WINDOWS)] if chosen else []


def loss_on(networks: Networks, tiles: Sequence[Tile], random: Random) -> Any:
    device = next(networks.parameters()).device

    def tensor(values: Any) -> Any:
        made = torch.as_tensor(np.asarray(values, "f4"), device=device)
        return made.contiguous(memory_format=torch.channels_last) if made.ndim == 4 else made

    views = [tile.view for tile in tiles]
    heat = networks.spotter(tensor(views))[:, 0].float()
    wanted, weight = map(tensor, zip(*map(_heat_wanted, tiles), strict=True))
    misses = functional.binary_cross_entropy_with_logits(heat, wanted, reduction="none")
    loss = (misses * weight * (heat.sigmoid() - wanted).abs()).sum() / (2 * len(tiles))
    if not (chosen := _windows(random, tiles, heat.detach().cpu().numpy())):
        return loss
    rows = np.array(chosen)
    places = np.rint(rows[:, 1:3]).astype(int)
    windows = [windows_at(views[int(n)], place[None])[0] for n, place in zip(rows[:, 0], places, strict=True)]
    logits, edges, _ = (part.float() for part in networks.classifier(tensor(windows)))
    kinds, trust = tensor(rows[:, 3]).long(), tensor(rows[:, 4])
    is_object = (kinds != CLUTTER).float()
    odds = logits[:, 1:].logsumexp(dim=1) - logits[:, CLUTTER]
    which = functional.cross_entropy(
        logits[:, 1:], (kinds - 1).clamp(min=0), reduction="none", label_smoothing=0.05
    )
    distances = tensor(np.clip((rows[:, 6:] - np.tile(places, 2)) / BOX_UNIT, -4, 4))
    # People leave many a true object unboxed, so real clutter that looks just like one counts for less.
    doubted = tensor([tiles[int(n)].real for n in rows[:, 0]]) * (1 - is_object)
    weight = (1.02 - odds.detach().sigmoid()) ** (0.5 * doubted)
    return (
        loss
        + 2 * functional.binary_cross_entropy_with_logits(odds, 0.005 + 0.99 * tensor(rows[:, 5]), weight)
        + 1.5 * (which * trust).mean()
        + 2 * ((edges - distances).abs().mean(dim=1) * is_object).mean()
    )
