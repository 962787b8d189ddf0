"""Where shops listen to the features below them."""

from labels.signals import status_changed
from packages_app import signals
from packages_app.shops import last_look, outbox


def connect() -> None:
    signals.before_buying.connect(last_look.read_again)
    status_changed.connect(outbox.on_labels_changed)
    signals.packages_stored.connect(outbox.on_labels_changed)
    signals.packages_printed.connect(outbox.on_packages_printed)
    signals.packages_shipped.connect(outbox.on_any_progress)
    signals.packages_adopted.connect(outbox.on_any_progress)
    signals.warnings_ended.connect(outbox.on_any_progress)
