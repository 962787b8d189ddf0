"""A carrier's error, passed on by a provider that does not say whether the carrier charged.

It is nearly always a refusal of this one package. So the provider is not blamed and is asked once, and then a person
reads the carrier's words, without the long wait that a lost reply gets.
"""

from labels.providers.base import PurchaseRequest
from labels.providers.connection import MAX_MESSAGE, storable
from labels.providers.errors import Queued, Refused


def unexplained(words: str) -> Queued:
    return Queued(words, {"unexplained": storable(words, MAX_MESSAGE)})


def stop_asking_if_unexplained(order: PurchaseRequest) -> None:
    """For a look-up that found nothing."""
    if "unexplained" in order.draft:
        raise Refused(f"The purchase ended in an error, and no label was found: {order.draft['unexplained']}")
