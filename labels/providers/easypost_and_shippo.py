"""The addresses, remarks and customs rules that EasyPost and Shippo shape alike."""

import re
import sys
from dataclasses import replace

from labels.providers.base import AddressAdvice, Draft
from labels.providers.errors import AccountTrouble, NotProcessed
from labels.providers.loose_json import Json, filled, part, text
from labels.providers.translate import street_lines
from labels.rates import Rate, choose
from labels.shipment import Address, Shipment

STREET_LIMIT = 35
PRINTED_REFERENCE_LIMIT = 30
US_FILING_THRESHOLD = 2500
DEAREST_CURRENCY_USD = 4  # No currency's unit is worth more, so no exchange rate is needed.
# Carriers' failures come only as prose.
CARRIER_IS_DOWN = re.compile(
    r"timed? ?out|try again|temporar|(service|system|server) (is )?(currently )?unavailable|not respond|no response",
    re.I,
)
LOGIN_FAILED = re.compile(r"credential|authenticat|unauthori[sz]ed|access token|log ?in failed", re.I)


def printed_reference(shipment: Shipment) -> str:
    """One that is too long for a label is left off, since a cut one could name another order."""
    return shipment.reference if len(shipment.reference) <= PRINTED_REFERENCE_LIMIT else ""


def address_json(address: Address) -> Json:
    street1, street2 = street_lines(address, STREET_LIMIT) or street_lines(address, sys.maxsize) or ("", "")
    return filled(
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


def advice(address: Address, checked: Json, *, deliverable: bool, remarks: list[str]) -> AddressAdvice:
    """Capitals and a ZIP+4 suffix alone are not worth an operator's time."""
    sent, suggestion = address_json(address), None
    found = {name: text(checked.get(name)) for name in ("street1", "street2", "city", "state", "zip")}
    plain = found | {"zip": found["zip"][: len(address.postal_code)]} if address.country == "US" else found
    if deliverable and any(value.casefold() != sent.get(name, "").casefold() for name, value in plain.items()):
        suggestion = replace(address, number="", district="", postal_code=found.pop("zip"), **found)
    return AddressAdvice(deliverable=deliverable, remarks=sentences(remarks), suggestion=suggestion)


def sentences(remarks: list[str]) -> str:
    return " ".join(dict.fromkeys(f"{remark.rstrip('.')}." for remark in remarks if remark))


def place(location: object) -> str:
    return ", ".join(filter(None, (text(part(location).get(name)) for name in ("city", "state", "country"))))


def drafted(rates: list[Rate], remarks: list[tuple[str, str]], shipment: Shipment, remember: Json) -> Draft:
    """`remarks` are carriers and their words. A rate whose carrier is down is worth waiting for."""
    relevant = remarks if not rates else []
    if rates and not choose(rates, shipment.service):
        wanted = shipment.named_service.casefold()
        relevant = [(carrier, words) for carrier, words in remarks if carrier and wanted.startswith(carrier.casefold())]
    for carrier, words in relevant:
        if CARRIER_IS_DOWN.search(words):
            raise NotProcessed(f"{carrier}: {words}")
    if not rates and remarks and all(LOGIN_FAILED.search(words) for _carrier, words in remarks):
        raise AccountTrouble(signed(remarks))
    return Draft(rates=rates, remember=remember, remarks=signed(remarks))


def signed(remarks: list[tuple[str, str]]) -> str:
    return sentences([f"{carrier}: {words}" if carrier else words for carrier, words in remarks if words])


def is_low_value_us_export(shipment: Shipment) -> bool:
    """Only then is the exemption from filing with US Customs claimed on the sender's behalf."""
    if not (customs := shipment.customs):
        return False
    total = sum(line.total_value for line in customs.lines)
    at_most_usd = total if customs.currency == "USD" else total * DEAREST_CURRENCY_USD
    return shipment.sender.country == "US" and at_most_usd < US_FILING_THRESHOLD
