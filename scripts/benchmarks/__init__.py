"""What `scripts/benchmark` measures. docs/benchmarks.md has the method and the results."""
