"""Send voids to providers, retrying until each is confirmed or refused."""

from datetime import timedelta
from functools import partial
from typing import Any

from labels.jobs.runner import run_due, run_per_destination
from labels.models import Void
from labels.providers.connection import connect, safe_message
from labels.providers.errors import ProviderError, Queued, Refused
from labels.resilience import permits
from labels.resilience.guards import ACCOUNT_HOLD

MAX_REFUND_POLL_INTERVAL = timedelta(hours=12)  # Carriers take weeks, so the wait doubles up to this.
GIVE_UP_REFUND_AFTER = timedelta(days=45)


def send_due() -> int:
    send = partial(
        run_due,
        work=_send,
        timeout_s=lambda void: void.provider.timeout_s,
        give_up=lambda _error: {"state": Void.State.BY_HAND},
    )
    return run_per_destination(Void.objects.select_related("provider"), "provider", send)


def _send(void: Void) -> dict[str, Any]:
    guards = permits.acquire(void.provider_id)
    provider = guards.provider  # Read together with the URL, so the API key and account match that URL.
    if void.account != provider.account:
        return {"state": Void.State.BY_HAND, "last_error": "It was bought on an earlier account."}
    try:
        connect(provider, guards.url).void(void.purchase_id, void.remembered)
    except Queued as queued:
        if guards.now - void.created_at > GIVE_UP_REFUND_AFTER:
            return {"state": Void.State.BY_HAND, "last_error": "The refund was asked for, but never paid."}
        due_at = guards.now + min(MAX_REFUND_POLL_INTERVAL, max(ACCOUNT_HOLD, guards.now - void.created_at))
        return {"state": Void.State.REFUNDING, "remembered": void.remembered | queued.remember, "due_at": due_at}
    except Refused as error:
        return {"state": Void.State.BY_HAND, "last_error": safe_message(error, provider)}
    except ProviderError as error:
        raise permits.postpone(provider, error) from error
    return {"state": Void.State.DONE}
