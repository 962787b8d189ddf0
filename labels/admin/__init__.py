"""The admin's view of labels and providers. Like the operators' pages, it changes them only through `purchase`."""

from labels.admin import calls, estimates, labels, logo, manifests, printers, providers

__all__ = ["calls", "estimates", "labels", "logo", "manifests", "printers", "providers"]
