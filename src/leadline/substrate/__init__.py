"""Seabed classes from depth grids and backscatter."""
