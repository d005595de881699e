"""Drives every supported DSH for tests and benchmarks, building on the launcher and model of the demo."""
