"""The released migration `0001_initial` refers to this path. Other code uses `labels.adapter_registry`."""

from labels.adapter_registry import kind_choices

__all__ = ["kind_choices"]
