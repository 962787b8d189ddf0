"""Small helpers that every feature uses."""
