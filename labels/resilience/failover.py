"""Which provider, if any, may take a label that its own provider cannot serve."""

import logging
from datetime import datetime, timedelta
from functools import cached_property

from labels.models import Label, Provider
from labels.providers.shipment_checks import shipment_problems
from labels.resilience.guards import Guards

logger = logging.getLogger(__name__)


class Failover:
    def __init__(self, provider: Provider, now: datetime) -> None:
        self.provider = provider
        self.now = now

    @cached_property
    def _providers(self) -> dict[int, Provider]:
        return Provider.objects.select_related("health").in_bulk()

    @cached_property
    def available_fallbacks(self) -> list[Provider]:
        """The fallback, its fallback and so on, without those that are archived or blocked."""
        chain: list[Provider] = []
        next_id = self.provider.fallback_id
        while next_id and next_id != self.provider.pk and self._providers[next_id] not in chain:
            chain.append(self._providers[next_id])
            next_id = chain[-1].fallback_id
        return [other for other in chain if not other.archived and not Guards(other.health, self.now).block]

    def allowed_at(self, label: Label) -> datetime:
        return label.waiting_since + timedelta(seconds=self.provider.fallback_after_s)

    def target_for(self, label: Label) -> Provider | None:
        if not label.is_unbought or self.allowed_at(label) > self.now:
            return None
        return next((other for other in self.available_fallbacks if self._may_take(other, label)), None)

    def _may_take(self, other: Provider, label: Label) -> bool:
        earlier = [self._providers[pk] for pk in label.earlier_providers if pk in self._providers]
        try:
            return (
                not any(source.why_not_fall_back_to(other) for source in (self.provider, *earlier))
                # A service's name means something else, or nothing, to another kind of provider.
                and (not label.shipment.named_service or other.kind == self.provider.kind)
                and not shipment_problems(other, label.shipment)
            )
        except Exception as error:  # A damaged shipment or a bug in the fallback's adapter: the label stays.
            logger.error("label=%s provider=%s the check failed with %s", label.pk, other.pk, type(error).__name__)
            return False
