"""The simulated benchmarks."""
