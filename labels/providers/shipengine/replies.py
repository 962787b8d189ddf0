"""Parse ShipEngine's replies."""

import re
from dataclasses import replace
from decimal import Decimal

from labels.models import TrackingStage
from labels.options import DutyPayer
from labels.providers.base import AddressAdvice, CarrierScan, Draft, Purchase, TrackingInfo
from labels.providers.carrier_errors import ambiguous_carrier_error
from labels.providers.carrier_remarks import Remark, outage_among
from labels.providers.errors import (
    AccountTrouble,
    InDoubt,
    NotProcessed,
    ProviderError,
    Refused,
    Throttled,
)
from labels.providers.json_values import Json, as_dict, as_dicts, as_int, as_text, decode_base64
from labels.providers.services import is_restricted
from labels.providers.shipengine import payloads
from labels.providers.statuses import error_for
from labels.providers.translate import amount, moment
from labels.providers.transport import Reply
from labels.rates import Rate
from labels.shipment import Address, Shipment

ACCOUNT_CODES = {
    "carrier_disconnected",
    "carrier_not_connected",
    "forbidden",
    "funding_source_error",
    "funding_source_missing_configuration",
    "funding_source_registration_in_progress",
    "insufficient_funds",
    "invalid_billing_plan",
    "meter_failure",
    "subscription_inactive",
    "terms_not_accepted",
    "trial_expired",
    "unauthorized",
}
DATA_CODES = {
    "customs_items_required",
    "field_value_required",
    "invalid_address",
    "invalid_field_value",
    "invalid_identifier",
    "invalid_string_length",
}
NAMES_A_FIELD = re.compile(r"'[\w .]+' (must|should) ")  # Such as "'Last Name' must not be empty."
CARRIERS_THAT_BILL_DUTIES = ("ups", "fedex", "dhl_express")
MAY_BE_BOUGHT_CODES = {"invalid_status", "identifier_conflict"}
RATE_PARTS = ("shipping_amount", "insurance_amount", "confirmation_amount", "other_amount")
STAGES = {
    "NY": TrackingStage.PRE_TRANSIT,
    "AC": TrackingStage.IN_TRANSIT,
    "IT": TrackingStage.IN_TRANSIT,
    "AT": TrackingStage.PROBLEM,
    "EX": TrackingStage.PROBLEM,
    "SP": TrackingStage.AWAITING_PICKUP,
    "DE": TrackingStage.DELIVERED,
}


def error(reply: Reply, *, buying: bool = False) -> ProviderError:
    errors = as_dicts(as_dict(reply.json()).get("errors"))
    message = _error_message(errors)
    if 400 <= reply.status < 500 and reply.status not in (408, 429):
        if any(_code(item) in MAY_BE_BOUGHT_CODES for item in errors) and buying:
            return InDoubt(message)
        if any(map(_is_about_account, errors)):
            return AccountTrouble(message)
        if any(_code(item) == "rate_limit_exceeded" for item in errors):
            return Throttled(message)
        if any(map(_is_carrier_outage, errors)):
            return InDoubt(message)
        if buying and any(_is_from_carrier(item) and not _is_about_data(item) for item in errors):
            return ambiguous_carrier_error(message)
        if any(map(_is_about_data, errors)):
            return Refused(message)
    return error_for(reply, message)


def _code(problem: Json) -> str:
    return as_text(problem.get("error_code"))


def _error_message(problems: list[Json]) -> str:
    return " ".join(dict.fromkeys(as_text(problem.get("message")) for problem in problems))


def _is_from_carrier(problem: Json) -> bool:
    return problem.get("error_source") == "carrier"


def _is_about_data(problem: Json) -> bool:
    return (
        _code(problem) in DATA_CODES
        or problem.get("error_type") == "validation"
        or bool(as_text(problem.get("field_name")) or NAMES_A_FIELD.search(as_text(problem.get("message"))))
    )


def _is_about_account(problem: Json) -> bool:
    return _code(problem) in ACCOUNT_CODES or problem.get("error_type") in ("account_status", "security")


def _is_carrier_outage(problem: Json) -> bool:
    """ShipEngine's own `system` errors include malformed requests, so only a carrier's count."""
    is_failure = problem.get("error_type") in ("system", "integrations")
    return _is_from_carrier(problem) and is_failure and not _is_about_data(problem)


def draft(body: Json, shipment: Shipment, carriers: list[Json]) -> Draft:
    rate_response, shipment_id = as_dict(body.get("rate_response")), as_text(body.get("shipment_id"))
    if not rate_response or not shipment_id:
        raise NotProcessed("ShipEngine's reply has no shipment with rates.")
    quotes = [quote for quote in as_dicts(rate_response.get("rates")) if _honors(quote, shipment)]
    rates = [rate for quote in quotes if (rate := _rate(quote, shipment, carriers))]
    errors = as_dicts(rate_response.get("errors"))
    down = [
        Remark(as_text(item.get("carrier_name")), as_text(item.get("message")) or _code(item))
        for item in filter(_is_carrier_outage, errors)
    ]
    if rate_response.get("status") == "working":
        down.append(Remark("", "The carriers have not all answered yet."))
    outage = outage_among(down, rates, shipment)
    if errors and not rates and all(map(_is_about_account, errors)):
        raise AccountTrouble(_error_message(errors))
    reasons = [
        {"message": reason}
        for invalid in as_dicts(rate_response.get("invalid_rates"))
        for reason in invalid.get("error_messages") or ()
    ]
    remember: Json = {"shipment_id": shipment_id}
    if payloads.is_return_label(shipment):
        remember["carrier_ids"] = {as_text(quote.get("rate_id")): as_text(quote.get("carrier_id")) for quote in quotes}
    return Draft(rates=rates, remember=remember, remarks=_error_message(errors + reasons), outage=outage)


def _honors(quote: Json, shipment: Shipment) -> bool:
    """Whether the label for this rate would be for this packaging, and have every option of the shipment."""
    options, service = shipment.options, as_text(quote.get("service_code"))
    # USPS also quotes its flat-rate envelopes and boxes, which are cheaper and are not this package.
    if quote.get("package_type") not in (None, payloads.package_code(shipment)):
        return False
    if options.packaging and not service.startswith(options.packaging.carrier):
        return False
    sender_pays = shipment.customs and options.duties_paid_by == DutyPayer.SENDER
    if sender_pays and not as_text(quote.get("carrier_code")).startswith(CARRIERS_THAT_BILL_DUTIES):
        return False
    warnings = str(quote.get("warning_messages")).casefold()
    watched = (("signature", options.signature), ("confirmation", options.signature), ("insur", options.insurance))
    return not any(option and word in warnings for word, option in watched)


def _is_paid_on_use(quote: Json, carriers: list[Json]) -> bool:
    """UPS and FedEx bill a return to the shop's own account when they scan it. A prepaid balance is charged at once."""
    billed_later = [carrier.get("carrier_id") for carrier in carriers if carrier.get("requires_funded_amount") is False]
    return quote.get("carrier_code") in ("ups", "fedex") and quote.get("carrier_id") in billed_later


def _rate(quote: Json, shipment: Shipment, carriers: list[Json]) -> Rate | None:
    price, currency = _total(quote, *RATE_PARTS)
    if quote.get("validation_status") == "invalid":
        return None
    if price is None or not as_text(quote.get("rate_id")):
        return None
    return Rate(
        carrier=as_text(quote.get("carrier_friendly_name")) or as_text(quote.get("carrier_code")),
        service=as_text(quote.get("service_type")).replace("®", "").replace("™", "")
        or as_text(quote.get("service_code")),
        amount=price,
        currency=currency,
        days=as_int(quote.get("delivery_days")) or None,
        code=as_text(quote.get("service_code")),
        id=as_text(quote["rate_id"]),
        restricted=is_restricted(as_text(quote.get("service_code"))),
        pay_on_use=payloads.is_return_label(shipment) and _is_paid_on_use(quote, carriers),
    )


def _total(source: Json, main: str, *extras: str) -> tuple[Decimal | None, str]:
    price = amount(as_dict(source.get(main)).get("amount"))
    if price is None:
        return None, ""
    extra = sum(amount(as_dict(source.get(name)).get("amount")) or 0 for name in extras)
    return price + extra, as_text(source[main].get("currency")).upper()


def download_link(label: Json, name: str = "label_download") -> str:
    return as_text(as_dict(label.get(name)).get("href"))


def inline_file(href: str) -> bytes | None:
    return decode_base64(href.partition(",")[2]) if href.startswith("data:") else None


def purchase(label: Json, *, test: bool) -> Purchase:
    price, currency = _total(label, "shipment_cost", "insurance_cost")
    file, form = inline_file(download_link(label)), inline_file(form_link := download_link(label, "form_download"))
    return Purchase(
        tracking_number=as_text(label.get("tracking_number")),
        purchase_id=as_text(label.get("label_id")),
        file=file,
        file_url=download_link(label) if file is None else "",
        forms=(form,) if form else (),
        form_urls=(form_link,) if form_link and form is None else (),
        price=price,
        currency=currency,
        tracking_url=as_text(label.get("tracking_url")),
        test=test,
    )


def pending_manifest_request(body: Json) -> str:
    """The id of a manifest request that is still in progress. Raises if the reply has only errors."""
    for each in as_dicts(body.get("manifest_requests")):
        if each.get("status") == "in_progress":
            return as_text(each.get("manifest_request_id"))
    if (errors := as_dicts(body.get("errors"))) and not body.get("manifests"):
        failure = InDoubt if any(map(_is_carrier_outage, errors)) else Refused
        raise failure(_error_message(errors))
    return ""


def tracking_info(body: Json) -> TrackingInfo:
    scans = [
        CarrierScan(
            at=moment(event.get("occurred_at")),
            description=as_text(event.get("description")) or as_text(event.get("status_description")),
            place=", ".join(filter(None, (as_text(event.get(name)) for name in ("city_locality", "state_province")))),
        )
        for event in as_dicts(body.get("events"))
    ]
    return TrackingInfo(stage=STAGES.get(as_text(body.get("status_code")), TrackingStage.UNKNOWN), scans=scans)


def address_advice(result: Json, original: Address) -> AddressAdvice:
    remarks = _error_message(as_dicts(result.get("messages")))
    if result.get("status") not in ("verified", "warning", "error"):
        raise Refused(remarks or "ShipEngine could not check this address.")
    match = as_dict(result.get("matched_address"))
    suggestion = replace(
        original,
        street1=as_text(match.get("address_line1")),
        number="",
        street2=as_text(match.get("address_line2")),
        district="",
        city=as_text(match.get("city_locality")),
        state=as_text(match.get("state_province")),
        postal_code=as_text(match.get("postal_code")),
    )
    deliverable = result["status"] != "error"
    is_correction = deliverable and suggestion.street1 and _comparable(suggestion) != _comparable(original)
    return AddressAdvice(
        deliverable=deliverable,
        remarks=remarks,
        suggestion=suggestion if is_correction else None,
        residential={"yes": True, "no": False}.get(as_text(match.get("address_residential_indicator"))),
    )


def _comparable(address: Address) -> list[str]:
    """The address for comparison, ignoring letter case, line breaks and a ZIP+4 suffix."""
    sent = payloads.address_json(address)
    code = address.postal_code[:5] if address.country == "US" else address.postal_code
    lines = [sent.get("address_line1", ""), sent.get("address_line2", ""), address.city, address.state, code]
    return " ".join(lines).casefold().split()
