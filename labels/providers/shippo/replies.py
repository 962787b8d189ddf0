"""Shippo's replies in Labelkeep's words."""

import re

from labels.models import TrackingStage
from labels.providers.base import AddressAdvice, CarrierScan, Draft, Purchase, TrackingInfo
from labels.providers.easypost_and_shippo import advice, drafted, place, signed
from labels.providers.errors import InDoubt, NotProcessed, ProviderError, PurchaseFailed, Queued, Refused
from labels.providers.loose_json import Json, part, parts, text, whole_number
from labels.providers.statuses import error_for
from labels.providers.translate import amount, moment
from labels.providers.transport import Reply
from labels.rates import Rate
from labels.shipment import Address, Shipment

UNFINISHED = ("QUEUED", "WAITING")
REFUNDING = ("REFUNDPENDING", "REFUNDED")
CANNOT_PAY = re.compile(
    r"past due|payment method|billing (issue|information|details)|insufficient (funds|balance)", re.I
)
STAGES = {
    "PRE_TRANSIT": TrackingStage.PRE_TRANSIT,
    "TRANSIT": TrackingStage.IN_TRANSIT,
    "DELIVERED": TrackingStage.DELIVERED,
    "RETURNED": TrackingStage.RETURNED,
    "FAILURE": TrackingStage.PROBLEM,
}
FINER_STAGES = {"out_for_delivery": TrackingStage.OUT_FOR_DELIVERY, "pickup_available": TrackingStage.AWAITING_PICKUP}


def draft(made: Json, shipment: Shipment) -> Draft:
    if made.get("status") in UNFINISHED:  # The cheapest rate may be among those still to come.
        raise NotProcessed("Shippo has not finished working out the rates.")
    rates = [rate for quoted in parts(made["rates"]) if (rate := _rate(quoted))]
    return drafted(rates, remarks_of(made), shipment, {})


def _rate(quoted: Json) -> Rate | None:
    price, level = amount(quoted.get("amount")), part(quoted.get("servicelevel"))
    if price is None or not text(quoted.get("object_id")):
        return None
    return Rate(
        carrier=text(quoted.get("provider")),
        service=text(level.get("name")),
        amount=price,
        currency=text(quoted.get("currency")),
        days=whole_number(quoted.get("estimated_days")),
        code=text(level.get("token")),
        id=text(quoted["object_id"]),
    )


def purchase(transaction: Json) -> Purchase:
    status, transaction_id = transaction.get("status"), text(transaction.get("object_id"))
    if status in UNFINISHED:
        raise Queued("Shippo has queued the purchase.", {"transaction_id": transaction_id})
    if status == "ERROR":
        raise PurchaseFailed(signed(remarks_of(transaction)) or "Shippo could not buy it, and gave no reason.")
    if status in REFUNDING:
        raise Refused("It was bought, and then refunded at Shippo.")
    if not text(transaction.get("tracking_number")):
        raise InDoubt("Shippo answered, but with no tracking number.")
    return Purchase(
        tracking_number=text(transaction["tracking_number"]),
        purchase_id=transaction_id,
        file_url=text(transaction.get("label_url")),
        form_urls=tuple(filter(None, [text(transaction.get("commercial_invoice_url"))])),
        test=transaction.get("test") is True,
    )


def failed_to_pay(transaction: Json) -> bool:
    return transaction.get("status") == "ERROR" and bool(CANNOT_PAY.search(signed(remarks_of(transaction))))


def whereabouts(track: Json) -> TrackingInfo:
    latest = part(track.get("tracking_status"))
    stage = STAGES.get(text(latest.get("status")), TrackingStage.UNKNOWN)
    scans = [
        CarrierScan(
            at=moment(each.get("status_date")),
            description=text(each.get("status_details")),
            place=place(each.get("location")),
        )
        for each in parts(track["tracking_history"])
    ]
    return TrackingInfo(stage=FINER_STAGES.get(text(part(latest.get("substatus")).get("code")), stage), scans=scans)


def address_advice(checked: Json, address: Address) -> AddressAdvice:
    verdict = part(checked.get("validation_results"))
    if "is_valid" not in verdict:
        raise NotProcessed("Shippo could not check this address.")
    remarks = [words for _source, words in remarks_of(verdict)]
    return advice(address, checked, deliverable=bool(verdict["is_valid"]), remarks=remarks)


def remarks_of(holder: Json) -> list[tuple[str, str]]:
    return [(text(each.get("source")), text(each.get("text"))) for each in parts(holder.get("messages"))]


def error(reply: Reply) -> ProviderError:
    return error_for(reply, signed(_complaints(part(reply.json()))))


def _complaints(value: object, field: str = "") -> list[tuple[str, str]]:
    """An error is any nesting of fields, lists and sentences."""
    if isinstance(value, dict):
        names = {name: field if name in ("detail", "__all__") else f"{field} {name}".strip() for name in value}
        return [found for name, inner in value.items() for found in _complaints(inner, names[name])]
    if isinstance(value, list):
        return [found for inner in value for found in _complaints(inner, field)]
    return [(field, text(value))]
