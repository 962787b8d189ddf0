"""The guards, for calls that are not part of a purchase: voids, tracking and rates."""

from datetime import datetime

from django.db import close_old_connections, transaction

from labels import clock
from labels.jobs.runner import TryAgain
from labels.models import Provider
from labels.providers.connection import safe_message
from labels.providers.errors import ProviderError, Throttled
from labels.resilience.guards import HOLD, Guards, lock_health


def acquire(provider_id: int) -> Guards:
    """Raises TryAgain unless the provider may be called now. Call the provider and URL of the guards returned."""
    with transaction.atomic():
        guards = Guards(lock_health(provider_id), clock.now())
        if block := guards.block:
            raise TryAgain(f"The provider is {block.reason.label.lower()}.", None if block.until else guards.now + HOLD)
        if guards.tokens < 1:
            raise TryAgain("Waiting for the provider's rate limit.")
        if guards.provider.rate_per_second:
            guards.spend_token()
            guards.health.save()
    close_old_connections()
    return guards


@transaction.atomic
def throttle(provider_id: int, retry_after_s: float | None) -> None:
    guards = Guards(lock_health(provider_id), clock.now())
    guards.throttle(retry_after_s)
    guards.health.save()


def postpone(provider: Provider, error: ProviderError, until: datetime | None = None) -> TryAgain:
    """For a job whose call failed. If the provider asked for a pause, its other calls wait too."""
    if isinstance(error, Throttled):
        throttle(provider.pk, error.retry_after_s)
    return TryAgain(safe_message(error, provider), until)
