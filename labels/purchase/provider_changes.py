"""Save a provider's settings safely while its purchases are under way."""

import uuid

from django.db import transaction

from labels import clock
from labels.jobs.wake_up import wake_worker
from labels.models import Health, Provider, Quote, RestorePause
from labels.resilience.guards import Guards, lock_health


@transaction.atomic
def save_provider(provider: Provider, *, same_account: bool = False) -> None:
    """Unless `same_account` is set, a new URL or API key means a new account, which knows no earlier purchase."""
    if provider.pk:
        health = lock_health(provider.pk)
        stored = health.provider
        credentials_changed = (stored.urls[0], stored.api_key) != (provider.urls[0], provider.api_key)
        same_account |= stored.urls[0] == provider.urls[0] and provider.adapter.is_same_account(
            stored.api_key, provider.api_key
        )
        is_new_account = stored.kind != provider.kind or (credentials_changed and not same_account)
        provider.account = uuid.uuid4() if is_new_account else stored.account
        if is_new_account:  # Another account has other prices, and a test account's are made up.
            Quote.objects.filter(provider=provider).delete()
        guards = Guards(health, clock.now())
        if is_new_account or credentials_changed or stored.urls != provider.urls:
            health.generation += 1
            health.url_index = 0
        elif not guards.is_unhealthy:  # Standby calls were claimed under the old settings, so they must not leave.
            health.generation += 1
        guards.try_again_now()
        health.save()
        # With no default marked, the oldest provider is it. One that returns from the archive must not take over.
        if stored.archived and not provider.archived and (current := Provider.objects.in_use().first()):
            make_default(current)
    provider.is_default &= not provider.archived
    provider.save()
    if not Health.objects.filter(provider=provider).exists():
        Health.objects.create(provider=provider, awaits_restore=bool(RestorePause.objects.select_for_update()))
    if provider.is_default:
        make_default(provider)
    wake_worker()


@transaction.atomic
def make_default(provider: Provider) -> None:
    Provider.objects.filter(is_default=True).exclude(pk=provider.pk).update(is_default=False)
    Provider.objects.filter(pk=provider.pk, is_default=False).update(is_default=True)


@transaction.atomic
def try_again_now(provider_id: int) -> None:
    health = lock_health(provider_id)
    if (guards := Guards(health, clock.now())).is_unhealthy:
        guards.try_again_now()
        health.save()
