"""Measures `mentalist`. Run each module from the root, as `python -m benchmarks.ai.<name>`."""
