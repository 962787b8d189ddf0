"""Build the bodies of requests to EasyPost."""

from decimal import ROUND_CEILING, Decimal

from labels.carriers import carrier_key
from labels.money import CENT, Money
from labels.options import Packaging, Signature
from labels.providers.easypost_and_shippo import (
    address_json,
    is_low_value_us_export,
    midday,
    printed_reference,
    sender_pays_duties,
)
from labels.providers.json_values import Json, without_empty
from labels.providers.translate import customs_ounces, future_ship_date, inches, parcel_ounces, shop_and_customer
from labels.shipment import Address, Customs, Shipment

INSURANCE_RATE = Decimal("0.01")
MIN_INSURANCE_FEE = Decimal("1.00")
SIGNATURES = {Signature.REQUIRED: "SIGNATURE", Signature.ADULT: "ADULT_SIGNATURE"}
PACKAGES = {
    Packaging.USPS_FLAT_RATE_ENVELOPE: "FlatRateEnvelope",
    Packaging.USPS_LEGAL_FLAT_RATE_ENVELOPE: "FlatRateLegalEnvelope",
    Packaging.USPS_PADDED_FLAT_RATE_ENVELOPE: "FlatRatePaddedEnvelope",
    Packaging.USPS_SMALL_FLAT_RATE_BOX: "SmallFlatRateBox",
    Packaging.USPS_MEDIUM_FLAT_RATE_BOX: "MediumFlatRateBox",
    Packaging.USPS_LARGE_FLAT_RATE_BOX: "LargeFlatRateBox",
    Packaging.FEDEX_ENVELOPE: "FedExEnvelope",
    Packaging.FEDEX_PAK: "FedExPak",
    Packaging.UPS_LETTER: "UPSLetter",
    Packaging.UPS_PAK: "Pak",
}
# These are rated only when they are asked for.
SPECIAL_RATES = {"mediamail": "USPS.MEDIAMAIL", "librarymail": "USPS.LIBRARYMAIL"}
# An IOSS number is IM, then the ISO 3166 number of the member state that issued it.
IOSS_COUNTRIES = {
    "040": "AT", "056": "BE", "100": "BG", "191": "HR", "196": "CY", "203": "CZ", "208": "DK", "233": "EE", "246": "FI",
    "250": "FR", "276": "DE", "300": "GR", "348": "HU", "372": "IE", "380": "IT", "428": "LV", "440": "LT", "442": "LU",
    "470": "MT", "528": "NL", "616": "PL", "620": "PT", "642": "RO", "703": "SK", "705": "SI", "724": "ES", "752": "SE",
}  # fmt: skip
TAX_PREFIX_COUNTRIES = {"EL": "GR", "XI": "GB"}  # Where a VAT or EORI number's prefix is not the country's code.


def shipment_json(shipment: Shipment) -> Json:
    """Never with `service` or `carrier_accounts`: those would buy at once, before the shipment's id is saved."""
    shop, customer = shop_and_customer(shipment)  # EasyPost swaps a return's addresses.
    return without_empty(
        reference=shipment.reference,
        from_address=_address_json(shop),
        to_address=_address_json(customer) | {"residential": shipment.customer_is_residential},
        is_return=shipment.is_return,
        parcel=_parcel_json(shipment),
        options=_options_json(shipment),
        customs_info=shipment.customs and _customs_json(shipment.customs, shipment),
        tax_identifiers=_tax_identifiers_json(shipment),
    )


def purchase_json(rate_id: str, shipment: Shipment) -> Json:
    insurance = shipment.options.insurance
    return without_empty(rate={"id": rate_id}, insurance=insurance and f"{insurance.amount:.2f}")


def insurance_fee(insured: Money) -> Decimal:
    """In USD. It is charged with the purchase, and no rate includes it."""
    return max(MIN_INSURANCE_FEE, (insured.amount * INSURANCE_RATE).quantize(CENT, ROUND_CEILING))


def _address_json(address: Address) -> Json:
    return address_json(address) | without_empty(federal_tax_id=address.tax_id)


def _parcel_json(shipment: Shipment) -> Json:
    parcel: Json = {"weight": float(parcel_ounces(shipment))}
    if packaging := shipment.options.packaging:
        return parcel | {"predefined_package": PACKAGES[packaging]}
    if shipment.length_mm and shipment.width_mm and shipment.height_mm:
        sides = {"length": shipment.length_mm, "width": shipment.width_mm, "height": shipment.height_mm}
        parcel |= {name: float(inches(side)) for name, side in sides.items()}
    return parcel


def _options_json(shipment: Shipment) -> Json:
    signature = shipment.options.signature
    return without_empty(
        label_format="PDF",
        label_size="4x6",
        print_custom_1=printed_reference(shipment),
        delivery_confirmation=signature and SIGNATURES[signature],
        label_date=midday(future_ship_date(shipment)),
        incoterm=shipment.customs and ("DDP" if sender_pays_duties(shipment) else "DAP"),
        special_rates_eligibility=SPECIAL_RATES.get(carrier_key(shipment.named_service).removeprefix("usps")),
    )


def _tax_identifiers_json(shipment: Shipment) -> list[Json]:
    options = shipment.options
    numbers = {"IOSS": options.ioss_number, "VAT": options.vat_number, "EORI": options.eori_number}
    return [
        {"entity": "SENDER", "tax_id_type": kind, "tax_id": number, "issuing_country": _issuer(kind, number, shipment)}
        for kind, number in numbers.items()
        if number
    ]


def _issuer(kind: str, number: str, shipment: Shipment) -> str:
    if kind == "IOSS":
        return IOSS_COUNTRIES.get(number[2:5], shipment.recipient.country)
    prefix = number[:2].upper()
    return TAX_PREFIX_COUNTRIES.get(prefix, prefix) if prefix.isalpha() else shipment.sender.country


def _customs_json(customs: Customs, shipment: Shipment) -> Json:
    items = [
        without_empty(
            description=line.description,
            quantity=line.quantity,
            value=float(line.total_value),
            currency=customs.currency,
            weight=float(weight),
            origin_country=line.origin_country,
            hs_tariff_number=line.hs_code,
            code=line.sku,
        )
        for line, weight in zip(customs.lines, customs_ounces(shipment), strict=True)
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
