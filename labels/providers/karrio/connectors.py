"""What Karrio's carrier connectors do with each option. A connector silently ignores an option that it does not read.

The sets below follow the requests that the connectors of Karrio 2026.1.32 build. Names are Karrio's `carrier_name`.
"""

import re

from django.utils.translation import gettext_lazy as _

from labels.money import Money
from labels.options import OPTION_TITLES, Packaging, Signature
from labels.providers.json_values import Json, as_dict, as_text
from labels.shipment import Shipment

# The unified `signature_confirmation` has no adult form, so each connector gets its own option.
SIGNATURES: dict[Signature, Json] = {
    Signature.REQUIRED: {
        "ups_delivery_confirmation": "1",
        "fedex_signature_option": "DIRECT",
        "usps_signature_confirmation": True,
        "dhl_delivery_signature": True,
    },
    Signature.ADULT: {
        "ups_delivery_confirmation": "2",
        "fedex_signature_option": "ADULT",
        "usps_adult_signature_required": True,
        "dhl_adult_signature": True,
    },
}
USPS_SIGNATURE_CODES = {Signature.REQUIRED: 921, Signature.ADULT: 922}
# USPS's is missing because its connector buys every label at the rate for a plain box.
PACKAGING_TYPES = {
    Packaging.FEDEX_ENVELOPE: "envelope",
    Packaging.FEDEX_PAK: "pak",
    Packaging.UPS_LETTER: "envelope",
    Packaging.UPS_PAK: "pak",
}
# Without the first of these, UPS sends a driver to the customer up to three times.
RETURN_OPTIONS = {"ups_return_service": "ups_print_return_label", "fedex_return_shipment": True}
PAY_ON_USE = {"ups", "fedex"}
WITH_MANIFESTS = {"usps", "usps_international", "canadapost", "australiapost", "asendia", "seko", "teleship"}


def declared_value(shipment: Shipment) -> Money | None:
    """Karrio has one such value. UPS and DHL declare 1 to customs without it, and FedEx insures for it."""
    if customs := shipment.customs:
        return Money(customs.total_value, customs.currency)
    return shipment.options.insurance


def is_sold_as_quoted(quote: Json) -> bool:
    """The USPS connectors buy every label at the rate for a plain box, whatever packaging its rate was for."""
    is_usps = as_text(quote.get("carrier_name")).startswith("usps")
    return not (is_usps and re.search("flat_rate|cubic", as_text(quote.get("service"))))


def ignored_by(quote: Json, shipment: Shipment) -> list[str]:
    """The titles of what the label for this rate would lack."""
    options, connector = shipment.options, as_text(quote.get("carrier_name"))
    honored_by = {
        "signature": _signing(quote, shipment),
        "insurance": _insuring(shipment),
        "packaging": {each.carrier for each in PACKAGING_TYPES if each == options.packaging},
        "duties_paid_by": {"ups", "fedex", "dhl_express"} if shipment.customs else {connector},
        "ioss_number": {"landmark", "teleship"},
        "vat_number": _sending_vat_number(shipment),
        "eori_number": {"dhl_express", "dhl_poland", "landmark", "teleship"},
    }
    in_use = options.in_use
    titles = [OPTION_TITLES[name] for name, able in honored_by.items() if name in in_use and connector not in able]
    if connector == "usps_international" and shipment.customs and shipment.customs.currency != "USD":
        titles.append(_("Currency"))  # It would declare the same amounts in dollars.
    return [str(title) for title in titles]


def _signing(quote: Json, shipment: Shipment) -> set[str]:
    signature, connectors = shipment.options.signature, {"fedex", "dhl_express"}
    # From North America to anywhere else, the UPS connector turns an adult's signature into anyone's.
    region = ("US", "CA", "PR", "VI")
    if signature != Signature.ADULT or shipment.sender.country not in region or shipment.recipient.country in region:
        connectors.add("ups")
    # A USPS label is bought with the extra services that its rate lists.
    if signature and USPS_SIGNATURE_CODES[signature] in (as_dict(quote.get("meta")).get("usps_extra_services") or ()):
        connectors.add("usps")
    return connectors


def _insuring(shipment: Shipment) -> set[str]:
    """The UPS connector does not insure, and the USPS one asks for rates without the value, so they lack the fee."""
    insured, declared = shipment.options.insurance, declared_value(shipment)
    if not insured or not declared or insured.currency != declared.currency:
        return set()
    return {"dhl_express", "fedex"} if insured.amount <= declared.amount else {"dhl_express"}


def _sending_vat_number(shipment: Shipment) -> set[str]:
    """UPS and FedEx get only the address's one tax number."""
    is_on_address = not shipment.is_return and shipment.sender.tax_id in ("", shipment.options.vat_number)
    return {"dhl_express", "dhl_poland"} | ({"ups", "fedex"} if is_on_address else set())
