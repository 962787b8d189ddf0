"""Keeping an order and its packages in step when either changes."""
