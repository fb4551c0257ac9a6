"""Commands that sharpen grids."""
