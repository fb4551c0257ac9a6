"""The command that scores ways of sharpening grids."""
