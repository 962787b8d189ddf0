"""Code shared by EasyPost and Shippo, whose addresses, carrier messages and customs rules are alike."""

import re
import sys
from dataclasses import replace

from labels.providers.base import AddressAdvice, Draft
from labels.providers.errors import AccountTrouble, NotProcessed
from labels.providers.json_values import Json, as_dict, as_text, without_empty
from labels.providers.translate import street_lines
from labels.rates import Rate, choose
from labels.shipment import Address, Shipment

STREET_LIMIT = 35
PRINTED_REFERENCE_LIMIT = 30
US_FILING_THRESHOLD = 2500
MAX_USD_PER_CURRENCY_UNIT = 4  # No currency's unit is worth more, so no exchange rate is needed.
# Carriers' failures have no error codes, so they are recognised by their wording.
CARRIER_IS_DOWN = re.compile(
    r"timed? ?out|try again|temporar|(service|system|server) (is )?(currently )?unavailable|not respond|no response",
    re.I,
)
LOGIN_FAILED = re.compile(r"credential|authenticat|unauthori[sz]ed|access token|log ?in failed", re.I)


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


def join_sentences(remarks: list[str]) -> str:
    return " ".join(dict.fromkeys(f"{remark.rstrip('.')}." for remark in remarks if remark))


def format_location(location: object) -> str:
    return ", ".join(filter(None, (as_text(as_dict(location).get(name)) for name in ("city", "state", "country"))))


def build_draft(rates: list[Rate], remarks: list[tuple[str, str]], shipment: Shipment, remember: Json) -> Draft:
    """`remarks` are (carrier, message) pairs. Raises NotProcessed, to retry, if the wanted carrier is down."""
    relevant = remarks if not rates else []
    if rates and not choose(rates, shipment.service):
        wanted = shipment.named_service.casefold()
        relevant = [
            (carrier, message) for carrier, message in remarks if carrier and wanted.startswith(carrier.casefold())
        ]
    for carrier, message in relevant:
        if CARRIER_IS_DOWN.search(message):
            raise NotProcessed(f"{carrier}: {message}")
    if not rates and remarks and all(LOGIN_FAILED.search(message) for _carrier, message in remarks):
        raise AccountTrouble(join_remarks(remarks))
    return Draft(rates=rates, remember=remember, remarks=join_remarks(remarks))


def join_remarks(remarks: list[tuple[str, str]]) -> str:
    return join_sentences([f"{carrier}: {message}" if carrier else message for carrier, message in remarks if message])


def is_low_value_us_export(shipment: Shipment) -> bool:
    """Whether the exemption from filing with US Customs can safely be claimed for the sender."""
    if not (customs := shipment.customs):
        return False
    total = sum(line.total_value for line in customs.lines)
    at_most_usd = total if customs.currency == "USD" else total * MAX_USD_PER_CURRENCY_UNIT
    return shipment.sender.country == "US" and at_most_usd < US_FILING_THRESHOLD
