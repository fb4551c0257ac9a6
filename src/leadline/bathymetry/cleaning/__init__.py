"""The default cleaner: screen out the plainly good, then weigh the evidence on each suspect."""
