"""EasyPost's replies in Labelkeep's words."""

import re
from decimal import Decimal

from labels.models import TrackingStage
from labels.providers.base import AddressAdvice, CarrierScan, Draft, Purchase, TrackingInfo
from labels.providers.easypost_and_shippo import advice, drafted, place, sentences
from labels.providers.errors import NotProcessed, ProviderError
from labels.providers.loose_json import Json, part, parts, text, whole_number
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


def draft(made: Json, shipment: Shipment) -> Draft:
    rates = [rate for quoted in parts(made.get("rates")) if (rate := _rate(quoted))]
    remarks = [(text(each.get("carrier")), text(each.get("message"))) for each in parts(made.get("messages"))]
    return drafted(rates, remarks, shipment, {"shipment_id": made["id"]})


def _rate(quoted: Json) -> Rate | None:
    price, carrier, service = amount(quoted.get("rate")), text(quoted.get("carrier")), text(quoted.get("service"))
    if price is None or not text(quoted.get("id")):
        return None
    return Rate(
        carrier=carrier,
        service=re.sub(r"_|(?<=[a-z])(?=[A-Z])(?!Ex\b|Ex[A-Z])", " ", service),  # Words, but FedEx stays whole.
        amount=price,
        currency=text(quoted.get("currency")),
        days=whole_number(quoted.get("delivery_days") or quoted.get("est_delivery_days")),
        code=f"{carrier} {service}",
        id=text(quoted["id"]),
    )


def purchase(shipment: Json) -> Purchase | None:
    number = text(shipment.get("tracking_code"))
    if not number and not shipment.get("postage_label"):
        return None
    rate = _rate(part(shipment.get("selected_rate")))
    on_paper = [form for form in parts(shipment.get("forms")) if not form.get("submitted_electronically")]
    return Purchase(
        tracking_number=number,
        purchase_id=text(shipment["id"]),
        file_url=file_link(shipment),
        form_urls=tuple(filter(None, (text(form.get("form_url")) for form in on_paper))),
        price=_paid(rate, parts(shipment.get("fees"))) if rate else None,
        currency=rate.currency if rate else "",
        carrier=rate.carrier if rate else "",
        service=rate.service if rate else "",
        test=shipment.get("mode") == "test",
    )


def _paid(rate: Rate, fees: list[Json]) -> Decimal:
    """Postage and EasyPost's own fees, which are in USD. Postage that a carrier bills directly has no fee."""
    if rate.currency != "USD":
        return rate.amount
    charged = {text(fee.get("type")): amount(fee.get("amount")) for fee in fees if fee.get("charged")}
    postage = charged.pop("PostageFee", None) or rate.amount
    return sum(filter(None, charged.values()), postage)


def file_link(shipment: Json) -> str:
    label = part(shipment.get("postage_label"))
    return text(label.get("label_pdf_url")) or text(label.get("label_url"))


def whereabouts(tracker: Json) -> TrackingInfo:
    scans = [
        CarrierScan(
            at=moment(each.get("datetime")),
            description=text(each.get("message")),
            place=place(each.get("tracking_location")),
        )
        for each in parts(tracker.get("tracking_details"))
    ]
    return TrackingInfo(stage=STAGES.get(text(tracker.get("status")), TrackingStage.UNKNOWN), scans=scans)


def address_advice(checked: Json, address: Address) -> AddressAdvice:
    verdict = part(part(checked.get("verifications")).get("delivery"))
    errors = parts(verdict.get("errors"))
    if "success" not in verdict or any("UNAVAILABLE" in text(each.get("code")) for each in errors):
        raise NotProcessed("EasyPost could not check this address.")
    remarks = [text(each.get("message")) for each in errors]
    return advice(address, checked, deliverable=bool(verdict["success"]), remarks=remarks)


def error(reply: Reply) -> ProviderError:
    code, words = complaint(reply)
    if code.endswith("UNAVAILABLE") and code.startswith("ADDRESS."):
        return NotProcessed(words)
    return error_for(reply, words)


def complaint(reply: Reply) -> tuple[str, str]:
    """The error's code and words."""
    said = part(part(reply.json()).get("error"))
    details = said["errors"] if isinstance(said.get("errors"), list) else []
    words = [
        text(each) or ": ".join(filter(None, (text(part(each).get(name)) for name in ("field", "message"))))
        for each in details
    ]
    return text(said.get("code")), sentences([text(said.get("message")), *words])
