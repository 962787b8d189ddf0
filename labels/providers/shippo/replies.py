"""Parse Shippo's replies."""

import re

from labels.models import TrackingStage
from labels.providers.base import AddressAdvice, CarrierScan, Draft, Purchase, TrackingInfo
from labels.providers.carrier_remarks import Remark, join_remarks, major_carrier
from labels.providers.easypost_and_shippo import build_address_advice, build_draft, format_location
from labels.providers.errors import (
    AccountTrouble,
    CarrierDown,
    InDoubt,
    NotProcessed,
    ProviderError,
    PurchaseFailed,
    Queued,
    Refused,
)
from labels.providers.json_values import Json, as_dict, as_dicts, as_int, as_text
from labels.providers.services import is_restricted
from labels.providers.shippo.payloads import is_scan_based_return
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
SUBSTATUS_STAGES = {
    "out_for_delivery": TrackingStage.OUT_FOR_DELIVERY,
    "pickup_available": TrackingStage.AWAITING_PICKUP,
}


def draft(created: Json, shipment: Shipment) -> Draft:
    if created.get("status") in UNFINISHED:  # The cheapest rate may be among those still to come.
        raise NotProcessed("Shippo has not finished working out the rates.")
    pay_on_use = is_scan_based_return(shipment)
    rates = [rate for quote in as_dicts(created["rates"]) if (rate := _rate(quote, pay_on_use=pay_on_use))]
    # Shippo swaps a return's addresses only for the major carriers. Another's label would go to the customer.
    return build_draft(
        rates, parse_remarks(created), shipment, {}, lambda rate: not pay_on_use or bool(major_carrier(rate.carrier))
    )


def _rate(quote: Json, *, pay_on_use: bool) -> Rate | None:
    price, level = amount(quote.get("amount")), as_dict(quote.get("servicelevel"))
    if price is None or not as_text(quote.get("object_id")):
        return None
    return Rate(
        carrier=as_text(quote.get("provider")),
        service=as_text(level.get("name")),
        amount=price,
        currency=as_text(quote.get("currency")),
        days=as_int(quote.get("estimated_days")),
        code=as_text(level.get("token")),
        id=as_text(quote["object_id"]),
        restricted=is_restricted(as_text(level.get("token")), as_text(level.get("name"))),
        pay_on_use=pay_on_use,
    )


def purchase(transaction: Json) -> Purchase:
    status, transaction_id = transaction.get("status"), as_text(transaction.get("object_id"))
    if status in UNFINISHED:
        raise Queued("Shippo has queued the purchase.", {"transaction_id": transaction_id})
    if status == "ERROR":
        raise PurchaseFailed(join_remarks(parse_remarks(transaction)) or "Shippo could not buy it, and gave no reason.")
    if status in REFUNDING:
        raise Refused("It was bought, and then refunded at Shippo.")
    if not as_text(transaction.get("tracking_number")):
        raise InDoubt("Shippo answered, but with no tracking number.")
    return Purchase(
        tracking_number=as_text(transaction["tracking_number"]),
        purchase_id=transaction_id,
        file_url=as_text(transaction.get("label_url")),
        form_urls=tuple(filter(None, [as_text(transaction.get("commercial_invoice_url"))])),
        tracking_url=as_text(transaction.get("tracking_url_provider")),
        test=transaction.get("test") is True,
    )


def temporary_failure(transaction: Json) -> ProviderError | None:
    """The error for a purchase that failed through no fault of the package, and so is sent again later."""
    remarks = parse_remarks(transaction)
    if transaction.get("status") != "ERROR" or any(remark.names_a_field for remark in remarks):
        return None
    if CANNOT_PAY.search(message := join_remarks(remarks)):
        return AccountTrouble(message)
    return CarrierDown(message) if any(remark.is_outage for remark in remarks) else None


def tracking_info(track: Json) -> TrackingInfo:
    latest = as_dict(track.get("tracking_status"))
    stage = STAGES.get(as_text(latest.get("status")), TrackingStage.UNKNOWN)
    scans = [
        CarrierScan(
            at=moment(item.get("status_date")),
            description=as_text(item.get("status_details")),
            place=format_location(item.get("location")),
        )
        for item in as_dicts(track["tracking_history"])
    ]
    return TrackingInfo(
        stage=SUBSTATUS_STAGES.get(as_text(as_dict(latest.get("substatus")).get("code")), stage), scans=scans
    )


def address_advice(checked: Json, address: Address) -> AddressAdvice:
    verification = as_dict(checked.get("validation_results"))
    if "is_valid" not in verification:
        raise NotProcessed("Shippo could not check this address.")
    remarks = [remark.text for remark in parse_remarks(verification)]
    return build_address_advice(address, checked, deliverable=bool(verification["is_valid"]), remarks=remarks)


def parse_remarks(body: Json) -> list[Remark]:
    return [
        Remark(as_text(item.get("source")), as_text(item.get("text")), as_text(item.get("code")))
        for item in as_dicts(body.get("messages"))
    ]


def error(reply: Reply) -> ProviderError:
    remarks = _field_errors(as_dict(reply.json()))
    message = join_remarks(remarks)
    if any(remark.names_a_field for remark in remarks):
        return error_for(reply, message, refusals=(400, 404, 409, 422))
    if reply.status == 400 and any(remark.is_outage for remark in remarks):
        return NotProcessed(message)
    return error_for(reply, message)


def _field_errors(value: object, field: str = "") -> list[Remark]:
    """An error is any nesting of fields, lists and sentences."""
    if isinstance(value, dict):
        names = {name: field if name in ("detail", "__all__") else f"{field} {name}".strip() for name in value}
        return [found for name, inner in value.items() for found in _field_errors(inner, names[name])]
    if isinstance(value, list):
        return [found for inner in value for found in _field_errors(inner, field)]
    return [Remark(field, as_text(value))]
