"""Carriers' manifests: which are needed, asking for them, and what people can do with them."""
