"""The one judge of what is wrong. Alerts, `labelkeep doctor`, `/metrics` and the status page all read it.

Findings leave the building in alerts, so they never quote a provider's words, which may hold an address.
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

# Only a purchase proves that a provider is well again. With no label to try, its last failure counts this long.
OUTAGE_LINGERS = timedelta(minutes=5)
ACCOUNT_TROUBLE_LINGERS = timedelta(hours=1)
SPARES_LINGER = timedelta(days=3)
WEBHOOK_FAILS_FOR = timedelta(minutes=30)


@dataclass(frozen=True)
class Finding:
    key: str  # The same for as long as the trouble lasts: a kind, and for a provider ":" and its id.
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
SOURCES: list[Callable[[], Iterator[Finding]]] = []  # The site's own apps add theirs.


def current() -> list[Finding]:
    """Causes come before their effects."""
    now, limits = clock.now(), Monitoring.load()
    found = [*_processes(), *_disk(limits), *_providers(now, limits), *_dead_letters(), *_voids(now), *_webhooks(now)]
    found += [finding for source in SOURCES for finding in source()]
    return sorted(found, key=lambda finding: KINDS.index(finding.kind))


def backlogs() -> dict[int, Backlog]:
    """By provider id."""
    pending = Label.objects.filter(next_attempt_at__isnull=False).values_list("provider_id")
    return {pk: Backlog(count, since) for pk, count, since in pending.annotate(Count("pk"), Min("waiting_since"))}


def recent_spares(now: datetime) -> QuerySet[Void]:
    return Void.objects.filter(spare=True, created_at__gte=now - SPARES_LINGER)


def voids_under_way() -> dict[str, Backlog]:
    """By state. They are no trouble: carriers take weeks to pay a refund."""
    due = Void.objects.filter(due_at__isnull=False).values_list("state")
    return {state: Backlog(count, since) for state, count, since in due.annotate(Count("pk"), Min("created_at"))}


def _processes() -> Iterator[Finding]:
    silent = heartbeats.silent_roles()
    for role, since in silent.items():
        if not settings.REDIS_URL:
            advice = "Start or restart “labelkeep serve”, without --no-worker."
        elif role == Role.WORKER and Role.BEAT in silent:
            advice = "Beat, which wakes it, is silent too. Check Redis, then “labelkeep beat” and “labelkeep worker”."
        else:
            advice = f"Check that “labelkeep {role}” is running and can reach Redis."
        title = "The worker is silent" if role == Role.WORKER else "Beat is silent"
        yield Finding(role, title, f"Pending labels are safe, but are not being retried. {advice}", since, _page())


def _disk(limits: Monitoring) -> Iterator[Finding]:
    if connection.vendor != "sqlite":  # PostgreSQL's disk cannot be seen from here.
        return
    free_mb = shutil.disk_usage(settings.DATA_DIR).free // 10**6
    if free_mb < limits.disk_free_mb:
        advice = "Free some space on the data folder’s disk. Once it is full, no package can be registered."
        yield Finding("disk", f"The disk is nearly full: {free_mb:,} MB left", advice, None, _page())


def _providers(now: datetime, limits: Monitoring) -> Iterator[Finding]:
    waiting = backlogs()
    for health in Health.objects.select_related("provider").defer("provider__api_key").order_by("pk"):
        provider, backlog = health.provider, waiting.get(health.pk)
        if not backlog and (provider.paused or provider.archived):
            continue
        pk, name = provider.pk, provider.name
        page = _page(f"#provider-{pk}")
        wait = f"{_count(backlog.count, 'label is', 'labels are')} waiting" if backlog else "No label is waiting"

        if health.down_since and (backlog or health.is_down or _failed_a_trial_lately(health, now)):
            advice = f"{wait}. Labelkeep keeps trying, and catches up by itself when the provider is back."
            if backlog:
                advice += " If the truck cannot wait, move the pending labels to another provider."
            yield Finding(f"circuit:{pk}", f"{name} is down", advice, health.down_since, page)
        if health.held_since and (backlog or now - (health.held_until or now) < ACCOUNT_TROUBLE_LINGERS):
            advice = f"{wait}. Check the API key, the URL and the balance. The next purchase that works ends this."
            yield Finding(f"account:{pk}", f"The account at {name} needs an admin", advice, health.held_since, page)
        if backlog and provider.paused:
            advice = f"{wait}. Resume the provider, or move its pending labels to another."
            yield Finding(f"paused:{pk}", f"{name} is paused with labels waiting", advice, backlog.since, page)
        elif backlog and now - backlog.since > timedelta(minutes=limits.backlog_minutes):
            title = f"Labels have waited over {_count(limits.backlog_minutes, 'minute', 'minutes')} for {name}"
            yield Finding(f"backlog:{pk}", title, f"{wait}. {_why_slow(health, now)}", backlog.since, page)


def _failed_a_trial_lately(health: Health, now: datetime) -> bool:
    """Its label may have gone to a fallback or a person, leaving none waiting. Any success would have closed it."""
    start = max(health.down_since or now, now - OUTAGE_LINGERS)
    return Attempt.objects.filter(provider_id=health.pk, started_at__range=(start, now)).exists()


def _why_slow(health: Health, now: datetime) -> str:
    if health.awaits_restore:
        return "Buying is paused until an admin confirms the restore."
    if health.down_since or health.held_since:
        return "The provider is not selling labels. If the truck cannot wait, move them to another."
    if health.throttled_until and health.throttled_until > now:
        return "The provider has asked for a pause. If it often does, lower its “calls a second”."
    return "Each label’s page says why. If they are only queued, raise the provider’s limits on calls."


def _dead_letters() -> Iterator[Finding]:
    stuck = Label.objects.filter(status=Status.NEEDS_ATTENTION)
    counts = stuck.aggregate(all=Count("pk"), price=Count("pk", filter=Q(reason_code=Reason.PRICE)))
    if not counts["all"]:
        return
    advice = "Labelkeep will not try again by itself. Each package’s page says what to correct, check or cancel."
    if counts["price"]:
        advice += f" {_count(counts['price'], 'waits for its price', 'wait for their prices')} to be approved."
    handed_over = Event.objects.filter(label=stuck.order_by("pk").values("pk")[:1], kind=Event.Kind.NEEDS_ATTENTION)
    since = handed_over.order_by("-pk").values_list("at", flat=True).first()
    title = f"{_count(counts['all'], 'label needs', 'labels need')} a person"
    yield Finding("attention", title, advice, since, _page("#attention"))


def _voids(now: datetime) -> Iterator[Finding]:
    by_hand, spares = (
        voids.aggregate(count=Count("pk"), since=Min("created_at"))
        for voids in (Void.objects.filter(state=Void.State.BY_HAND), recent_spares(now))
    )
    if count := by_hand["count"]:
        title = f"{_count(count, 'label', 'labels')} must be voided by hand"
        advice = "Ask for the refund on the provider’s own site, then tick it off on the status page."
        yield Finding("voids", title, advice, by_hand["since"], _page("#voids"))
    if count := spares["count"]:
        title = f"{_count(count, 'spare purchase', 'spare purchases')} came in late"
        advice = "Labelkeep asks for the refund. Check that it was given, and lengthen the provider’s settle time."
        yield Finding("spares", title, advice, spares["since"], _page("#voids"))


def _webhooks(now: datetime) -> Iterator[Finding]:
    failing = Endpoint.objects.filter(enabled=True, failing_since__lte=now - WEBHOOK_FAILS_FOR)
    for pk, name, since, error in failing.values_list("pk", "name", "failing_since", "last_error"):
        advice = f"{error} Labels are not affected. Repair the receiver, or switch the endpoint off."
        url = reverse("admin:fallback_worker_endpoint_change", args=[pk])
        yield Finding(f"webhook:{pk}", f"Webhooks to {name} are failing", advice, since, url)


def _page(part: str = "") -> str:
    return reverse("status:overview") + part


def _count(number: int, one: str, many: str) -> str:
    return f"{number:,} {one if number == 1 else many}"
