"""Objects in side-scan imagery: finding, judging, measuring and merging them."""
