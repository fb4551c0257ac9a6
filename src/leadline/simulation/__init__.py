"""One simulated scene, with its truth, for the demo, the tests, training and the benchmarks."""
