"""Build the bodies of requests to Karrio."""

from labels.options import DutyPayer
from labels.providers.base import ManifestRequest
from labels.providers.json_values import Json, without_empty
from labels.providers.karrio import connectors
from labels.providers.translate import future_ship_date, street_lines
from labels.shipment import Address, Customs, Shipment

STREET_LIMIT = 35  # Karrio takes 100, but its UPS connector cuts each line to this.
MIN_WEIGHT_G = 10  # Karrio rounds to hundredths of a kilogram or pound, and the carrier must not be told 0.


def shipment_json(shipment: Shipment) -> Json:
    """Never names a `service`: Karrio would buy at once, before the shipment's id is saved.

    A return is marked by the connectors' own options, with its addresses in the direction that it travels. With
    `is_return`, Karrio would quote one direction and buy the other, and connectors without returns would refuse it.
    """
    shipper, recipient = _address(shipment.sender), _address(shipment.recipient)
    shop, customer = (recipient, shipper) if shipment.is_return else (shipper, recipient)
    customer["residential"] = shipment.customer_is_residential
    if shipment.options.vat_number:
        shop.setdefault("federal_tax_id", shipment.options.vat_number)
    return without_empty(
        shipper=shipper,
        recipient=recipient,
        parcels=[_parcel(shipment)],
        reference=shipment.reference,
        options=_options(shipment),
        customs=shipment.customs and _customs(shipment.customs, shipment),
    )


def manifest_json(request: ManifestRequest, connector: str) -> Json:
    return {
        "carrier_name": connector,
        "address": _address(request.sender),
        "shipment_ids": [label.purchase_id for label in request.labels],
        "options": {"shipment_date": request.ship_date.isoformat()},
    }


def _address(address: Address) -> Json:
    first, second = street_lines(address, STREET_LIMIT) or street_lines(address, 100) or ("", "")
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
    packaging, declared = shipment.options.packaging, connectors.declared_value(shipment)
    parcel = without_empty(
        weight=max(shipment.weight_g, MIN_WEIGHT_G),
        weight_unit="G",
        packaging_type=packaging and connectors.PACKAGING_TYPES.get(packaging),
        description=_contents(shipment),
        # Among the shipment's options, the FedEx connector would count it twice.
        options=declared and {"declared_value": float(declared.amount)},
    )
    sides = {"length": shipment.length_mm, "width": shipment.width_mm, "height": shipment.height_mm}
    measured = {name: side / 10 for name, side in sides.items() if side}
    return parcel | measured | {"dimension_unit": "CM"} if len(measured) == len(sides) else parcel


def _contents(shipment: Shipment) -> str:
    """UPS needs a summary on exports and returns. The customs lines give the whole text."""
    if shipment.customs:
        return ", ".join(line.description for line in shipment.customs.lines)[:35]
    return "Returned goods" if shipment.is_return else ""


def _options(shipment: Shipment) -> Json:
    chosen, options = shipment.options, Json()
    if chosen.signature:
        options |= connectors.SIGNATURES[chosen.signature]
    if declared := connectors.declared_value(shipment):
        options["currency"] = declared.currency
    if chosen.insurance:  # The unified `insurance` would go on UPS's and FedEx's invoices as a fee.
        options["dhl_shipment_insurance"] = float(chosen.insurance.amount)
    if shipment.customs and chosen.duties_paid_by == DutyPayer.SENDER:
        options["dhl_duties_and_taxes_paid"] = True
    if day := future_ship_date(shipment):
        options["shipping_date"] = f"{day.isoformat()}T09:00"
    return options | connectors.RETURN_OPTIONS if shipment.is_return else options


def _customs(customs: Customs, shipment: Shipment) -> Json:
    options, sender = shipment.options, shipment.sender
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
        incoterm="DDP" if options.duties_paid_by == DutyPayer.SENDER else "DAP",
        duty={
            "paid_by": options.duties_paid_by.value,
            "currency": customs.currency,
            "declared_value": float(customs.total_value),
        },
        commercial_invoice=customs.contents == "merchandise",
        invoice=(shipment.invoice_number or shipment.reference)[:35],
        options=without_empty(
            ioss=options.ioss_number, vat_registration_number=options.vat_number, eori_number=options.eori_number
        ),
        certify=True,
        signer=(sender.name or sender.company)[:50],
    )
