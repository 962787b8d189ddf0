"""Karrio's replies in Labelkeep's words."""

from labels.models import TrackingStage
from labels.providers.base import CarrierScan, Purchase, TrackingInfo
from labels.providers.errors import AccountTrouble, InDoubt, NotProcessed, ProviderError, Refused
from labels.providers.loose_json import Json, decoded, part, parts, text, whole_number
from labels.providers.statuses import error_for
from labels.providers.translate import amount, moment
from labels.providers.transport import Reply
from labels.providers.unexplained import unexplained
from labels.rates import Rate, choose

CARRIER_FAILED = 424
# Karrio raises these while it builds the carrier's request, so the carrier was never called.
NEVER_SENT_CODES = {
    "SHIPPING_SDK_DESTINATION_NOT_SERVICED_ERROR",
    "SHIPPING_SDK_FIELD_ERROR",
    "SHIPPING_SDK_MULTI_PARCEL_NOT_SUPPORTED_ERROR",
    "SHIPPING_SDK_NON_SUPPORTED_ERROR",
    "SHIPPING_SDK_ORIGIN_NOT_SERVICED_ERROR",
    "SHIPPING_SDK_VALIDATING_ERROR",
}
# A refused connection and a lost reply share the first of these.
OUTAGE_CODES = {"SHIPPING_SDK_INTERNAL_ERROR", "SHIPPING_SDK_GENERAL_ERROR", "408", "429", "500", "502", "503", "504"}
LOGIN_CODES = {"401", "403"}
STAGES = {
    "pending": TrackingStage.PRE_TRANSIT,
    "picked_up": TrackingStage.IN_TRANSIT,
    "in_transit": TrackingStage.IN_TRANSIT,
    "delivery_delayed": TrackingStage.IN_TRANSIT,
    "out_for_delivery": TrackingStage.OUT_FOR_DELIVERY,
    "ready_for_pickup": TrackingStage.AWAITING_PICKUP,
    "delivered": TrackingStage.DELIVERED,
    "return_to_sender": TrackingStage.RETURNED,
    "on_hold": TrackingStage.PROBLEM,
    "delivery_failed": TrackingStage.PROBLEM,
}


def error(reply: Reply, *, buying: bool = False) -> ProviderError:
    body = part(reply.json())
    problems = parts(body.get("errors")) + parts(body.get("messages"))
    words, codes = words_of(problems), _codes(problems)
    if reply.status == CARRIER_FAILED and problems:
        if codes <= NEVER_SENT_CODES:
            return Refused(words)
        if codes <= LOGIN_CODES:
            return AccountTrouble(words)
        if codes & OUTAGE_CODES:
            return InDoubt(words)
        return unexplained(words) if buying else Refused(words)
    if buying and reply.status == 400 and codes != {"service_unavailable"}:
        return unexplained(words)  # Karrio also validates what the carrier sold.
    return error_for(reply, words)


def is_missing(reply: Reply) -> bool:
    """Karrio's own 404, unlike that of a wrong URL."""
    return reply.status == 404 and "not_found" in _codes(parts(part(reply.json()).get("errors")))


def words_of(problems: list[Json]) -> str:
    lines = (filter(None, (text(problem.get("carrier_id")), text(problem.get("message")))) for problem in problems)
    return " ".join(dict.fromkeys(map(": ".join, lines)))


def _codes(problems: list[Json]) -> set[str]:
    return {text(problem.get("code")) for problem in problems}


def rates(body: Json, service: str = "") -> list[Rate]:
    found = [rate for quote in parts(body.get("rates")) if (rate := _rate(quote))]
    messages = parts(body.get("messages"))
    if not choose(found, service) and _codes(messages) & OUTAGE_CODES:
        raise NotProcessed(words_of(messages))
    return found


def _rate(quote: Json) -> Rate | None:
    price, meta = amount(quote.get("total_charge")), part(quote.get("meta"))
    if price is None:
        return None
    return Rate(
        carrier=_readable(text(meta.get("rate_provider")) or text(quote.get("carrier_name"))),
        service=_readable(text(meta.get("service_name")) or text(quote.get("service"))),
        amount=price,
        currency=text(quote.get("currency")),
        days=whole_number(quote.get("transit_days")),
        code=text(quote.get("service")),
        id=text(quote.get("id")),
    )


def _readable(name: str) -> str:
    """Karrio has only `dhl_express` and `DHL EXPRESS`."""
    initials = ("DHL", "DPD", "GLS", "TNT", "UPS", "USPS")
    return " ".join(word if word in initials else word.capitalize() for word in name.upper().replace("_", " ").split())


def purchase(shipment: Json, server: str) -> Purchase:
    paid, documents = part(shipment.get("selected_rate")), parts(shipment.get("shipping_documents"))
    files = [each["base64"] for each in documents if each.get("category") == "label" and each.get("base64")]
    papers = [each for each in documents if "label" not in text(each.get("category")) and each.get("format") == "PDF"]
    links = dict.fromkeys([text(shipment.get("invoice_url")), *(text(paper.get("url")) for paper in papers)])
    return Purchase(
        tracking_number=text(shipment.get("tracking_number")),
        purchase_id=text(shipment.get("id")),
        file=decoded(files[0]) if files else None,
        file_url=_absolute(server, text(shipment.get("label_url"))),
        forms=tuple(form for paper in papers if not paper.get("url") and (form := decoded(paper.get("base64")))),
        form_urls=tuple(_absolute(server, link) for link in links if link),
        price=amount(paid.get("total_charge")),
        currency=text(paid.get("currency")),
        test=shipment.get("test_mode") is True,
    )


def _absolute(server: str, link: str) -> str:
    """Karrio's links leave out any prefix under which a proxy serves it."""
    return server + link if link.startswith("/") else link


def whereabouts(tracker: Json) -> TrackingInfo:
    scans = [
        CarrierScan(
            at=moment(event.get("timestamp")) or moment(event.get("date")),
            description=text(event.get("description")),
            place=text(event.get("location")),
        )
        for event in parts(tracker.get("events"))
    ]
    return TrackingInfo(stage=STAGES.get(text(tracker.get("status")), TrackingStage.UNKNOWN), scans=scans)
