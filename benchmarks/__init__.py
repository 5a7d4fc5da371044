"""Times noisefit beside its peers: see docs/benchmarks.md."""
