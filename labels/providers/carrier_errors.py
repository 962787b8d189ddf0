"""Handle a carrier's error that a provider passes on without saying whether the carrier charged.

Such an error nearly always means that the carrier refused this one package. It therefore does not count against the
provider's health. The purchase is looked up once, and then a person sees the carrier's message, without the long wait
that follows a lost reply.
"""

from labels.providers.base import PurchaseRequest
from labels.providers.connection import MAX_MESSAGE_LENGTH, storable
from labels.providers.errors import Queued, Refused

DRAFT_KEY = "unexplained"  # Stored in the drafts of pending labels.


def ambiguous_carrier_error(message: str) -> Queued:
    return Queued(message, {DRAFT_KEY: storable(message, MAX_MESSAGE_LENGTH)})


def raise_if_carrier_failed(request: PurchaseRequest) -> None:
    """Call this when a look-up finds nothing. It ends the look-ups if the purchase had such an error."""
    if DRAFT_KEY in request.draft:
        raise Refused(f"The purchase ended in an error, and no label was found: {request.draft[DRAFT_KEY]}")
