"""Commands that train, score and compare contacts."""
