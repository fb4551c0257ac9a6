"""Boxes on pictures, in the forms that labelling tools and detectors write."""
