"""Timing and the measurements that the docs quote."""
