"""Finer grids from coarse ones."""
