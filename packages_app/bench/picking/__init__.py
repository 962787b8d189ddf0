"""Pick lists, and packing slips for orders that have no label yet."""
