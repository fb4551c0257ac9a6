"""Depth grids from soundings. A method is a pure function of one window and the points round it."""
