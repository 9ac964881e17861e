"""Choosing which layers go to int8, and rounding them."""
