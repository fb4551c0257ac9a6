"""Jobs over a whole survey: streaming, tiles, workers and the survey folder."""
