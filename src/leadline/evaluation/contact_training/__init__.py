"""Training the networks that spot and classify contacts, from labels, simulation and a blend of the two."""
