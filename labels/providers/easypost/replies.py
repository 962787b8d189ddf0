"""Parse EasyPost's replies."""

import re
from dataclasses import replace
from decimal import Decimal

from labels.carriers import carrier_key
from labels.models import TrackingStage
from labels.providers.base import AddressAdvice, CarrierScan, Draft, Purchase, TrackingInfo
from labels.providers.carrier_remarks import Remark, join_sentences, major_carrier
from labels.providers.easypost.payloads import insurance_fee
from labels.providers.easypost_and_shippo import build_address_advice, build_draft, format_location, sender_pays_duties
from labels.providers.errors import NotProcessed, ProviderError
from labels.providers.json_values import Json, as_dict, as_dicts, as_int, as_text
from labels.providers.services import is_restricted
from labels.providers.statuses import error_for
from labels.providers.translate import amount, moment
from labels.providers.transport import Reply
from labels.rates import Rate
from labels.shipment import Address, Shipment

STAGES = {
    "pre_transit": TrackingStage.PRE_TRANSIT,
    "in_transit": TrackingStage.IN_TRANSIT,
    "out_for_delivery": TrackingStage.OUT_FOR_DELIVERY,
    "available_for_pickup": TrackingStage.AWAITING_PICKUP,
    "delivered": TrackingStage.DELIVERED,
    "return_to_sender": TrackingStage.RETURNED,
    "failure": TrackingStage.PROBLEM,
    "cancelled": TrackingStage.PROBLEM,
}


def draft(created: Json, shipment: Shipment) -> Draft:
    rates = [rate for quote in as_dicts(created.get("rates")) if (rate := _rate(quote))]
    if insured := shipment.options.insurance:
        rates = [replace(rate, amount=rate.amount + insurance_fee(insured)) for rate in rates]
    remarks = [
        Remark(as_text(item.get("carrier")), as_text(item.get("message")), as_text(item.get("type")))
        for item in as_dicts(created.get("messages"))
    ]
    remember = {"shipment_id": created["id"]}
    return build_draft(rates, remarks, shipment, remember, lambda rate: _is_usable(rate, shipment))


def _is_usable(rate: Rate, shipment: Shipment) -> bool:
    """EasyPost also rates a carrier that ignores an option, so only those known to honor it are kept."""
    carrier = major_carrier(rate.carrier)
    if shipment.options.signature and not carrier:
        return False
    if sender_pays_duties(shipment) and not carrier and carrier_key(rate.carrier) != "dhlexpress":
        return False
    return not shipment.options.insurance or rate.currency == "USD"  # The fee is in USD, and a price has one currency.


def _rate(quote: Json) -> Rate | None:
    price, carrier, service = amount(quote.get("rate")), as_text(quote.get("carrier")), as_text(quote.get("service"))
    if price is None or not as_text(quote.get("id")):
        return None
    return Rate(
        carrier=carrier,
        service=re.sub(r"_|(?<=[a-z])(?=[A-Z])(?!Ex\b|Ex[A-Z])", " ", service),  # Split into words, except "FedEx".
        amount=price,
        currency=as_text(quote.get("currency")),
        days=as_int(quote.get("delivery_days") or quote.get("est_delivery_days")),
        code=f"{carrier} {service}",
        id=as_text(quote["id"]),
        restricted=is_restricted(f"{carrier} {service}"),
    )


def purchase(shipment: Json) -> Purchase | None:
    number = as_text(shipment.get("tracking_code"))
    if not number and not shipment.get("postage_label"):
        return None
    rate = _rate(as_dict(shipment.get("selected_rate")))
    paper_forms = [form for form in as_dicts(shipment.get("forms")) if not form.get("submitted_electronically")]
    return Purchase(
        tracking_number=number,
        purchase_id=as_text(shipment["id"]),
        file_url=file_link(shipment),
        form_urls=tuple(filter(None, (as_text(form.get("form_url")) for form in paper_forms))),
        price=_total_paid(rate, as_dicts(shipment.get("fees"))) if rate else None,
        currency=rate.currency if rate else "",
        carrier=rate.carrier if rate else "",
        service=rate.service if rate else "",
        tracking_url=as_text(as_dict(shipment.get("tracker")).get("public_url")),
        test=shipment.get("mode") == "test",
    )


def _total_paid(rate: Rate, fees: list[Json]) -> Decimal:
    """Postage and EasyPost's own fees, which are in USD. Postage that a carrier bills directly has no fee."""
    if rate.currency != "USD":
        return rate.amount
    charged = {as_text(fee.get("type")): amount(fee.get("amount")) for fee in fees if fee.get("charged")}
    postage = charged.pop("PostageFee", None) or rate.amount
    return sum(filter(None, charged.values()), postage)


def file_link(shipment: Json) -> str:
    label = as_dict(shipment.get("postage_label"))
    return as_text(label.get("label_pdf_url")) or as_text(label.get("label_url"))


def tracking_info(tracker: Json) -> TrackingInfo:
    scans = [
        CarrierScan(
            at=moment(item.get("datetime")),
            description=as_text(item.get("message")),
            place=format_location(item.get("tracking_location")),
        )
        for item in as_dicts(tracker.get("tracking_details"))
    ]
    return TrackingInfo(stage=STAGES.get(as_text(tracker.get("status")), TrackingStage.UNKNOWN), scans=scans)


def address_advice(checked: Json, address: Address) -> AddressAdvice:
    verification = as_dict(as_dict(checked.get("verifications")).get("delivery"))
    errors = as_dicts(verification.get("errors"))
    if "success" not in verification or any("UNAVAILABLE" in as_text(item.get("code")) for item in errors):
        raise NotProcessed("EasyPost could not check this address.")
    remarks = [as_text(item.get("message")) for item in errors]
    return build_address_advice(address, checked, deliverable=bool(verification["success"]), remarks=remarks)


def error(reply: Reply) -> ProviderError:
    code, message = error_details(reply)
    if code.endswith("UNAVAILABLE") and code.startswith("ADDRESS."):
        return NotProcessed(message)
    return error_for(reply, message)


def error_details(reply: Reply) -> tuple[str, str]:
    """The error's code and message."""
    error_json = as_dict(as_dict(reply.json()).get("error"))
    details = error_json["errors"] if isinstance(error_json.get("errors"), list) else []
    message = [
        as_text(item) or ": ".join(filter(None, (as_text(as_dict(item).get(name)) for name in ("field", "message"))))
        for item in details
    ]
    return as_text(error_json.get("code")), join_sentences([as_text(error_json.get("message")), *message])
