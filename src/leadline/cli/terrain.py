"""The terrain command."""
