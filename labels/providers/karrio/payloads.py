"""Build the bodies of requests to Karrio."""

from labels.providers.json_values import Json, without_empty
from labels.providers.translate import street_lines
from labels.shipment import Address, Customs, Shipment

STREET_LIMIT = 100
MIN_WEIGHT_G = 10  # Karrio rounds to hundredths of a kilogram or pound, and the carrier must not be told 0.


def shipment_json(shipment: Shipment) -> Json:
    """Never names a `service`: Karrio would buy at once, before the shipment's id is saved."""
    return without_empty(
        shipper=_address(shipment.sender),
        recipient=_address(shipment.recipient),
        parcels=[_parcel(shipment)],
        reference=shipment.reference,
        customs=shipment.customs and _customs(shipment.customs, shipment.sender),
    )


def _address(address: Address) -> Json:
    first, second = street_lines(address, STREET_LIMIT) or ("", "")
    return without_empty(
        person_name=address.name,
        company_name=address.company,
        address_line1=first,
        address_line2=second,
        city=address.city,
        state_code=address.state,
        postal_code=address.postal_code,
        country_code=address.country,
        phone_number=address.phone,
        email=address.email,
        federal_tax_id=address.tax_id,
    )


def _parcel(shipment: Shipment) -> Json:
    weight = {"weight": max(shipment.weight_g, MIN_WEIGHT_G), "weight_unit": "G"}
    sides = {"length": shipment.length_mm, "width": shipment.width_mm, "height": shipment.height_mm}
    measured = {name: side / 10 for name, side in sides.items() if side}
    return weight | measured | {"dimension_unit": "CM"} if len(measured) == len(sides) else weight


def _customs(customs: Customs, sender: Address) -> Json:
    commodities = [
        without_empty(title=line.description, description=line.description, sku=line.sku, hs_code=line.hs_code)
        | {
            "quantity": line.quantity,
            "weight": line.unit_weight_g,
            "weight_unit": "G",
            "value_amount": float(line.unit_value),
            "value_currency": customs.currency,
            "origin_country": line.origin_country,
        }
        for line in customs.lines
    ]
    return without_empty(
        content_type="return_merchandise" if customs.contents == "returned_goods" else customs.contents,
        commodities=commodities,
        certify=True,
        signer=(sender.name or sender.company)[:50],
    )
