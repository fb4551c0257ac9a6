"""A survey under review: the journal of decisions, and what they make of the algorithms' findings."""
