"""The shape of the seabed, from a grid of depths."""
