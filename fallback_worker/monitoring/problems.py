"""Detect what is wrong with the site. Alerts, `labelkeep doctor`, `/metrics` and the status page all use this.

Problems are sent to outside services in alerts, so they never quote a provider's error, which may hold an address.
"""

import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.conf import settings
from django.db import connection
from django.db.models import Count, Min, Q, QuerySet
from django.urls import reverse

from fallback_worker.models import Endpoint, Monitoring, Role
from fallback_worker.monitoring import heartbeats
from labels import clock
from labels.models import Attempt, Event, Health, Label, Reason, Status, Void

# Only a purchase shows that a provider has recovered. With no label to try, its last failure is shown this long.
OUTAGE_SHOWN_FOR = timedelta(minutes=5)
ACCOUNT_PROBLEM_SHOWN_FOR = timedelta(hours=1)
SPARES_SHOWN_FOR = timedelta(days=3)
WEBHOOK_FAILS_FOR = timedelta(minutes=30)


@dataclass(frozen=True)
class SiteProblem:
    key: str  # Stable while the problem lasts: its kind, then ":" and an id for a provider or endpoint.
    title: str
    advice: str
    since: datetime | None  # None where it is not known.
    url: str  # The path of the page that helps, or empty.

    @property
    def kind(self) -> str:
        return self.key.partition(":")[0]


@dataclass(frozen=True)
class Backlog:
    count: int
    since: datetime


KINDS = [
    "restore",
    "beat",
    "worker",
    "disk",
    "circuit",
    "account",
    "paused",
    "backlog",
    "attention",
    "voids",
    "spares",
    "backup",
    "webhook",
]
EXTRA_CHECKS: list[Callable[[], Iterator[SiteProblem]]] = []  # Apps in upper layers append theirs.


def current() -> list[SiteProblem]:
    """Sorted in the order of `KINDS`, which lists causes before their effects."""
    now, limits = clock.now(), Monitoring.load()
    found = [*_processes(), *_disk(limits), *_providers(now, limits), *_dead_letters(), *_voids(now), *_webhooks(now)]
    found += [problem for check in EXTRA_CHECKS for problem in check()]
    return sorted(found, key=lambda problem: KINDS.index(problem.kind))


def backlogs() -> dict[int, Backlog]:
    """By provider id."""
    pending = Label.objects.filter(next_attempt_at__isnull=False).values_list("provider_id")
    return {pk: Backlog(count, since) for pk, count, since in pending.annotate(Count("pk"), Min("waiting_since"))}


def recent_spares(now: datetime) -> QuerySet[Void]:
    return Void.objects.filter(spare=True, created_at__gte=now - SPARES_SHOWN_FOR)


def voids_under_way() -> dict[str, Backlog]:
    """Open voids by state. They are not a problem, since carriers take weeks to refund."""
    due = Void.objects.filter(due_at__isnull=False).values_list("state")
    return {state: Backlog(count, since) for state, count, since in due.annotate(Count("pk"), Min("created_at"))}


def _processes() -> Iterator[SiteProblem]:
    silent = heartbeats.silent_roles()
    for role, since in silent.items():
        if not settings.REDIS_URL:
            advice = "Start or restart “labelkeep serve”, without --no-worker."
        elif role == Role.WORKER and Role.BEAT in silent:
            advice = "Beat, which wakes it, is silent too. Check Redis, then “labelkeep beat” and “labelkeep worker”."
        else:
            advice = f"Check that “labelkeep {role}” is running and can reach Redis."
        title = "The worker is silent" if role == Role.WORKER else "Beat is silent"
        yield SiteProblem(
            role, title, f"Pending labels are safe, but are not being retried. {advice}", since, _status_url()
        )


def _disk(limits: Monitoring) -> Iterator[SiteProblem]:
    if connection.vendor != "sqlite":  # PostgreSQL's disk cannot be seen from here.
        return
    free_mb = shutil.disk_usage(settings.DATA_DIR).free // 10**6
    if free_mb < limits.disk_free_mb:
        advice = "Free some space on the data folder’s disk. Once it is full, no package can be registered."
        yield SiteProblem("disk", f"The disk is nearly full: {free_mb:,} MB left", advice, None, _status_url())


def _providers(now: datetime, limits: Monitoring) -> Iterator[SiteProblem]:
    waiting = backlogs()
    for health in Health.objects.select_related("provider").defer("provider__api_key").order_by("pk"):
        provider, backlog = health.provider, waiting.get(health.pk)
        if not backlog and (provider.paused or provider.archived):
            continue
        pk, name = provider.pk, provider.name
        page = _status_url(f"#provider-{pk}")
        wait = f"{_pluralize(backlog.count, 'label is', 'labels are')} waiting" if backlog else "No label is waiting"

        if health.down_since and (backlog or health.is_down or _failed_a_recent_probe(health, now)):
            advice = f"{wait}. Labelkeep keeps trying, and catches up by itself when the provider is back."
            if backlog:
                advice += " If the truck cannot wait, move the pending labels to another provider."
            yield SiteProblem(f"circuit:{pk}", f"{name} is down", advice, health.down_since, page)
        if health.held_since and (backlog or now - (health.held_until or now) < ACCOUNT_PROBLEM_SHOWN_FOR):
            advice = f"{wait}. Check the API key, the URL and the balance. The next purchase that works ends this."
            yield SiteProblem(f"account:{pk}", f"The account at {name} needs an admin", advice, health.held_since, page)
        if backlog and provider.paused:
            advice = f"{wait}. Resume the provider, or move its pending labels to another."
            yield SiteProblem(f"paused:{pk}", f"{name} is paused with labels waiting", advice, backlog.since, page)
        elif backlog and now - backlog.since > timedelta(minutes=limits.backlog_minutes):
            title = f"Labels have waited over {_pluralize(limits.backlog_minutes, 'minute', 'minutes')} for {name}"
            yield SiteProblem(f"backlog:{pk}", title, f"{wait}. {_why_slow(health, now)}", backlog.since, page)


def _failed_a_recent_probe(health: Health, now: datetime) -> bool:
    """True even if the probe's label has since left the queue. A success would have closed the circuit."""
    start = max(health.down_since or now, now - OUTAGE_SHOWN_FOR)
    return Attempt.objects.filter(provider_id=health.pk, started_at__range=(start, now)).exists()


def _why_slow(health: Health, now: datetime) -> str:
    if health.awaits_restore:
        return "Buying is paused until an admin confirms the restore."
    if health.down_since or health.held_since:
        return "The provider is not selling labels. If the truck cannot wait, move them to another."
    if health.throttled_until and health.throttled_until > now:
        return "The provider has asked for a pause. If it often does, lower its “calls a second”."
    return "Each label’s page says why. If they are only queued, raise the provider’s limits on calls."


def _dead_letters() -> Iterator[SiteProblem]:
    stuck = Label.objects.filter(status=Status.NEEDS_ATTENTION)
    counts = stuck.aggregate(all=Count("pk"), price=Count("pk", filter=Q(reason_code=Reason.PRICE)))
    if not counts["all"]:
        return
    advice = "Labelkeep will not try again by itself. Each package’s page says what to correct, check or cancel."
    if counts["price"]:
        advice += f" {_pluralize(counts['price'], 'waits for its price', 'wait for their prices')} to be approved."
    events = Event.objects.filter(label=stuck.order_by("pk").values("pk")[:1], kind=Event.Kind.NEEDS_ATTENTION)
    since = events.order_by("-pk").values_list("at", flat=True).first()
    title = f"{_pluralize(counts['all'], 'label needs', 'labels need')} a person"
    yield SiteProblem("attention", title, advice, since, _status_url("#attention"))


def _voids(now: datetime) -> Iterator[SiteProblem]:
    by_hand, spares = (
        voids.aggregate(count=Count("pk"), since=Min("created_at"))
        for voids in (Void.objects.filter(state=Void.State.BY_HAND), recent_spares(now))
    )
    if count := by_hand["count"]:
        title = f"{_pluralize(count, 'label', 'labels')} must be voided by hand"
        advice = "Ask for the refund on the provider’s own site, then tick it off on the status page."
        yield SiteProblem("voids", title, advice, by_hand["since"], _status_url("#voids"))
    if count := spares["count"]:
        title = f"{_pluralize(count, 'spare purchase', 'spare purchases')} came in late"
        advice = "Labelkeep asks for the refund. Check that it was given, and lengthen the provider’s settle time."
        yield SiteProblem("spares", title, advice, spares["since"], _status_url("#voids"))


def _webhooks(now: datetime) -> Iterator[SiteProblem]:
    failing = Endpoint.objects.filter(enabled=True, failing_since__lte=now - WEBHOOK_FAILS_FOR)
    for pk, name, since, error in failing.values_list("pk", "name", "failing_since", "last_error"):
        advice = f"{error} Labels are not affected. Repair the receiver, or switch the endpoint off."
        url = reverse("admin:fallback_worker_endpoint_change", args=[pk])
        yield SiteProblem(f"webhook:{pk}", f"Webhooks to {name} are failing", advice, since, url)


def _status_url(part: str = "") -> str:
    return reverse("status:overview") + part


def _pluralize(number: int, one: str, many: str) -> str:
    return f"{number:,} {one if number == 1 else many}"
