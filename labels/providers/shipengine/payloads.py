"""Build the bodies of requests to ShipEngine."""

from labels.providers.json_values import Json, without_empty
from labels.providers.translate import inches, ounces, street_lines
from labels.shipment import Address, Customs, Shipment

STREET_LIMIT = 35  # What UPS and FedEx take.
DESCRIPTION_LIMIT = 100
PURCHASE_OPTIONS = {
    "label_format": "pdf",
    "label_layout": "4x6",
    "label_download_type": "inline",
    "validate_address": "no_validation",
}


def rates_json(shipment: Shipment, carrier_ids: list[str]) -> Json:
    """Sends no external id, because that must be unique and an expired draft has to be created again."""
    body = {
        "shipment_number": shipment.reference,
        "validate_address": "no_validation",
        "ship_from": address_json(shipment.sender),
        "ship_to": address_json(shipment.recipient),
        "packages": [_package(shipment)],
    }
    if shipment.customs:
        body |= without_empty(
            customs={"contents": shipment.customs.contents, "non_delivery": "return_to_sender"},
            tax_identifiers=_tax_identifiers(shipment),
        )
    return {"rate_options": {"carrier_ids": carrier_ids}, "shipment": body}


def address_json(address: Address) -> Json:
    first, second = street_lines(address, STREET_LIMIT) or street_lines(address, 1000) or ("", "")
    return without_empty(
        name=address.name or address.company,
        company_name=address.company,
        phone=address.phone,
        email=address.email,
        address_line1=first,
        address_line2=second,
        city_locality=address.city,
        state_province=address.state,
        postal_code=address.postal_code,
        country_code=address.country,
    )


def _package(shipment: Shipment) -> Json:
    sides = {"length": shipment.length_mm, "width": shipment.width_mm, "height": shipment.height_mm}
    measured = {name: float(inches(side)) for name, side in sides.items() if side}
    return without_empty(
        package_code="package",
        weight={"value": float(ounces(shipment.weight_g)), "unit": "ounce"},
        dimensions=len(measured) == len(sides) and measured | {"unit": "inch"},
        products=shipment.customs and _products(shipment.customs),
    )


def _products(customs: Customs) -> list[Json]:
    return [
        without_empty(
            description=line.description,
            quantity=line.quantity,
            value={"currency": customs.currency.lower(), "amount": float(line.unit_value)},
            # In grams: rounded up to ounces, many light items would outweigh their package.
            weight={"value": line.unit_weight_g, "unit": "gram"},
            harmonized_tariff_code=line.hs_code,
            country_of_origin=line.origin_country,
            sku=line.sku,
        )
        for line in customs.lines
    ]


def _tax_identifiers(shipment: Shipment) -> list[Json]:
    return [
        {
            "taxable_entity_type": role,
            "identifier_type": "tin",
            "issuing_authority": party.country,
            "value": party.tax_id,
        }
        for role, party in (("shipper", shipment.sender), ("recipient", shipment.recipient))
        if party.tax_id
    ]
