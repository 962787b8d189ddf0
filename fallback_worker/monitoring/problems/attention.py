"""Labels and manifests that wait for a person."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from django.db.models import Count, Min, Q, QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from fallback_worker.monitoring.problems.base import SiteProblem, status_url
from labels.models import Event, Label, Manifest, Reason, Status
from packages_app.templatetags.formatting import grouped

MANIFEST_LATE_AFTER = timedelta(minutes=15)


def stuck_manifests(now: datetime) -> QuerySet[Manifest]:
    states = Manifest.State
    late = Q(state__in=[states.WAITING, states.MAKING], waiting_since__lt=now - MANIFEST_LATE_AFTER)
    return Manifest.objects.filter(late | Q(state=states.FAILED))


def labels_needing_attention() -> Iterator[SiteProblem]:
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
    yield SiteProblem("attention", title, advice, since, status_url("#attention"))


def refused_or_late_manifests(now: datetime) -> Iterator[SiteProblem]:
    stuck = stuck_manifests(now).aggregate(count=Count("pk"), since=Min("waiting_since"))
    if count := stuck["count"]:
        title = ngettext("%(count)s manifest is refused or late", "%(count)s manifests are refused or late", count) % {
            "count": grouped(count)
        }
        advice = _("The driver may have to scan each box. On the handover’s page, retry the manifest or skip it.")
        yield SiteProblem("manifests", title, advice, stuck["since"], status_url("#manifests"))
