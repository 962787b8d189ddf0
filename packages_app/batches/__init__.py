"""Buying many orders at once, following them, and their results."""
