"""Tell the background worker that there is work, so that it need not wait for its next tick."""

from django.db import transaction

from labels.signals import work_waiting


def wake_worker() -> None:
    transaction.on_commit(lambda: work_waiting.send_robust(sender=None))
