"""Small networks and their model files."""
