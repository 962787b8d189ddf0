"""Shops that do not sync, or do not take their tracking."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from django.utils.timezone import get_default_timezone, localtime
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from fallback_worker.models import Monitoring
from fallback_worker.monitoring.problems.base import SiteProblem, status_url
from packages_app.shops import health as shop_health
from packages_app.templatetags.formatting import grouped


def failing_shops(now: datetime, limits: Monitoring) -> Iterator[SiteProblem]:
    for health in shop_health.of_all_shops():
        pk, name, waiting, refused = health.shop.pk, health.shop.name, health.waiting, health.refused
        page = status_url(f"#shop-{pk}")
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
