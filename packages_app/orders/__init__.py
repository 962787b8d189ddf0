"""The queue of what is to ship: orders from every source, their products and rules, and uploads."""
