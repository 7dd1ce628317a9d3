"""A simulated job on the 910B, 910 or 310P, written as the binary records that the profiler collects."""
