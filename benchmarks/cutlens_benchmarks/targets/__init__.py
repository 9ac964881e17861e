"""The measurements behind docs/benchmarks.md, one a module."""
