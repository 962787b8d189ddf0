"""Problems that keep a provider from selling labels."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from django.db.models import Count, Min
from django.urls import reverse
from django.utils.timezone import get_default_timezone, localdate
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from fallback_worker.models import Monitoring
from fallback_worker.monitoring.problems.base import Backlog, SiteProblem, status_url
from labels import adapter_registry
from labels.models import Attempt, Health, Label, Provider
from packages_app.templatetags.formatting import grouped

# Only a purchase shows that a provider has recovered. With no label to try, its last failure is shown this long.
OUTAGE_SHOWN_FOR = timedelta(minutes=5)
ACCOUNT_PROBLEM_SHOWN_FOR = timedelta(hours=1)
KEY_EXPIRY_NOTICE = timedelta(days=14)


def backlogs() -> dict[int, Backlog]:
    """By provider id."""
    pending = Label.objects.filter(next_attempt_at__isnull=False).values_list("provider_id")
    return {pk: Backlog(count, since) for pk, count, since in pending.annotate(Count("pk"), Min("waiting_since"))}


def outages_and_backlogs(now: datetime, limits: Monitoring) -> Iterator[SiteProblem]:
    waiting = backlogs()
    for health in Health.objects.select_related("provider").defer("provider__api_key").order_by("pk"):
        provider, backlog = health.provider, waiting.get(health.pk)
        if not backlog and (provider.paused or provider.archived):
            continue
        pk, name = provider.pk, provider.name
        page = status_url(f"#provider-{pk}")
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


def expiring_keys(now: datetime) -> Iterator[SiteProblem]:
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


def _labels_waiting(backlog: Backlog | None) -> str:
    if not backlog:
        return _("No label is waiting.")
    return ngettext("%(count)s label is waiting.", "%(count)s labels are waiting.", backlog.count) % {
        "count": grouped(backlog.count)
    }
