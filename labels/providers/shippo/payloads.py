"""Build the bodies of requests to Shippo."""

from decimal import Decimal

from labels.money import Money
from labels.options import Packaging, ShipmentOptions, Signature
from labels.providers.base import ManifestRequest
from labels.providers.easypost_and_shippo import (
    address_json,
    is_low_value_us_export,
    midday,
    printed_reference,
    sender_pays_duties,
)
from labels.providers.json_values import Json, without_empty
from labels.providers.translate import customs_ounces, future_ship_date, parcel_ounces
from labels.shipment import Customs, Shipment

SIGNATURES = {Signature.REQUIRED: "STANDARD", Signature.ADULT: "ADULT"}
TEMPLATES = {
    Packaging.USPS_FLAT_RATE_ENVELOPE: "USPS_FlatRateEnvelope",
    Packaging.USPS_LEGAL_FLAT_RATE_ENVELOPE: "USPS_FlatRateLegalEnvelope",
    Packaging.USPS_PADDED_FLAT_RATE_ENVELOPE: "USPS_FlatRatePaddedEnvelope",
    Packaging.USPS_SMALL_FLAT_RATE_BOX: "USPS_SmallFlatRateBox",
    Packaging.USPS_MEDIUM_FLAT_RATE_BOX: "USPS_MediumFlatRateBox1",
    Packaging.USPS_LARGE_FLAT_RATE_BOX: "USPS_LargeFlatRateBox",
    Packaging.FEDEX_ENVELOPE: "FedEx_Envelope",
    Packaging.FEDEX_PAK: "FedEx_Pak_1",
    Packaging.UPS_LETTER: "UPS_Express_Envelope",
    Packaging.UPS_PAK: "UPS_Express_Pak",
}


def is_scan_based_return(shipment: Shipment) -> bool:
    """Shippo has these for USPS, UPS and FedEx. Any other return is an ordinary label from the customer to the shop."""
    return shipment.is_return and shipment.sender.country == shipment.recipient.country == "US"


def shipment_json(shipment: Shipment) -> Json:
    origin, destination = address_json(shipment.sender), address_json(shipment.recipient)
    (origin if shipment.is_return else destination)["is_residential"] = shipment.customer_is_residential
    if is_scan_based_return(shipment):  # Shippo swaps them back.
        origin, destination = destination, origin
    signature, insured = shipment.options.signature, shipment.options.insurance
    return {"async": False} | without_empty(
        address_from=origin,
        address_to=destination,
        parcels=[_parcel_json(shipment)],
        metadata=shipment.reference[:100],
        shipment_date=midday(future_ship_date(shipment)),
        extra=without_empty(
            reference_1=printed_reference(shipment),
            is_return=is_scan_based_return(shipment),
            signature_confirmation=signature and SIGNATURES[signature],
            insurance=insured and _insurance_json(insured, shipment),
        ),
        customs_declaration=shipment.customs and _customs_json(shipment.customs, shipment),
    )


def manifest_json(request: ManifestRequest, carrier_account: str) -> Json:
    """The labels are always named. Otherwise Shippo takes every label of the day, loaded or not."""
    return {
        "carrier_account": carrier_account,
        "shipment_date": midday(request.ship_date),
        "address_from": address_json(request.sender),
        "transactions": [label.purchase_id for label in request.labels],
        "async": False,
    }


def _parcel_json(shipment: Shipment) -> Json:
    weight = _weight("weight", parcel_ounces(shipment))
    if packaging := shipment.options.packaging:
        return weight | {"template": TEMPLATES[packaging]}
    sizes = {"length": shipment.length_mm, "width": shipment.width_mm, "height": shipment.height_mm}
    return weight | {name: str(size) for name, size in sizes.items() if size} | {"distance_unit": "mm"}


def _weight(field: str, ounces: Decimal) -> Json:
    """Sent in ounces, because 1 lb is stored as 454 g, which in grams would be charged as 2 lb."""
    return {field: str(ounces), "mass_unit": "oz"}


def _insurance_json(insured: Money, shipment: Shipment) -> Json:
    content = shipment.customs.lines[0].description if shipment.customs else "Merchandise"
    return {"amount": f"{insured.amount:.2f}", "currency": insured.currency, "content": content}


def _tax_numbers_json(options: ShipmentOptions) -> Json:
    """There is room for one tax id. Customs clears a parcel by its IOSS number, so a VAT number then goes in a note."""
    ioss, vat = options.ioss_number, options.vat_number
    tax_id = {"type": "IOSS" if ioss else "VAT", "number": ioss or vat} if ioss or vat else None
    return without_empty(
        exporter_identification=without_empty(eori_number=options.eori_number, tax_id=tax_id),
        notes=f"VAT number: {vat}" if ioss and vat else "",
    )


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
        | _weight("net_weight", weight)
        for line, weight in zip(customs.lines, customs_ounces(shipment), strict=True)
    ]
    return without_empty(
        certify=True,
        certify_signer=shipment.sender.name or shipment.sender.company,
        contents_type="RETURN_MERCHANDISE" if customs.contents == "returned_goods" else customs.contents.upper(),
        non_delivery_option="RETURN",
        eel_pfc="NOEEI_30_37_a" if is_low_value_us_export(shipment) else "",
        incoterm="DDP" if sender_pays_duties(shipment) else "DDU",
        items=items,
        **_tax_numbers_json(shipment.options),
    )
