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
from django.utils.translation import ngettext

from fallback_worker.models import Endpoint, Monitoring, Role
from fallback_worker.monitoring import crashes, heartbeats
from labels import adapter_registry, clock
from labels.models import Attempt, Event, Health, Label, Manifest, Provider, Reason, Status, Void
from packages_app.shops import health as shop_health
from packages_app.templatetags.formatting import grouped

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
        advice = _("It failed with %(error)s, so other trouble may go unseen. The log has the details.") % {
            "error": type(error).__name__
        }
        yield SiteProblem(FAILED_CHECK, _("A check for problems crashes"), advice, None, _status_url())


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
            advice = _("Start or restart “labelkeep serve”, without --no-worker.")
        elif role == Role.WORKER and Role.BEAT in silent:
            advice = _(
                "Beat, which wakes it, is silent too. Check Redis, then “labelkeep beat” and “labelkeep worker”."
            )
        else:
            advice = _("Check that “labelkeep %(role)s” is running and can reach Redis.") % {"role": role}
        title = _("The worker is silent") if role == Role.WORKER else _("Beat is silent")
        yield SiteProblem(
            role,
            title,
            _("Pending labels are safe, but are not being retried. %(advice)s") % {"advice": advice},
            since,
            _status_url(),
        )
    for process in heartbeats.process_statuses():
        if process.is_silent and process.role not in silent:
            title = _("The %(role)s %(name)s is silent") % {"role": process.role, "name": process.name}
            advice = _(
                "Another is doing its work. Start it again; if it is gone on purpose, it is forgotten after a day."
            )
            yield SiteProblem(f"process:{process.id}", title, advice, process.seen_at, _status_url())


def _crashes(now: datetime) -> Iterator[SiteProblem]:
    for crash in crashes.repeated(now):
        advice = _(
            "It has failed %(count)s times, last with %(error)s. Nothing is lost, and it is tried again. "
            "The worker’s log has the details."
        ) % {"count": grouped(crash.count), "error": crash.error}
        yield SiteProblem(
            f"crash:{crash.pk}",
            _("Labelkeep crashes in %(place)s") % {"place": crash.place},
            advice,
            crash.first_at,
            _status_url(),
        )


def _disk(limits: Monitoring) -> Iterator[SiteProblem]:
    if connection.vendor != "sqlite":  # PostgreSQL's disk cannot be seen from here.
        return
    free_mb = shutil.disk_usage(settings.DATA_DIR).free // 10**6
    if free_mb < limits.disk_free_mb:
        advice = _("Free some space on the data folder’s disk. Once it is full, no package can be registered.")
        yield SiteProblem(
            "disk",
            _("The disk is nearly full: %(free_mb)s MB left") % {"free_mb": grouped(free_mb)},
            advice,
            None,
            _status_url(),
        )


def _providers(now: datetime, limits: Monitoring) -> Iterator[SiteProblem]:
    waiting = backlogs()
    for health in Health.objects.select_related("provider").defer("provider__api_key").order_by("pk"):
        provider, backlog = health.provider, waiting.get(health.pk)
        if not backlog and (provider.paused or provider.archived):
            continue
        pk, name = provider.pk, provider.name
        page = _status_url(f"#provider-{pk}")
        wait = _labels_waiting(backlog)

        if health.down_since and (backlog or health.is_down or _failed_a_recent_probe(health, now)):
            advice = _("%(wait)s Labelkeep keeps trying, and catches up by itself when the provider is back.") % {
                "wait": wait
            }
            if backlog:
                advice += " " + _("If the truck cannot wait, move the pending labels to another provider.")
            yield SiteProblem(f"circuit:{pk}", _("%(name)s is down") % {"name": name}, advice, health.down_since, page)
        if health.held_since and (backlog or now - (health.held_until or now) < ACCOUNT_PROBLEM_SHOWN_FOR):
            advice = _(
                "%(wait)s Check the API key, the URL and the balance. The next purchase that works ends this."
            ) % {"wait": wait}
            yield SiteProblem(
                f"account:{pk}",
                _("The account at %(name)s needs an admin") % {"name": name},
                advice,
                health.held_since,
                page,
            )
        if backlog and provider.paused:
            advice = _("%(wait)s Resume the provider, or move its pending labels to another.") % {"wait": wait}
            yield SiteProblem(
                f"paused:{pk}",
                _("%(name)s is paused with labels waiting") % {"name": name},
                advice,
                backlog.since,
                page,
            )
        elif backlog and now - backlog.since > timedelta(minutes=limits.backlog_minutes):
            title = ngettext(
                "Labels have waited over %(count)s minute for %(name)s",
                "Labels have waited over %(count)s minutes for %(name)s",
                limits.backlog_minutes,
            ) % {"count": grouped(limits.backlog_minutes), "name": name}
            yield SiteProblem(f"backlog:{pk}", title, f"{wait} {_why_slow(health, now)}", backlog.since, page)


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
            advice = _(
                "Make a new one at the provider and paste it under Settings. Without it, labels wait as pending."
            )
            url = reverse("admin:labels_provider_change", args=[provider.pk])
            yield SiteProblem(f"key:{provider.pk}", title, advice, None, url)


def _failed_a_recent_probe(health: Health, now: datetime) -> bool:
    """True even if the probe's label has since left the queue. A success would have closed the circuit."""
    start = max(health.down_since or now, now - OUTAGE_SHOWN_FOR)
    return Attempt.objects.filter(provider_id=health.pk, started_at__range=(start, now)).exists()


def _why_slow(health: Health, now: datetime) -> str:
    if health.awaits_restore:
        return _("Buying is paused until an admin confirms the restore.")
    if health.down_since or health.held_since:
        return _("The provider is not selling labels. If the truck cannot wait, move them to another.")
    if health.throttled_until and health.throttled_until > now:
        return _("The provider has asked for a pause. If it often does, lower its “calls a second”.")
    return _("Each label’s page says why. If they are only queued, raise the provider’s limits on calls.")


def _dead_letters() -> Iterator[SiteProblem]:
    stuck = Label.objects.filter(status=Status.NEEDS_ATTENTION)
    counts = stuck.aggregate(all=Count("pk"), price=Count("pk", filter=Q(reason_code=Reason.PRICE)))
    if not counts["all"]:
        return
    advice = _("Labelkeep will not try again by itself. Each package’s page says what to correct, check or cancel.")
    if counts["price"]:
        advice += " " + ngettext(
            "%(count)s waits for its price to be approved.",
            "%(count)s wait for their prices to be approved.",
            counts["price"],
        ) % {"count": grouped(counts["price"])}
    events = Event.objects.filter(label=stuck.order_by("pk").values("pk")[:1], kind=Event.Kind.NEEDS_ATTENTION)
    since = events.order_by("-pk").values_list("at", flat=True).first()
    title = ngettext("%(count)s label needs a person", "%(count)s labels need a person", counts["all"]) % {
        "count": grouped(counts["all"])
    }
    yield SiteProblem("attention", title, advice, since, _status_url("#attention"))


def _manifests(now: datetime) -> Iterator[SiteProblem]:
    stuck = stuck_manifests(now).aggregate(count=Count("pk"), since=Min("waiting_since"))
    if count := stuck["count"]:
        title = ngettext("%(count)s manifest is refused or late", "%(count)s manifests are refused or late", count) % {
            "count": grouped(count)
        }
        advice = _("The driver may have to scan each box. On the handover’s page, retry the manifest or skip it.")
        yield SiteProblem("manifests", title, advice, stuck["since"], _status_url("#manifests"))


def _voids(now: datetime) -> Iterator[SiteProblem]:
    by_hand, spares = (
        voids.aggregate(count=Count("pk"), since=Min("created_at"))
        for voids in (Void.objects.filter(state=Void.State.BY_HAND), recent_spares(now))
    )
    if count := by_hand["count"]:
        title = ngettext("%(count)s label must be voided by hand", "%(count)s labels must be voided by hand", count) % {
            "count": grouped(count)
        }
        advice = _("Ask for the refund on the provider’s own site, then mark it as voided on the status page.")
        yield SiteProblem("voids", title, advice, by_hand["since"], _status_url("#voids"))
    if count := spares["count"]:
        title = ngettext(
            "%(count)s duplicate purchase came in late", "%(count)s duplicate purchases came in late", count
        ) % {"count": grouped(count)}
        advice = _("Labelkeep asks for the refund. Check that it was given, and lengthen the provider’s settle time.")
        yield SiteProblem("spares", title, advice, spares["since"], _status_url("#voids"))


def _refunds(now: datetime) -> Iterator[SiteProblem]:
    unanswered = Q(state=Void.State.WAITING, created_at__lt=now - VOID_UNANSWERED_FOR)
    unpaid = Q(state=Void.State.REFUNDING, created_at__lt=now - REFUND_UNPAID_FOR)
    open_voids = Void.objects.filter(due_at__isnull=False)
    late = open_voids.filter(unanswered | unpaid).aggregate(count=Count("pk"), since=Min("created_at"))
    if count := late["count"]:
        advice = _(
            "A void has gone unanswered for a day, or a refund unpaid for %(days)s days. "
            "Ask the provider about it; Labelkeep keeps checking."
        ) % {"days": REFUND_UNPAID_FOR.days}
        title = ngettext("%(count)s refund is overdue", "%(count)s refunds are overdue", count) % {
            "count": grouped(count)
        }
        yield SiteProblem("refunds", title, advice, late["since"], _status_url("#voids"))


def _shops(now: datetime, limits: Monitoring) -> Iterator[SiteProblem]:
    for health in shop_health.of_all_shops():
        pk, name, waiting, refused = health.shop.pk, health.shop.name, health.waiting, health.refused
        page = _status_url(f"#shop-{pk}")
        wait = ngettext(
            "The tracking of %(count)s order is waiting.", "The tracking of %(count)s orders is waiting.", waiting.count
        ) % {"count": grouped(waiting.count)}
        if not waiting.count:
            wait = _("No tracking is waiting.")
        if health.is_failing:
            synced_at = health.sync.succeeded_at
            last = f"{localtime(synced_at, get_default_timezone()):%Y-%m-%d %H:%M}" if synced_at else _("never")
            advice = _(
                "Last good sync: %(last)s. %(wait)s Labels are not affected, and Labelkeep keeps trying. "
                "The status page has the shop’s own words."
            ) % {"last": last, "wait": wait}
            yield SiteProblem(
                f"shop:{pk}", _("%(name)s is not syncing") % {"name": name}, advice, health.sync.failing_since, page
            )
        if refused.count:
            title = ngettext(
                "%(name)s refused the tracking of %(count)s order",
                "%(name)s refused the tracking of %(count)s orders",
                refused.count,
            ) % {"count": grouped(refused.count), "name": name}
            advice = _("Read why under Tracking notices in Settings. Then retry them, or mark them as handled by hand.")
            yield SiteProblem(f"tracking:{pk}", title, advice, refused.since, page)
        elif waiting.since and now - waiting.since > timedelta(minutes=limits.backlog_minutes):
            title = ngettext(
                "Tracking has waited over %(count)s minute for %(name)s",
                "Tracking has waited over %(count)s minutes for %(name)s",
                limits.backlog_minutes,
            ) % {"count": grouped(limits.backlog_minutes), "name": name}
            why = _("The shop is paused.") if health.is_paused else _("Tracking notices in Settings say why.")
            yield SiteProblem(f"tracking:{pk}", title, f"{wait} {why}", waiting.since, page)


def _webhooks(now: datetime) -> Iterator[SiteProblem]:
    gone = Q(enabled=False, failing_since__isnull=False)  # Switched off by a 410. An admin's save clears the failure.
    failing = Endpoint.objects.filter(gone | Q(failing_since__lte=now - WEBHOOK_FAILS_FOR))
    for pk, name, enabled, since, error in failing.values_list("pk", "name", "enabled", "failing_since", "last_error"):
        remedy = (
            _("Repair the receiver, or switch the endpoint off.")
            if enabled
            else _("No more events are kept for it. Switch the endpoint on again, or save it to leave it off.")
        )
        url = reverse("admin:fallback_worker_endpoint_change", args=[pk])
        advice = _("%(error)s Labels are not affected. %(remedy)s") % {"error": error, "remedy": remedy}
        yield SiteProblem(f"webhook:{pk}", _("Webhooks to %(name)s are failing") % {"name": name}, advice, since, url)


def _status_url(part: str = "") -> str:
    return reverse("status:overview") + part


def _labels_waiting(backlog: Backlog | None) -> str:
    if not backlog:
        return _("No label is waiting.")
    return ngettext("%(count)s label is waiting.", "%(count)s labels are waiting.", backlog.count) % {
        "count": grouped(backlog.count)
    }
