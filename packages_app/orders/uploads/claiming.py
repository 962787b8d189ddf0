"""One request at a time imports an upload or takes it back. The claim of a request that died runs out."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.db.models import Q
from django.utils import timezone

from packages_app.models import Upload

CLAIM = timedelta(seconds=60)


class Busy(Exception):
    """Another request is changing the upload's rows."""


def is_busy(upload: Upload) -> bool:
    return upload.busy_until is not None and upload.busy_until > timezone.now()


@contextmanager
def claimed(upload: Upload) -> Iterator[None]:
    now, this = timezone.now(), Upload.objects.filter(pk=upload.pk)
    if not this.filter(Q(busy_until=None) | Q(busy_until__lte=now)).update(busy_until=now + CLAIM, changed_at=now):
        raise Busy
    try:
        upload.refresh_from_db(fields=["reading", "carried_over", "is_imported", "new_layout"])
        yield
    finally:
        this.update(busy_until=None)


def renew(upload: Upload) -> None:
    """Call with each chunk. It writes only when the claim is half over."""
    now = timezone.now()
    Upload.objects.filter(pk=upload.pk, busy_until__lt=now + CLAIM / 2).update(busy_until=now + CLAIM)
