"""Signals by which a feature tells those above it what happened, without importing them."""

from django.dispatch import Signal

# Sent inside the transaction that stored or corrected them, with `packages` and their new `labels`.
packages_stored = Signal()

# Sent after an operator registered `packages` on the form, with the `request`, outside any transaction.
registered_on_form = Signal()
