"""A shipment in Melhor Envio's terms."""

import math
import re
from decimal import Decimal

from labels.providers.base import PurchaseRequest
from labels.providers.json_values import Json, without_empty
from labels.providers.melhorenvio.checks import CURRENCY, invoice_key
from labels.shipment import Address, Shipment

NOMINAL_VALUE = Decimal("1.00")  # A value is required, so this one stands for no insurance.
CPF_LENGTH = 11
_NUMBER = r"(?:n[º°o]?\.? ?)?(?P<number>\d+(?:\.\d{3})?[a-z]?|s/?n[º°]?)"
STREETS_WITH_NUMBER = (
    re.compile(rf"(?P<street>.+?) ?, ?{_NUMBER}(?:[ ,/-]+(?P<rest>.*))?", re.IGNORECASE),
    re.compile(rf"(?P<street>.+?) {_NUMBER}(?P<rest> [a-z])?", re.IGNORECASE),
)


def quote_json(shipment: Shipment) -> Json:
    """The box goes as one product, because the spec misspells the sizes of a quote's volumes."""
    box = _volume(shipment) | {"id": "box", "quantity": 1, "insurance_value": float(_insured_value(shipment))}
    return {
        "from": {"postal_code": _unpunctuated(shipment.sender.postal_code)},
        "to": {"postal_code": _unpunctuated(shipment.recipient.postal_code)},
        "products": [box],
        "options": _delivery_options(shipment),
    }


def cart_json(request: PurchaseRequest, service_id: int) -> Json:
    shipment = request.shipment
    key = invoice_key(shipment.invoice_number)
    registration = _unpunctuated(shipment.sender.state_registration) if key else ""
    return {
        "service": service_id,
        "from": _party(shipment.sender) | without_empty(state_register=registration),
        "to": _party(shipment.recipient),
        "products": _products(shipment, key),
        "volumes": [_volume(shipment)],
        "options": {
            **_delivery_options(shipment),
            "insurance_value": float(_insured_value(shipment)),
            "reverse": False,
            "non_commercial": not key,
            "platform": "Labelkeep",
            "tags": [{"tag": tag} for tag in (shipment.reference, request.key) if tag],
            **without_empty(invoice=key and {"key": key}, reminder=shipment.reference),
        },
    }


def _delivery_options(shipment: Shipment) -> Json:
    """A signature is the aviso de recebimento."""
    return {"receipt": shipment.options.signature is not None, "own_hand": False}


def _insured_value(shipment: Shipment) -> Decimal:
    return shipment.options.insurance.amount if shipment.options.insurance else NOMINAL_VALUE


def _volume(shipment: Shipment) -> Json:
    """Whole centimeters, rounded up so that the postage is never short."""
    sizes = {"length": shipment.length_mm, "width": shipment.width_mm, "height": shipment.height_mm}
    return {name: math.ceil((size or 0) / 10) for name, size in sizes.items()} | {"weight": shipment.weight_g / 1000}


def _products(shipment: Shipment, key: str) -> list[Json]:
    if shipment.customs and shipment.customs.currency == CURRENCY:
        lines = [(line.description, line.quantity, line.unit_value) for line in shipment.customs.lines]
    else:  # The cart needs a product even where the NF-e lists the goods.
        lines = [(f"Mercadorias da NF-e {key[25:34].lstrip('0')}", 1, _insured_value(shipment))]
    return [{"name": name, "quantity": str(quantity), "unitary_value": str(value)} for name, quantity, value in lines]


def _party(address: Address) -> Json:
    document = _unpunctuated(address.tax_id)
    is_person = len(document) == CPF_LENGTH
    names = [address.name, address.company] if is_person else [address.company, address.name]
    name, *other_names = dict.fromkeys(filter(None, names))
    street, number, rest = _street_and_number(address)
    return without_empty(
        name=name,
        phone=_phone(address.phone),
        email=address.email,
        **{"document" if is_person else "company_document": document},
        address=street,
        number=number,
        complement=", ".join(filter(None, [rest, address.street2])),
        district=address.district,
        city=address.city,
        state_abbr=address.state,
        postal_code=_unpunctuated(address.postal_code),
        country_id=address.country,
        note=" ".join(other_names),
    )


def _street_and_number(address: Address) -> tuple[str, str, str]:
    """The street, the number and what follows it. Shops often write them on one line."""
    for pattern in () if address.number else STREETS_WITH_NUMBER:
        if found := pattern.fullmatch(address.street1):
            return found["street"], found["number"], (found["rest"] or "").strip()
    return address.street1, address.number, ""


def _phone(phone: str) -> str:
    """The area code and number. 55 is an area code too, so it is the country's only before a whole number."""
    return re.sub(r"^(?:55|0)(?=[0-9]{10,11}$)", "", re.sub(r"[^0-9]", "", phone))


def _unpunctuated(number: str) -> str:
    return re.sub(r"[ ./-]", "", number)
