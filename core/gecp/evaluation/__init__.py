"""Layer 7: benchmarks, analyses, significance tests and attacks."""
