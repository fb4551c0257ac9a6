"""Methods on soundings: model in, model out."""
