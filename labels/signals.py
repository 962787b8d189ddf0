"""Signals that let the apps above this one react to it without being imported by it."""

from django.dispatch import Signal

# Sent inside the transaction that changed them, with `labels`: a list of Label.
status_changed = Signal()

# Sent when background work has caught and logged an unexpected error, with `place`, a name for it, and `error`.
crashed = Signal()

# Sent after a commit that left work for the background worker.
work_waiting = Signal()

# Sent inside the transaction that changed something other than the status of `labels` that are not pending.
labels_amended = Signal()

# Sent inside the transaction that recorded a new tracking `stage` for a `label`.
stage_changed = Signal()

# Sent after an admin saved a `provider`, with the `request`.
provider_saved_in_admin = Signal()
