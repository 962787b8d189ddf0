"""Scan to ship: from an order's barcode, through its items and weight, to its label."""
