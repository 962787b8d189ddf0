"""Registering, showing, correcting and finding packages."""
