"""Pages that sum up many packages."""
