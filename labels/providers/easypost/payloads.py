"""Build the bodies of requests to EasyPost."""

from labels.providers.easypost_and_shippo import address_json, is_low_value_us_export, printed_reference
from labels.providers.json_values import Json, without_empty
from labels.providers.translate import inches, ounces
from labels.shipment import Customs, Shipment


def shipment_json(shipment: Shipment) -> Json:
    """Never with `service` or `carrier_accounts`: those would buy at once, before the shipment's id is saved."""
    parcel = {"weight": float(ounces(shipment.weight_g))}
    if shipment.length_mm and shipment.width_mm and shipment.height_mm:
        sides = {"length": shipment.length_mm, "width": shipment.width_mm, "height": shipment.height_mm}
        parcel |= {name: float(inches(side)) for name, side in sides.items()}
    return without_empty(
        reference=shipment.reference,
        from_address=address_json(shipment.sender) | without_empty(federal_tax_id=shipment.sender.tax_id),
        to_address=address_json(shipment.recipient) | without_empty(federal_tax_id=shipment.recipient.tax_id),
        parcel=parcel,
        options=without_empty(label_format="PDF", label_size="4x6", print_custom_1=printed_reference(shipment)),
        customs_info=shipment.customs and _customs_json(shipment.customs, shipment),
    )


def _customs_json(customs: Customs, shipment: Shipment) -> Json:
    items = [
        without_empty(
            description=line.description,
            quantity=line.quantity,
            value=float(line.total_value),
            currency=customs.currency,
            weight=float(ounces(line.unit_weight_g * line.quantity)),
            origin_country=line.origin_country,
            hs_tariff_number=line.hs_code,
            code=line.sku,
        )
        for line in customs.lines
    ]
    return without_empty(
        contents_type=customs.contents,
        customs_certify=True,
        customs_signer=shipment.sender.name or shipment.sender.company,
        eel_pfc="NOEEI 30.37(a)" if is_low_value_us_export(shipment) else "",
        restriction_type="none",
        non_delivery_option="return",
        customs_items=items,
    )
