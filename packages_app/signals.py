"""Signals by which a feature tells those above it what happened, without importing them."""

from django.dispatch import Signal

# Sent inside the transaction that stored or corrected them, with `packages` and their new `labels`.
packages_stored = Signal()

# Sent after an operator registered `packages` on the form, with the `request`, outside any transaction.
registered_on_form = Signal()

# Sent inside the transaction that stored a single `package`, which may be one that is shipped again.
package_registered = Signal()

# Sent inside the transaction in which `actor` gave a `package` a new shipment.
package_edited = Signal()

# Sent inside the transaction that cancelled packages with no label, with their `package_ids`.
rows_cancelled = Signal()

# Sent inside the transaction that set the `warning` of a `package`.
order_warning_raised = Signal()

# Sent outside any transaction, with the `order_ids` that are about to be bought.
before_buying = Signal()

# Each of these is sent with `package_ids`, inside the transaction that made the change.
packages_printed = Signal()  # For the first time.
packages_shipped = Signal()  # Their handover was closed.
packages_adopted = Signal()  # They were registered by hand, and an order has been found to be theirs.
warnings_ended = Signal()

# Sent inside the transaction that erased them, with their `package_ids`.
packages_erased = Signal()
