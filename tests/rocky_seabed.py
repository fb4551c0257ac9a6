"""A level seabed with rough ground at known places, as files. It owes nothing to Leadline's simulator."""

import json

import numpy as np
import rasterio
import shapely

from leadline.evaluation import substrate_training

CRS, WEST, NORTH, CELL, SIDE = "EPSG:32631", 500_000.0, 5_800_000.0, 2.0, 192
SAND, ROCK = 3, 7


def truth(height=SIDE, width=SIDE):
    """Squares of 32 cells, as on a chessboard."""
    rows, columns = np.ogrid[:height, :width]
    return np.where((rows // 32 + columns // 32) % 2, ROCK, SAND).astype("u1")


def elevation(classes, seed=0):
    return (-30 + np.random.default_rng(seed).normal(0, np.where(classes == ROCK, 0.4, 0.02))).astype("f4")


def write_raster(path, values, cell=CELL, west=WEST, north=NORTH, nodata=None):
    place = {"crs": CRS, "transform": rasterio.Affine(cell, 0, west, 0, -cell, north), "nodata": nodata}
    with rasterio.open(path, "w", "GTiff", *values.shape[::-1], 1, dtype=values.dtype, **place) as file:
        file.write(values, 1)
    return path


def square(row, column, height, width):
    return shapely.box(
        WEST + CELL * column,
        NORTH - CELL * (row + height),
        WEST + CELL * (column + width),
        NORTH - CELL * row,
    )


def write_shapes(path, shapes, crs=CRS):
    """From pairs of a geometry and its attributes."""
    features = [
        {"type": "Feature", "geometry": shapely.geometry.mapping(shape), "properties": attributes}
        for shape, attributes in shapes
    ]
    named = {"crs": {"type": "name", "properties": {"name": crs}}} if crs else {}
    path.write_text(json.dumps({"type": "FeatureCollection", **named, "features": features}))
    return path


def read_bands(path):
    with rasterio.open(path) as file:
        return file.read()


def shorten_training(patch, steps):
    """Training then ends by its steps, so the speed of the machine changes nothing."""
    patch.setattr(substrate_training, "_LEAST_STEPS", steps)
    patch.setattr(substrate_training, "_EPOCHS", 0)
    folds = substrate_training.spatial_folds
    patch.setattr(substrate_training, "spatial_folds", lambda *given: folds(*given)[:2])
    patch.setattr(substrate_training, "_TREES", 8)
    patch.setattr("leadline.survey.substrate_lessons._SAMPLES", 4000)
