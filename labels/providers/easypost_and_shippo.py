"""Code shared by EasyPost and Shippo, whose addresses, options and customs rules are alike."""

import re
import sys
from collections.abc import Callable
from dataclasses import replace
from datetime import date

from django.utils.translation import gettext as _

from labels.options import DutyPayer
from labels.providers.base import AddressAdvice, Draft
from labels.providers.carrier_remarks import (
    Remark,
    carrier_key,
    join_remarks,
    join_sentences,
    major_carrier,
    outage_among,
    raise_if_no_login_works,
)
from labels.providers.json_values import Json, as_dict, as_text, without_empty
from labels.providers.translate import street_lines
from labels.rates import Rate
from labels.shipment import Address, Shipment

STREET_LIMIT = 35
PRINTED_REFERENCE_LIMIT = 30
US_FILING_THRESHOLD = 2500
MAX_USD_PER_CURRENCY_UNIT = 4  # No currency's unit is worth more, so no exchange rate is needed.
# Services that the post office delivers for UPS or FedEx. They take no signature.
POSTAL_DELIVERY = re.compile(r"surepost|smartpost|mailinnovations|groundsaver|groundeconomy")


def printed_reference(shipment: Shipment) -> str:
    """A reference that is too long is omitted, because a truncated one could match another order."""
    return shipment.reference if len(shipment.reference) <= PRINTED_REFERENCE_LIMIT else ""


def address_json(address: Address) -> Json:
    street1, street2 = street_lines(address, STREET_LIMIT) or street_lines(address, sys.maxsize) or ("", "")
    return without_empty(
        name=address.name or address.company,
        company=address.company if address.name else "",
        street1=street1,
        street2=street2,
        city=address.city,
        state=address.state,
        zip=address.postal_code,
        country=address.country,
        phone=address.phone,
        email=address.email,
    )


def build_address_advice(address: Address, checked: Json, *, deliverable: bool, remarks: list[str]) -> AddressAdvice:
    """Suggests no correction if only the letter case or a ZIP+4 suffix differs."""
    sent, suggestion = address_json(address), None
    found = {name: as_text(checked.get(name)) for name in ("street1", "street2", "city", "state", "zip")}
    comparable = found | {"zip": found["zip"][: len(address.postal_code)]} if address.country == "US" else found
    if deliverable and any(value.casefold() != sent.get(name, "").casefold() for name, value in comparable.items()):
        suggestion = replace(address, number="", district="", postal_code=found.pop("zip"), **found)
    residential = checked.get("residential", checked.get("is_residential"))
    return AddressAdvice(
        deliverable=deliverable,
        remarks=join_sentences(remarks),
        suggestion=suggestion,
        residential=residential if deliverable and isinstance(residential, bool) else None,
    )


def format_location(location: object) -> str:
    return ", ".join(filter(None, (as_text(as_dict(location).get(name)) for name in ("city", "state", "country"))))


def build_draft(
    offered: list[Rate], remarks: list[Remark], shipment: Shipment, remember: Json, is_usable: Callable[[Rate], bool]
) -> Draft:
    """Leaves out the rates that cannot honor the shipment's options, and those that `is_usable` rejects."""
    rates = [rate for rate in offered if _honors_options(rate, shipment) and is_usable(rate)]
    outage = outage_among([remark for remark in remarks if remark.is_outage], rates, shipment, remarks)
    raise_if_no_login_works(offered, remarks)
    if left_out := ", ".join(rate.name for rate in offered if rate not in rates):
        text = _("These cannot take the package with its options: %(services)s") % {"services": left_out}
        remarks = [*remarks, Remark("", text)]
    return Draft(rates=rates, remember=remember, remarks=join_remarks(remarks), outage=outage)


def _honors_options(rate: Rate, shipment: Shipment) -> bool:
    options, carrier, name = shipment.options, major_carrier(rate.carrier), carrier_key(rate.name)
    is_usps = carrier == "usps"
    if options.packaging and carrier != options.packaging.carrier:
        return False
    if options.packaging and is_usps and not re.search("priority|express", name):
        return False  # Flat Rate packaging goes only by Priority Mail and Priority Mail Express.
    is_abroad = shipment.sender.country != shipment.recipient.country
    if options.signature and (POSTAL_DELIVERY.search(name) or (is_usps and is_abroad)):
        return False
    return not (is_usps and sender_pays_duties(shipment))


def sender_pays_duties(shipment: Shipment) -> bool:
    return shipment.customs is not None and shipment.options.duties_paid_by == DutyPayer.SENDER


def midday(day: date | None) -> str:
    """Both APIs want a time for a ship date. Midday in UTC is the same day nearly everywhere."""
    return f"{day.isoformat()}T12:00:00Z" if day else ""


def is_low_value_us_export(shipment: Shipment) -> bool:
    """Whether the exemption from filing with US Customs can safely be claimed for the sender."""
    if not (customs := shipment.customs):
        return False
    total = customs.total_value
    at_most_usd = total if customs.currency == "USD" else total * MAX_USD_PER_CURRENCY_UNIT
    return shipment.sender.country == "US" and at_most_usd < US_FILING_THRESHOLD
