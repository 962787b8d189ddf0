"""Checking and saving a sender's address, for set-up, `configure` and the admin."""

from collections.abc import Mapping
from typing import Any

from django.core.exceptions import ValidationError

from labels.documents import check_address_fits
from labels.shipment import Address
from packages_app.models import Sender
from packages_app.validation import clean_address


def clean_sender(raw: Mapping[str, Any]) -> Address:
    """Raises ValidationError by field."""
    # Imported on first use, so that commands which draw nothing start without loading the PDF libraries.
    address, problems = clean_address(raw)
    problems = problems or check_address_fits(address, "sender")
    if problems:
        raise ValidationError({field.removeprefix("sender."): message for field, message in problems.items()})
    return address


def save_sender(raw: Mapping[str, Any]) -> Sender:
    """Create or update the default sender."""
    address = clean_sender(raw)
    sender = Sender.objects.first() or Sender(title=(address.company or address.name)[:60])
    sender.address_fields = address.to_json()
    sender.save()
    return sender
