"""Build the bodies of requests to ShipEngine."""

import pycountry

from labels.options import DutyPayer, Packaging, Signature
from labels.providers.json_values import Json, without_empty
from labels.providers.translate import (
    GRAMS_PER_OUNCE,
    future_ship_date,
    inches,
    ounces,
    shop_and_customer,
    street_lines,
)
from labels.shipment import Address, Customs, Shipment

STREET_LIMIT = 35  # What UPS and FedEx take.
DESCRIPTION_LIMIT = 100
CONFIRMATIONS = {Signature.REQUIRED: "signature", Signature.ADULT: "adult_signature"}
PACKAGE_CODES = {
    Packaging.USPS_FLAT_RATE_ENVELOPE: "flat_rate_envelope",
    Packaging.USPS_LEGAL_FLAT_RATE_ENVELOPE: "flat_rate_legal_envelope",
    Packaging.USPS_PADDED_FLAT_RATE_ENVELOPE: "flat_rate_padded_envelope",
    Packaging.USPS_SMALL_FLAT_RATE_BOX: "small_flat_rate_box",
    Packaging.USPS_MEDIUM_FLAT_RATE_BOX: "medium_flat_rate_box",
    Packaging.USPS_LARGE_FLAT_RATE_BOX: "large_flat_rate_box",
    Packaging.FEDEX_ENVELOPE: "fedex_envelope",
    Packaging.FEDEX_PAK: "fedex_pak",
    Packaging.UPS_LETTER: "ups_letter",
    Packaging.UPS_PAK: "ups_express_pak",
}
PURCHASE_OPTIONS: Json = {
    "label_format": "pdf",
    "label_layout": "4x6",
    "label_download_type": "inline",
    "validate_address": "no_validation",
}


def is_return_label(shipment: Shipment) -> bool:
    """ShipEngine has only domestic return labels. A return from abroad is bought as an ordinary label."""
    return shipment.is_return and shipment.sender.country == shipment.recipient.country


def package_code(shipment: Shipment) -> str:
    return PACKAGE_CODES[shipment.options.packaging] if shipment.options.packaging else "package"


def rates_json(shipment: Shipment, carrier_ids: list[str]) -> Json:
    """Sends no external id, because that must be unique and an expired draft has to be created again."""
    options = without_empty(
        carrier_ids=carrier_ids,
        package_types=shipment.options.packaging and [package_code(shipment)],
        is_return=is_return_label(shipment),
    )
    return {"rate_options": options, "shipment": _shipment(shipment) | {"validate_address": "no_validation"}}


def return_label_json(shipment: Shipment, external_id: str, carrier_id: str, service_code: str) -> Json:
    """Asking for `on_carrier_acceptance` is an error unless the carrier has enabled it, so its default is used."""
    chosen = {"external_shipment_id": external_id, "carrier_id": carrier_id, "service_code": service_code}
    return PURCHASE_OPTIONS | {
        "is_return_label": True,
        "charge_event": "carrier_default",
        "shipment": _shipment(shipment) | chosen,
    }


def _shipment(shipment: Shipment) -> Json:
    """ShipEngine does not swap a return's addresses."""
    options, day = shipment.options, future_ship_date(shipment)
    ship_from, ship_to = address_json(shipment.sender), address_json(shipment.recipient)
    customer = ship_from if shipment.is_return else ship_to
    customer["address_residential_indicator"] = "yes" if shipment.customer_is_residential else "no"
    if shipment.is_return and shipment.recipient.phone:  # The origin needs a phone, and many customers give none.
        ship_from.setdefault("phone", shipment.recipient.phone)
    body = without_empty(
        shipment_number=shipment.reference,
        ship_from=ship_from,
        ship_to=ship_to,
        packages=[_package(shipment)],
        is_return=is_return_label(shipment),
        ship_date=day and day.isoformat(),
        confirmation=options.signature and CONFIRMATIONS[options.signature],
        insurance_provider=options.insurance and "carrier",
    )
    if shipment.customs:
        sender_pays = options.duties_paid_by == DutyPayer.SENDER
        body |= without_empty(
            customs={
                "contents": shipment.customs.contents,
                "non_delivery": "return_to_sender",
                "terms_of_trade_code": "ddp" if sender_pays else "dap",
            },
            advanced_options=sender_pays and {"delivered_duty_paid": True},
        )
    return body | without_empty(tax_identifiers=_tax_identifiers(shipment))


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
    insured = shipment.options.insurance
    return without_empty(
        package_code=package_code(shipment),
        weight=_weight(shipment),
        dimensions=not shipment.options.packaging and len(measured) == len(sides) and measured | {"unit": "inch"},
        insured_value=insured and {"currency": insured.currency.lower(), "amount": float(insured.amount)},
        products=shipment.customs and _products(shipment.customs),
    )


def _weight(shipment: Shipment) -> Json:
    """In ounces, unless their rounding makes the package lighter than its customs lines, which USPS refuses."""
    rounded, lines = ounces(shipment.weight_g), shipment.customs.lines if shipment.customs else ()
    if sum(line.unit_weight_g * line.quantity for line in lines) > rounded * GRAMS_PER_OUNCE:
        return {"value": shipment.weight_g, "unit": "gram"}
    return {"value": float(rounded), "unit": "ounce"}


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
    options, (shop, _customer) = shipment.options, shop_and_customer(shipment)
    parties = (("shipper", shipment.sender), ("recipient", shipment.recipient)) if shipment.customs else ()
    shop_role = "recipient" if shipment.is_return else "shipper"
    numbers = [(role, "tin", party.country, party.tax_id) for role, party in parties] + [
        (shop_role, kind, _issuer(number) or shop.country, number)
        for kind, number in (("ioss", options.ioss_number), ("vat", options.vat_number), ("eori", options.eori_number))
    ]
    return [
        {"taxable_entity_type": role, "identifier_type": kind, "issuing_authority": country, "value": number}
        for role, kind, country, number in numbers
        if number
    ]


def _issuer(number: str) -> str:
    """The country in a tax number: `IM372...` is an IOSS number from Ireland, and `DE...` a German VAT or EORI."""
    prefix = number[:2].upper()
    if prefix == "IM":
        country = pycountry.countries.get(numeric=number[2:5])
    else:
        country = pycountry.countries.get(alpha_2={"EL": "GR", "XI": "GB"}.get(prefix, prefix))
    return country.alpha_2 if country else ""
