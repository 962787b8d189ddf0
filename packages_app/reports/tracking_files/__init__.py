"""Files of tracking numbers, for a shop that is not connected."""
