"""The current status of each provider. The number of queries does not grow with providers or labels."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db.models import Count, OuterRef, QuerySet, Subquery
from django.utils.translation import gettext as _

from labels.admin.display import format_duration
from labels.models import Label, Provider
from labels.resilience.guards import Guards


@dataclass(frozen=True)
class ProviderStatus:
    provider: Provider
    guards: Guards
    backlog: int
    in_flight: int
    oldest: Label | None

    @property
    def oldest_age(self) -> str:
        return format_duration(self.oldest.created_at, self.guards.now) if self.oldest else ""

    @property
    def next_probe(self) -> datetime | None:
        health = self.guards.health
        return None if self.provider.paused else health.probe_at or health.held_until

    @property
    def condition(self) -> tuple[str, str]:
        """The CSS class and text of the provider's badge."""
        health = self.guards.health
        if self.guards.is_paused:
            return "warning", _("Paused")
        if health.held_since:
            return "error", _("Account trouble")
        if health.is_down:
            return "error", _("Down")
        if self.guards.is_throttled:
            return "warning", _("Throttled")
        if self.backlog and (self.guards.is_unhealthy or health.ramp):
            return "warning", _("Recovering")
        return "success", _("In service")


def _count(labels: QuerySet[Label]) -> Subquery:
    return Subquery(labels.values("provider").annotate(count=Count("*")).values("count"))


def provider_statuses(now: datetime) -> list[ProviderStatus]:
    """An archived provider is listed only while labels wait for it."""
    own = Label.objects.filter(provider=OuterRef("pk"))
    pending = own.filter(next_attempt_at__isnull=False)
    providers: list[Any] = list(
        Provider.objects.select_related("health", "fallback")
        .annotate(
            backlog=_count(pending),
            in_flight=_count(own.filter(lease_until__gt=now)),
            oldest_id=Subquery(pending.order_by("created_at").values("pk")[:1]),
        )
        .order_by("-is_default", "pk")
    )
    oldest = Label.objects.select_related("package").in_bulk([each.oldest_id or 0 for each in providers])
    return [
        ProviderStatus(
            each,
            Guards(each.health, now),
            each.backlog or 0,
            each.calls_under_way(each.in_flight or 0),
            oldest.get(each.oldest_id),
        )
        for each in providers
        if each.backlog or not each.archived
    ]
