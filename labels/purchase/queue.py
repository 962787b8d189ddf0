"""The label table as a queue: its queries, each served by a partial index."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import Any

from django.db import connection
from django.db.models import Case, Exists, F, OuterRef, Q, QuerySet, When

from labels.compiled_queries import compiled
from labels.models import Attempt, Health, Label, Manifest, Step, Void

UNBOUGHT = [Step.NEW, Step.DRAFTED]
DRAINING_PER_S = 30  # Buying this many labels a second takes a good part of a processor.
LATEST_LABELS = 200


def prefer_index_order() -> None:
    """For the rest of this transaction, make PostgreSQL read the queue in index order.

    Its statistics nearly always say that nothing is pending, so it would sort a whole backlog for each claim.
    """
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("SET LOCAL enable_sort = off")


def pending(provider_id: int) -> QuerySet[Label]:
    return Label.objects.filter(provider_id=provider_id, next_attempt_at__isnull=False)


def unclaimed(provider_id: int, now: datetime) -> QuerySet[Label]:
    return pending(provider_id).filter(Q(lease_until__isnull=True) | Q(lease_until__lte=now))


def due(provider_id: int, now: datetime) -> QuerySet[Label]:
    return unclaimed(provider_id, now).filter(next_attempt_at__lte=now).order_by("priority", "pk")


def due_among(provider_id: int, now: datetime, label_ids: list[int]) -> QuerySet[Label]:
    return due(provider_id, now).filter(pk__in=label_ids)


def due_and_paid(provider_id: int, now: datetime) -> QuerySet[Label]:
    return due(provider_id, now).filter(step=Step.BOUGHT)


def in_flight(provider_id: int, now: datetime) -> QuerySet[Label]:
    return Label.objects.filter(provider_id=provider_id, lease_until__gt=now)


@compiled
def _bought_beyond(since: datetime, now: datetime, *, count: int) -> QuerySet[Label, tuple[int]]:
    return Label.objects.filter(bought_at__gte=since, bought_at__lte=now).values_list("pk")[count : count + 1]


def is_draining(now: datetime) -> bool:
    """Labels are being bought so fast that work which can wait should leave the processor to them."""
    is_fast = bool(_bought_beyond(now - timedelta(seconds=1), now, count=DRAINING_PER_S))
    return is_fast and Label.objects.filter(lease_until__gt=now).exists()


def latest_bought(provider_id: int, *fields: str) -> list[tuple[Any, ...]]:
    """These fields of the provider's share of the site's latest labels, newest first.

    The provider is checked in Python, so that one with few labels does not cause a walk through all the others'.
    """
    latest = Label.objects.filter(bought_at__isnull=False).order_by("-bought_at")[:LATEST_LABELS]
    return [row[1:] for row in latest.values_list("provider", *fields) if row[0] == provider_id]


def trial_candidates(provider_id: int, now: datetime) -> QuerySet[Label]:
    """Labels to test an unhealthy provider with, due or not. They rotate, so one bad label cannot block recovery."""
    freshly_drafted = Q(step=Step.DRAFTED, reason_code="")
    return (
        unclaimed(provider_id, now)
        .exclude(step=Step.BOUGHT, next_attempt_at__gt=now)
        .order_by(
            Case(When(freshly_drafted, then=0), When(step__in=UNBOUGHT, then=1), default=2),
            F("called_at").asc(nulls_first=True),
            "priority",
            "pk",
        )
    )


def providers_with_work(now: datetime) -> list[int]:
    waiting = Label.objects.filter(provider_id=OuterRef("pk"), next_attempt_at__isnull=False)
    voids = Void.objects.filter(provider_id=OuterRef("pk"), due_at__isnull=False)
    manifests = Manifest.objects.filter(provider_id=OuterRef("pk"), due_at__isnull=False)
    recovering = Q(circuit=Health.Circuit.HALF_OPEN) | Q(held_until__lte=now)
    work = (
        Q(probe_at__lte=now) & (Q(provider__archived=False) | Q(Exists(voids)) | Q(Exists(manifests)))
        | Q(Exists(waiting.filter(next_attempt_at__lte=now)))
        | (recovering | Q(probe_at__lte=now) | Q(provider__give_up_after_s__isnull=False)) & Q(Exists(waiting))
    )
    return list(Health.objects.filter(work).values_list("pk", flat=True))


def unsettled_attempts(labels: Iterable[Label]) -> dict[int, list[Attempt]]:
    found = defaultdict(list)
    if ids := [label.pk for label in labels if label.step == Step.BUY_SENT]:
        for attempt in Attempt.objects.filter(label_id__in=ids, unsettled=True).order_by("pk"):
            found[attempt.label_id].append(attempt)
    return found
