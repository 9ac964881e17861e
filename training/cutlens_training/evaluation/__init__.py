"""Measuring a model against true labels."""
