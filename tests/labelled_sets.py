"""Small sets of labelled pictures, in each form that tools write."""

import json

import numpy as np
from PIL import Image

ROWS, COLUMNS = 100, 200
#: Top, left, bottom and right.
MINE, ROCK = [10, 20, 30, 60], [50, 100, 90, 120]
YOLO = "0 0.2 0.2 0.2 0.2\n1 0.55 0.7 0.1 0.4\n"


def speckle(seed, rows=ROWS, columns=COLUMNS):
    return np.random.default_rng(seed).rayleigh(50, (rows, columns)).clip(0, 255).astype("u1")


def put(path, content=0):
    """Text, JSON, a picture, or the speckle of a seed."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, int | np.ndarray):
        Image.fromarray(speckle(content) if isinstance(content, int) else content).save(path)
    else:
        path.write_text(content if isinstance(content, str) else json.dumps(content), "utf-8")
    return path


def yolo_set(folder, count=4, first_seed=0):
    for number in range(count):
        put(folder / f"{number:03d}.png", first_seed + number)
        put(folder / f"{number:03d}.txt", YOLO)
    return folder


def coco(*names, size=(COLUMNS, ROWS)):
    images = [
        {"id": 70 + n, "file_name": name, "width": size[0], "height": size[1]} for n, name in enumerate(names)
    ]
    marks = [
        {"image_id": 70, "category_id": 3, "bbox": [20, 10, 40, 20]},
        {"image_id": 70, "category_id": 1, "segmentation": [[100, 50, 120, 60, 110, 90]]},
    ]
    classes = [{"id": 3, "name": "MILCO"}, {"id": 1, "name": "NOMBO"}]
    return {"images": images, "annotations": marks, "categories": classes}


def voc(name, size=(COLUMNS, ROWS)):
    things = "".join(
        f"<object><name>{kind}</name><bndbox><xmin>{left}</xmin><ymin>{top}</ymin>"
        f"<xmax>{right}</xmax><ymax>{bottom}.0</ymax></bndbox></object>"
        for kind, (top, left, bottom, right) in (("Sea mine", MINE), ("rock", ROCK))
    )
    return (
        f'<?xml version="1.0" encoding="utf-8"?>\n<annotation><filename>{name}</filename>'
        f"<size><width>{size[0]}</width><height>{size[1]}</height></size>{things}</annotation>"
    )
