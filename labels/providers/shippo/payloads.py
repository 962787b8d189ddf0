"""Build the bodies of requests to Shippo."""

from labels.providers.easypost_and_shippo import address_json, is_low_value_us_export, printed_reference
from labels.providers.json_values import Json, without_empty
from labels.providers.translate import ounces
from labels.shipment import Customs, Shipment


def shipment_json(shipment: Shipment) -> Json:
    sizes = {"length": shipment.length_mm, "width": shipment.width_mm, "height": shipment.height_mm}
    parcel = {name: str(size) for name, size in sizes.items() if size}
    return {"async": False} | without_empty(
        address_from=address_json(shipment.sender),
        address_to=address_json(shipment.recipient),
        parcels=[parcel | {"distance_unit": "mm"} | _weight("weight", shipment.weight_g)],
        metadata=shipment.reference[:100],
        extra=without_empty(reference_1=printed_reference(shipment)),
        customs_declaration=shipment.customs and _customs_json(shipment.customs, shipment),
    )


def _weight(field: str, grams: int) -> Json:
    """Sent in ounces, because 1 lb is stored as 454 g, which in grams would be charged as 2 lb."""
    return {field: str(ounces(grams)), "mass_unit": "oz"}


def _customs_json(customs: Customs, shipment: Shipment) -> Json:
    items = [
        without_empty(
            description=line.description,
            quantity=line.quantity,
            value_amount=str(line.total_value),
            value_currency=customs.currency,
            origin_country=line.origin_country,
            tariff_number=line.hs_code,
            sku_code=line.sku,
        )
        | _weight("net_weight", line.unit_weight_g * line.quantity)
        for line in customs.lines
    ]
    return without_empty(
        certify=True,
        certify_signer=shipment.sender.name or shipment.sender.company,
        contents_type="RETURN_MERCHANDISE" if customs.contents == "returned_goods" else customs.contents.upper(),
        non_delivery_option="RETURN",
        eel_pfc="NOEEI_30_37_a" if is_low_value_us_export(shipment) else "",
        items=items,
    )
