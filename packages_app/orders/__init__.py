"""Uploaded orders before any money is spent: their preview, weights, services and duplicates."""
