"""The packing station: scanning, printing, and the record of what was printed."""
