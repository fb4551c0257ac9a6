"""Commands that make and score seabed maps."""
