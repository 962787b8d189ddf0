"""Problems with voids and their refunds."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from django.db.models import Count, Min, Q, QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from fallback_worker.monitoring.problems.base import Backlog, SiteProblem, status_url
from labels.models import Void
from packages_app.templatetags.formatting import grouped

SPARES_SHOWN_FOR = timedelta(days=3)
VOID_UNANSWERED_FOR = timedelta(days=1)
REFUND_UNPAID_FOR = timedelta(days=30)  # Carriers take up to four weeks.


def recent_spares(now: datetime) -> QuerySet[Void]:
    return Void.objects.filter(spare=True, created_at__gte=now - SPARES_SHOWN_FOR)


def voids_under_way() -> dict[str, Backlog]:
    """Open voids by state. They are not a problem at first, since carriers take weeks to refund."""
    due = Void.objects.filter(due_at__isnull=False).values_list("state")
    return {state: Backlog(count, since) for state, count, since in due.annotate(Count("pk"), Min("created_at"))}


def voids_to_check(now: datetime) -> Iterator[SiteProblem]:
    by_hand, spares = (
        voids.aggregate(count=Count("pk"), since=Min("created_at"))
        for voids in (Void.objects.filter(state=Void.State.BY_HAND), recent_spares(now))
    )
    if count := by_hand["count"]:
        title = ngettext("%(count)s label must be voided by hand", "%(count)s labels must be voided by hand", count) % {
            "count": grouped(count)
        }
        advice = _("Ask for the refund on the provider’s own site, then mark it as voided on the status page.")
        yield SiteProblem("voids", title, advice, by_hand["since"], status_url("#voids"))
    if count := spares["count"]:
        title = ngettext(
            "%(count)s duplicate purchase came in late", "%(count)s duplicate purchases came in late", count
        ) % {"count": grouped(count)}
        advice = _("Labelkeep asks for the refund. Check that it was given, and lengthen the provider’s settle time.")
        yield SiteProblem("spares", title, advice, spares["since"], status_url("#voids"))


def overdue_refunds(now: datetime) -> Iterator[SiteProblem]:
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
        yield SiteProblem("refunds", title, advice, late["since"], status_url("#voids"))
