"""ShipEngine's replies in Labelkeep's words."""

from dataclasses import replace
from decimal import Decimal

from labels.models import TrackingStage
from labels.providers.base import AddressAdvice, CarrierScan, Draft, Purchase, TrackingInfo
from labels.providers.errors import AccountTrouble, InDoubt, NotProcessed, ProviderError, Refused, Throttled
from labels.providers.loose_json import Json, decoded, part, parts, text, whole_number
from labels.providers.shipengine import requests
from labels.providers.statuses import error_for
from labels.providers.translate import amount, moment
from labels.providers.transport import Reply
from labels.providers.unexplained import unexplained
from labels.rates import Rate, choose
from labels.shipment import Address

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
    errors = parts(part(reply.json()).get("errors"))
    words = _words(errors)
    if 400 <= reply.status < 500 and reply.status not in (408, 429):
        if any(_code(each) in MAY_BE_BOUGHT_CODES for each in errors) and buying:
            return InDoubt(words)
        if any(map(_is_about_account, errors)):
            return AccountTrouble(words)
        if any(_code(each) == "rate_limit_exceeded" for each in errors):
            return Throttled(words)
        if any(map(_is_carrier_outage, errors)):
            return InDoubt(words)
        if buying and any(_is_carriers(each) and not _is_about_data(each) for each in errors):
            return unexplained(words)
        if any(map(_is_about_data, errors)):
            return Refused(words)
    return error_for(reply, words)


def _code(problem: Json) -> str:
    return text(problem.get("error_code"))


def _words(problems: list[Json]) -> str:
    return " ".join(dict.fromkeys(text(problem.get("message")) for problem in problems))


def _is_carriers(problem: Json) -> bool:
    return problem.get("error_source") == "carrier"


def _is_about_data(problem: Json) -> bool:
    return _code(problem) in DATA_CODES or problem.get("error_type") == "validation"


def _is_about_account(problem: Json) -> bool:
    return _code(problem) in ACCOUNT_CODES or problem.get("error_type") in ("account_status", "security")


def _is_carrier_outage(problem: Json) -> bool:
    """ShipEngine's own `system` errors include malformed requests, so only a carrier's count."""
    return _is_carriers(problem) and problem.get("error_type") in ("system", "integrations")


def draft(body: Json, service: str) -> Draft:
    answer, shipment_id = part(body.get("rate_response")), text(body.get("shipment_id"))
    if not answer or not shipment_id:
        raise NotProcessed("ShipEngine's reply has no shipment with rates.")
    rates = [rate for quote in parts(answer.get("rates")) if (rate := _rate(quote))]
    errors = parts(answer.get("errors"))
    if not choose(rates, service):
        if answer.get("status") == "working" or any(map(_is_carrier_outage, errors)):
            raise NotProcessed(_words(errors) or "The carriers have not all answered yet.")
        if errors and not rates and all(map(_is_about_account, errors)):
            raise AccountTrouble(_words(errors))
    reasons = [
        {"message": why} for bad in parts(answer.get("invalid_rates")) for why in bad.get("error_messages") or ()
    ]
    return Draft(rates=rates, remember={"shipment_id": shipment_id}, remarks=_words(errors + reasons))


def _rate(quote: Json) -> Rate | None:
    price, currency = _total(quote, *RATE_PARTS)
    # USPS also quotes its flat-rate envelopes and boxes, which are cheaper and are not this package.
    if quote.get("package_type") not in (None, "package") or quote.get("validation_status") == "invalid":
        return None
    if price is None or not text(quote.get("rate_id")):
        return None
    return Rate(
        carrier=text(quote.get("carrier_friendly_name")) or text(quote.get("carrier_code")),
        service=text(quote.get("service_type")).replace("®", "").replace("™", "") or text(quote.get("service_code")),
        amount=price,
        currency=currency,
        days=whole_number(quote.get("delivery_days")),
        code=text(quote.get("service_code")),
        id=text(quote["rate_id"]),
    )


def _total(source: Json, main: str, *extras: str) -> tuple[Decimal | None, str]:
    price = amount(part(source.get(main)).get("amount"))
    if price is None:
        return None, ""
    extra = sum(amount(part(source.get(name)).get("amount")) or 0 for name in extras)
    return price + extra, text(source[main].get("currency")).upper()


def link(label: Json, name: str = "label_download") -> str:
    return text(part(label.get(name)).get("href"))


def inline_file(href: str) -> bytes | None:
    return decoded(href.partition(",")[2]) if href.startswith("data:") else None


def purchase(label: Json, *, test: bool) -> Purchase:
    price, currency = _total(label, "shipment_cost", "insurance_cost")
    file, form = inline_file(link(label)), inline_file(form_link := link(label, "form_download"))
    return Purchase(
        tracking_number=text(label.get("tracking_number")),
        purchase_id=text(label.get("label_id")),
        file=file,
        file_url=link(label) if file is None else "",
        forms=(form,) if form else (),
        form_urls=(form_link,) if form_link and form is None else (),
        price=price,
        currency=currency,
        test=test,
    )


def whereabouts(body: Json) -> TrackingInfo:
    scans = [
        CarrierScan(
            at=moment(event.get("occurred_at")),
            description=text(event.get("description")) or text(event.get("status_description")),
            place=", ".join(filter(None, (text(event.get(name)) for name in ("city_locality", "state_province")))),
        )
        for event in parts(body.get("events"))
    ]
    return TrackingInfo(stage=STAGES.get(text(body.get("status_code")), TrackingStage.UNKNOWN), scans=scans)


def advice(result: Json, asked: Address) -> AddressAdvice:
    remarks = _words(parts(result.get("messages")))
    if result.get("status") not in ("verified", "warning", "error"):
        raise Refused(remarks or "ShipEngine could not check this address.")
    match = part(result.get("matched_address"))
    suggestion = replace(
        asked,
        street1=text(match.get("address_line1")),
        number="",
        street2=text(match.get("address_line2")),
        district="",
        city=text(match.get("city_locality")),
        state=text(match.get("state_province")),
        postal_code=text(match.get("postal_code")),
    )
    deliverable = result["status"] != "error"
    is_news = deliverable and suggestion.street1 and _gist(suggestion) != _gist(asked)
    return AddressAdvice(deliverable=deliverable, remarks=remarks, suggestion=suggestion if is_news else None)


def _gist(place: Address) -> list[str]:
    """Capitals, line breaks and a ZIP+4 suffix are not worth an operator's time."""
    sent = requests.address(place)
    code = place.postal_code[:5] if place.country == "US" else place.postal_code
    lines = [sent.get("address_line1", ""), sent.get("address_line2", ""), place.city, place.state, code]
    return " ".join(lines).casefold().split()
