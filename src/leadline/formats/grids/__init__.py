"""Grids and other rasters that come in, read a window at a time."""
