"""Training on simulated surveys, and scoring against their truth."""
