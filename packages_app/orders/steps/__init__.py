"""Two steps that fill the gaps of many orders at once: weights, then services."""
