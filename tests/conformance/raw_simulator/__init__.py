"""A simulated job on the 910B, written as the binary records that the profiler collects."""
