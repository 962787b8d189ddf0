"""The one way in for orders, whether they come from a file, the API or a shop."""
