"""The data that every layer shares, and its conventions."""
