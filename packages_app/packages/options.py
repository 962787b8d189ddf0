"""Validating a shipment's options, and adding the sender's tax numbers where customs reads them."""

from dataclasses import replace
from datetime import date, timedelta

from babel.numbers import is_currency
from django.utils import timezone
from django.utils.translation import gettext as _

from labels.models import Provider
from labels.money import CENT
from labels.options import NO_OPTIONS, TAX_NUMBERS, DutyPayer, ShipmentOptions
from labels.shipment import Address, Customs, Shipment
from packages_app.models import Sender
from packages_app.validation.borders import crosses_border, is_in_eu

MAX_DAYS_AHEAD = 30
MAX_INSURED = 10**9
# IOSS covers sales of up to 150 EUR. In another currency, this is more than 150 EUR has ever cost.
IOSS_LIMITS = {
    "EUR": 150, "GBP": 150, "USD": 245, "CHF": 255, "CAD": 280, "AUD": 320, "NZD": 390, "DKK": 1130, "PLN": 760,
    "SEK": 1900, "NOK": 2100, "CNY": 1750, "HKD": 1900, "BRL": 1200, "JPY": 32000,
}  # fmt: skip


def today() -> date:
    return timezone.localdate(timezone=timezone.get_default_timezone())


def clean_options(given: ShipmentOptions, origin: Address, to: Address) -> tuple[ShipmentOptions, dict[str, str]]:
    """Without tax numbers. A day that has passed means today, and nobody pays duties where there is no border."""
    if given == NO_OPTIONS:
        return given, {}
    problems, insured, day = {}, given.insurance, given.ship_date
    if insured and not 0 < insured.amount < MAX_INSURED:
        problems["options.insurance"] = _("Give an amount, such as 200 or 49.90.")
    elif insured and not is_currency(insured.currency):
        problems["options.insurance"] = _("Give the insured value's currency as three letters, such as USD.")
    elif insured:
        insured = replace(insured, amount=insured.amount.quantize(CENT))
    if day and day > today() + timedelta(days=MAX_DAYS_AHEAD):
        problems["options.ship_date"] = _("Choose a day within the next %(days)s days.") % {"days": MAX_DAYS_AHEAD}
    options = ShipmentOptions(
        signature=given.signature,
        insurance=insured,
        packaging=given.packaging,
        ship_date=day if day and day >= today() else None,
        duties_paid_by=given.duties_paid_by if crosses_border(origin, to) else DutyPayer.RECIPIENT,
    )
    return options, problems


def with_tax_numbers(shipment: Shipment, sender: Sender, provider: Provider) -> Shipment:
    """They go on the customs declaration of a package that leaves the sender, and nowhere else."""
    numbers = {name: number for name in TAX_NUMBERS if (number := getattr(sender, name))}
    customs, to = shipment.customs, shipment.recipient
    if shipment.is_return or not (numbers and customs and crosses_border(sender.address, to)):
        return shipment
    if not _is_ioss_sale(customs, to):
        numbers.pop("ioss_number", None)
    sent = numbers
    if provider.adapter.may_draw:  # Such a provider declares nothing to customs, unless it is set up to.
        supported = provider.adapter.supported_options(provider)
        sent = {name: number for name, number in numbers.items() if name in supported}
    return replace(shipment, options=replace(shipment.options, **sent), lacks_tax_numbers=sent != numbers)


def _is_ioss_sale(customs: Customs, to: Address) -> bool:
    """Labelkeep knows no exchange rates. In doubt the number is sent, or the buyer might pay VAT twice."""
    is_over_limit = customs.currency in IOSS_LIMITS and customs.total_value > IOSS_LIMITS[customs.currency]
    return customs.contents == "merchandise" and is_in_eu(to) and not is_over_limit
