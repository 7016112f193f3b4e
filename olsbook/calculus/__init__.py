"""Numerical derivatives, and a check of a gradient against them."""
