"""What the readers of side-scan share, and the readers of finished pictures and mosaics."""
