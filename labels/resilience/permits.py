"""Apply a provider's guards to calls that are not part of a purchase: voids, manifests, tracking and rates."""

from datetime import datetime

from django.db import close_old_connections, transaction

from labels import clock
from labels.jobs.runner import TryAgain
from labels.models import Provider
from labels.providers.connection import safe_message
from labels.providers.errors import ProviderError, Throttled
from labels.resilience.guards import ACCOUNT_HOLD, Guards, lock_health


def acquire(provider_id: int) -> Guards:
    """Permit one call, or raise TryAgain. Make the call with the `provider` and `url` of the returned guards."""
    with transaction.atomic():
        guards = Guards(lock_health(provider_id), clock.now())
        if block := guards.block:
            raise TryAgain(
                f"The provider is {block.reason.label.lower()}.", None if block.until else guards.now + ACCOUNT_HOLD
            )
        if guards.tokens < 1:
            raise TryAgain("Waiting for the provider's rate limit.")
        if guards.provider.rate_per_second:
            guards.take_token()
            guards.health.save()
    close_old_connections()
    return guards


@transaction.atomic
def throttle(provider_id: int, retry_after_s: float | None) -> None:
    guards = Guards(lock_health(provider_id), clock.now())
    guards.throttle(retry_after_s)
    guards.health.save()


def postpone(provider: Provider, error: ProviderError, until: datetime | None = None) -> TryAgain:
    """The TryAgain for a job whose call failed. If the provider asked for a pause, its other calls wait too."""
    if isinstance(error, Throttled):
        throttle(provider.pk, error.retry_after_s)
    return TryAgain(safe_message(error, provider), until)
