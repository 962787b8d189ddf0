"""A provider's error may quote an address, and is then shown on the provider and on other labels that it held up."""

import re
from collections.abc import Iterable

from labels.models import Event, Health, Label, Reason, Status
from labels.shipment import Address
from packages_app.validation.text import folded

ERASED = "(erased)"
MIN_LENGTH = 4  # A shorter text is found in too many messages that are about something else.


def erase_quotes(addresses: Iterable[Address]) -> None:
    """Erase each shared error that quotes a part of one of these addresses.

    Call it outside the transaction that locks labels, since a dispatch cycle locks the provider's health first.
    """
    parts = {folded(part) for address in addresses for part in _identifying_parts(address)}
    if not (parts := {part for part in parts if len(part) >= MIN_LENGTH}):
        return
    quote = re.compile("|".join(map(re.escape, parts)))
    given_up = Label.objects.filter(status=Status.NEEDS_ATTENTION, reason_code=Reason.TOO_OLD)
    for rows, column in (
        (given_up, "last_error"),
        (Event.objects.filter(label__in=given_up), "note"),
        (Health.objects.all(), "last_error"),
    ):
        for text in list(rows.order_by().values_list(column, flat=True).distinct()):
            if quote.search(folded(text)):
                rows.filter(**{column: text}).update(**{column: ERASED})


def _identifying_parts(address: Address) -> list[str]:
    surname = address.name.rpartition(" ")[2]
    places = [address.street1, address.street2, address.postal_code]
    return [address.name, surname, address.company, *places, address.phone, address.email, address.tax_id]
