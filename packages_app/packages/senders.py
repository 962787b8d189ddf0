"""Checking and saving a sender's address, for set-up, `configure` and the admin."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from labels.documents import check_address_fits
from labels.shipment import Address
from packages_app.models import Sender
from packages_app.validation import clean_address, clean_text

STATE_REGISTRATION = re.compile(r"ISENTO|P?[ .-]?(?:[0-9][ ./-]?){8,14}")  # Each state has its own format.


def clean_sender(raw: Mapping[str, Any]) -> Address:
    """Raises ValidationError by field."""
    # Imported on first use, so that commands which draw nothing start without loading the PDF libraries.
    address, problems = clean_address(raw)
    problems = problems or check_address_fits(address, "sender")
    if address.country == "BR" and (registration := clean_text(raw.get("state_registration") or "").upper()):
        address = replace(address, state_registration=registration)
        if not STATE_REGISTRATION.fullmatch(registration):
            problems["state_registration"] = _("Give its 8 to 14 digits, or ISENTO.")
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
