"""Detect what is wrong with the site. Alerts, `labelkeep doctor`, `/metrics` and the status page all use this.

Problems are sent to outside services in alerts, so they never quote a provider's error, which may hold an address.
"""

import logging
import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.conf import settings
from django.db import InterfaceError, OperationalError, connection
from django.db.models import Count, Min, Q, QuerySet
from django.urls import reverse
from django.utils.timezone import get_default_timezone, localdate, localtime
from django.utils.translation import gettext as _

from fallback_worker.models import Endpoint, Monitoring, Role
from fallback_worker.monitoring import crashes, heartbeats
from labels import adapter_registry, clock
from labels.models import Attempt, Event, Health, Label, Manifest, Provider, Reason, Status, Void
from packages_app.shops import health as shop_health

logger = logging.getLogger(__name__)

# Only a purchase shows that a provider has recovered. With no label to try, its last failure is shown this long.
OUTAGE_SHOWN_FOR = timedelta(minutes=5)
ACCOUNT_PROBLEM_SHOWN_FOR = timedelta(hours=1)
SPARES_SHOWN_FOR = timedelta(days=3)
WEBHOOK_FAILS_FOR = timedelta(minutes=30)
VOID_UNANSWERED_FOR = timedelta(days=1)
REFUND_UNPAID_FOR = timedelta(days=30)  # Carriers take up to four weeks.
MANIFEST_LATE_AFTER = timedelta(minutes=15)
KEY_EXPIRY_NOTICE = timedelta(days=14)
FAILED_CHECK = "crash:checks"


@dataclass(frozen=True)
class SiteProblem:
    key: str  # Stable while the problem lasts: its kind, then ":" and an id for a provider, shop or endpoint.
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
    "process",
    "crash",
    "disk",
    "circuit",
    "key",
    "account",
    "paused",
    "backlog",
    "attention",
    "manifests",
    "voids",
    "refunds",
    "spares",
    "shop",
    "tracking",
    "backup",
    "webhook",
]
EXTRA_CHECKS: list[Callable[[], Iterator[SiteProblem]]] = []  # Apps in upper layers append theirs.


def current() -> list[SiteProblem]:
    """Sorted in the order of `KINDS`, which lists causes before their effects."""
    now, limits = clock.now(), Monitoring.load()
    checks = [_processes(), _crashes(now), _disk(limits), _providers(now, limits), _dead_letters(), _voids(now)]
    checks += [_expiring_keys(now), _manifests(now), _refunds(now), _shops(now, limits), _webhooks(now)]
    checks += [check() for check in EXTRA_CHECKS]
    found = {problem.key: problem for check in checks for problem in _guarded(check)}.values()
    return sorted(found, key=lambda problem: KINDS.index(problem.kind))


def _guarded(check: Iterator[SiteProblem]) -> Iterator[SiteProblem]:
    """A row that breaks one check must not silence the others."""
    try:
        yield from check
    except (OperationalError, InterfaceError):
        raise
    except Exception as error:
        logger.exception("A check for problems crashed.")
        advice = f"It failed with {type(error).__name__}, so other trouble may go unseen. The log has the details."
        yield SiteProblem(FAILED_CHECK, "A check for problems crashes", advice, None, _status_url())


def backlogs() -> dict[int, Backlog]:
    """By provider id."""
    pending = Label.objects.filter(next_attempt_at__isnull=False).values_list("provider_id")
    return {pk: Backlog(count, since) for pk, count, since in pending.annotate(Count("pk"), Min("waiting_since"))}


def recent_spares(now: datetime) -> QuerySet[Void]:
    return Void.objects.filter(spare=True, created_at__gte=now - SPARES_SHOWN_FOR)


def stuck_manifests(now: datetime) -> QuerySet[Manifest]:
    states = Manifest.State
    late = Q(state__in=[states.WAITING, states.MAKING], waiting_since__lt=now - MANIFEST_LATE_AFTER)
    return Manifest.objects.filter(late | Q(state=states.FAILED))


def voids_under_way() -> dict[str, Backlog]:
    """Open voids by state. They are not a problem at first, since carriers take weeks to refund."""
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
    for process in heartbeats.process_statuses():
        if process.is_silent and process.role not in silent:
            title = f"The {process.role} {process.name} is silent"
            advice = "Another is doing its work. Start it again; if it is gone on purpose, it is forgotten after a day."
            yield SiteProblem(f"process:{process.id}", title, advice, process.seen_at, _status_url())


def _crashes(now: datetime) -> Iterator[SiteProblem]:
    for crash in crashes.repeated(now):
        advice = (
            f"It has failed {crash.count:,} times, last with {crash.error}. Nothing is lost, and it is tried again. "
            "The worker’s log has the details."
        )
        yield SiteProblem(
            f"crash:{crash.pk}", f"Labelkeep crashes in {crash.place}", advice, crash.first_at, _status_url()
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


def _expiring_keys(now: datetime) -> Iterator[SiteProblem]:
    for provider in Provider.objects.in_use().filter(kind__in=list(adapter_registry.kinds())).defer("api_key"):
        expires_at = provider.adapter.key_expires_at(provider)
        if expires_at and expires_at - now <= KEY_EXPIRY_NOTICE:
            day = localdate(expires_at, get_default_timezone())
            title = (
                _("The key of %(name)s expires on %(day)s")
                if expires_at > now
                else _("The key of %(name)s expired on %(day)s")
            )
            title %= {"name": provider.name, "day": day}
            advice = _("Make a new one at the provider and paste it under Admin. Without it, labels wait as pending.")
            url = reverse("admin:labels_provider_change", args=[provider.pk])
            yield SiteProblem(f"key:{provider.pk}", title, advice, None, url)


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


def _manifests(now: datetime) -> Iterator[SiteProblem]:
    stuck = stuck_manifests(now).aggregate(count=Count("pk"), since=Min("waiting_since"))
    if count := stuck["count"]:
        title = f"{_pluralize(count, 'manifest is', 'manifests are')} refused or late"
        advice = "The driver may have to scan each box. On the handover’s page, retry the manifest or go without it."
        yield SiteProblem("manifests", title, advice, stuck["since"], _status_url("#manifests"))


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


def _refunds(now: datetime) -> Iterator[SiteProblem]:
    unanswered = Q(state=Void.State.WAITING, created_at__lt=now - VOID_UNANSWERED_FOR)
    unpaid = Q(state=Void.State.REFUNDING, created_at__lt=now - REFUND_UNPAID_FOR)
    open_voids = Void.objects.filter(due_at__isnull=False)
    late = open_voids.filter(unanswered | unpaid).aggregate(count=Count("pk"), since=Min("created_at"))
    if count := late["count"]:
        advice = (
            f"A void has gone unanswered for a day, or a refund unpaid for {REFUND_UNPAID_FOR.days} days. "
            "Ask the provider about it; Labelkeep keeps checking."
        )
        title = f"{_pluralize(count, 'refund is', 'refunds are')} overdue"
        yield SiteProblem("refunds", title, advice, late["since"], _status_url("#voids"))


def _shops(now: datetime, limits: Monitoring) -> Iterator[SiteProblem]:
    for health in shop_health.of_all_shops():
        pk, name, waiting, refused = health.shop.pk, health.shop.name, health.waiting, health.refused
        page = _status_url(f"#shop-{pk}")
        wait = f"The tracking of {_pluralize(waiting.count, 'order', 'orders')} is waiting."
        if not waiting.count:
            wait = "No tracking is waiting."
        if health.is_failing:
            synced_at = health.sync.succeeded_at
            last = f"{localtime(synced_at, get_default_timezone()):%Y-%m-%d %H:%M}" if synced_at else "never"
            advice = (
                f"Last good sync: {last}. {wait} Labels are not affected, and Labelkeep keeps trying. "
                "The status page has the shop’s own words."
            )
            yield SiteProblem(f"shop:{pk}", f"{name} is not syncing", advice, health.sync.failing_since, page)
        if refused.count:
            title = f"{name} refused the tracking of {_pluralize(refused.count, 'order', 'orders')}"
            advice = "Read why under Tracking notices in the admin. Then retry them, or mark them as handled by hand."
            yield SiteProblem(f"tracking:{pk}", title, advice, refused.since, page)
        elif waiting.since and now - waiting.since > timedelta(minutes=limits.backlog_minutes):
            title = f"Tracking has waited over {_pluralize(limits.backlog_minutes, 'minute', 'minutes')} for {name}"
            why = "The shop is paused." if health.is_paused else "Tracking notices in the admin say why."
            yield SiteProblem(f"tracking:{pk}", title, f"{wait} {why}", waiting.since, page)


def _webhooks(now: datetime) -> Iterator[SiteProblem]:
    gone = Q(enabled=False, failing_since__isnull=False)  # Switched off by a 410. An admin's save clears the failure.
    failing = Endpoint.objects.filter(gone | Q(failing_since__lte=now - WEBHOOK_FAILS_FOR))
    for pk, name, enabled, since, error in failing.values_list("pk", "name", "enabled", "failing_since", "last_error"):
        remedy = (
            "Repair the receiver, or switch the endpoint off."
            if enabled
            else "No more events are kept for it. Switch the endpoint on again, or save it to leave it off."
        )
        url = reverse("admin:fallback_worker_endpoint_change", args=[pk])
        advice = f"{error} Labels are not affected. {remedy}"
        yield SiteProblem(f"webhook:{pk}", f"Webhooks to {name} are failing", advice, since, url)


def _status_url(part: str = "") -> str:
    return reverse("status:overview") + part


def _pluralize(number: int, one: str, many: str) -> str:
    return f"{number:,} {one if number == 1 else many}"
