"""One signed call to an endpoint. It uses no database."""

import json
from datetime import timedelta

from fallback_worker.models import Endpoint, WebhookDelivery
from fallback_worker.webhooks import signing
from labels.providers.errors import ProviderError
from labels.providers.statuses import retry_after_s
from labels.providers.transport import Transport

TIMEOUT_S = 15  # The least that Standard Webhooks recommends.
LONGEST_BACKOFF_S = 3600


class NotDelivered(Exception):
    def __init__(self, message: str, status: int | None = None, wait_s: float = 0) -> None:
        super().__init__(message)
        self.status, self.wait = status, timedelta(seconds=min(wait_s, LONGEST_BACKOFF_S))


def post(endpoint: Endpoint, delivery: WebhookDelivery) -> None:
    """Raises NotDelivered. The reply's body is never kept or shown."""
    if not (endpoint.url and endpoint.secret):
        raise NotDelivered("Its URL or secret was lost with the old secret key. Enter the URL and make a new secret.")
    headers = signing.headers_for(endpoint.secret, delivery.message_id, json.dumps(delivery.payload))
    try:
        reply = Transport(TIMEOUT_S).request("POST", endpoint.url, headers=headers, body=delivery.payload)
    except ProviderError as error:
        raise NotDelivered(str(error)) from None
    if not reply.ok:
        raise NotDelivered(f"The URL answered with HTTP {reply.status}.", reply.status, retry_after_s(reply) or 0)
