"""Checking and saving a sender's address, for set-up, `configure` and the admin."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import product
from typing import Any

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from labels.documents import check_address_fits
from labels.models import Provider
from labels.providers.shipment_checks import sender_problems
from labels.shipment import Address
from packages_app.models import Sender
from packages_app.validation import clean_address, clean_text

STATE_REGISTRATION = re.compile(r"ISENTO|P?[ .-]?(?:[0-9][ ./-]?){8,14}")  # Each state has its own format.
TAX_NUMBER_FORMATS = {
    "ioss_number": ("IM[0-9]{10}", gettext_lazy("An IOSS number is IM and ten digits.")),
    "vat_number": ("[A-Z0-9]{4,20}", gettext_lazy("A VAT number has 4 to 20 letters and digits.")),
    "eori_number": (
        "[A-Z]{2}[A-Z0-9]{1,15}",
        gettext_lazy("An EORI number is a country's code and up to 15 more characters."),
    ),
}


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


def clean_tax_numbers(raw: Mapping[str, Any]) -> dict[str, str]:
    """Raises ValidationError by field."""
    numbers = {name: re.sub(r"[\s./-]", "", raw.get(name) or "").upper() for name in TAX_NUMBER_FORMATS}
    problems = {
        name: message
        for name, (pattern, message) in TAX_NUMBER_FORMATS.items()
        if numbers[name] and not re.fullmatch(pattern, numbers[name])
    }
    if problems:
        raise ValidationError(problems)
    return numbers


def sender_warnings(senders: Iterable[Sender], providers: Iterable[Provider]) -> list[str]:
    """They are saved all the same, because a sender may be meant for another provider or carrier."""
    message = _("%(provider)s would refuse packages from the sender %(sender)s. %(problems)s")
    return [
        message % {"provider": provider.name, "sender": sender.title, "problems": " ".join(problems)}
        for sender, provider in product(senders, providers)
        if not provider.archived and (problems := sender_problems(provider, sender.address))
    ]


def save_sender(raw: Mapping[str, Any]) -> Sender:
    """Create or update the default sender."""
    address = clean_sender(raw)
    sender = Sender.objects.first() or Sender(title=(address.company or address.name)[:60])
    sender.address_fields = address.to_json()
    for name, number in clean_tax_numbers(raw).items():
        setattr(sender, name, number)
    sender.save()
    return sender
