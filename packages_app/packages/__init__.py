"""Registering, showing, correcting and finding one box."""
