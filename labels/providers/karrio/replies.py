"""Parse Karrio's replies."""

from django.utils.translation import gettext as _

from labels.models import TrackingStage
from labels.providers.base import CarrierScan, Draft, Purchase, TrackingInfo
from labels.providers.carrier_errors import ambiguous_carrier_error
from labels.providers.carrier_remarks import Remark, join_remarks, outage_among
from labels.providers.errors import AccountTrouble, CarrierDown, InDoubt, ProviderError, Refused
from labels.providers.json_values import Json, as_dict, as_dicts, as_int, as_text, decode_base64
from labels.providers.karrio import connectors
from labels.providers.services import is_restricted
from labels.providers.statuses import error_for
from labels.providers.translate import amount, moment
from labels.providers.transport import Reply
from labels.rates import Rate, choose
from labels.shipment import Shipment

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
# Karrio gives the first of these both for a refused connection and for a lost reply.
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
    body = as_dict(reply.json())
    problems = as_dicts(body.get("errors")) + as_dicts(body.get("messages"))
    message, codes = error_message(problems), _codes(problems)
    if reply.status == CARRIER_FAILED and problems:
        if codes <= NEVER_SENT_CODES:
            return Refused(message)
        if codes <= LOGIN_CODES:
            return AccountTrouble(message)
        if codes & OUTAGE_CODES:
            return InDoubt(message)
        return ambiguous_carrier_error(message) if buying else Refused(message)
    if buying and reply.status == 400 and codes != {"service_unavailable"}:
        return ambiguous_carrier_error(message)  # Karrio can also fail validation after the carrier has sold it.
    return error_for(reply, message)


def is_missing(reply: Reply) -> bool:
    """Whether Karrio itself reports the object as missing. A wrong URL also gives a 404."""
    return reply.status == 404 and "not_found" in _codes(as_dicts(as_dict(reply.json()).get("errors")))


def error_message(problems: list[Json]) -> str:
    lines = (
        filter(None, (as_text(problem.get("carrier_id")), as_text(problem.get("message")))) for problem in problems
    )
    return " ".join(dict.fromkeys(map(": ".join, lines)))


def _codes(problems: list[Json]) -> set[str]:
    return {as_text(problem.get("code")) for problem in problems}


def draft(body: Json, shipment: Shipment) -> Draft:
    rates = _rates(body, shipment)
    down = [
        Remark(_carrier(problem), as_text(problem.get("message")) or code)
        for problem in as_dicts(body.get("messages"))
        if (code := as_text(problem.get("code"))) in OUTAGE_CODES
    ]
    if down and not choose(rates, shipment.service):  # A connector can sell other carriers' services.
        raise CarrierDown(join_remarks(down))
    return Draft(rates=rates, remarks=_remarks(body, shipment), outage=outage_among(down, rates, shipment))


def _rates(body: Json, shipment: Shipment) -> list[Rate]:
    quotes = [quote for quote in _quotes(body) if not connectors.ignored_by(quote, shipment)]
    return [rate for quote in quotes if (rate := _rate(quote, shipment))]


def _remarks(body: Json, shipment: Shipment) -> str:
    """Why some carriers have no rate."""
    problems = as_dicts(body.get("messages"))
    for quote in _quotes(body):
        if ignored := connectors.ignored_by(quote, shipment):
            message = _("%(carrier)s has services that cannot take this: %(options)s.")
            problems.append({"message": message % {"carrier": _carrier(quote), "options": ", ".join(ignored)}})
    return error_message(problems)


def _quotes(body: Json) -> list[Json]:
    return list(filter(connectors.is_sold_as_quoted, as_dicts(body.get("rates"))))


def _carrier(quote: Json) -> str:
    return _display_name(as_text(as_dict(quote.get("meta")).get("rate_provider")) or as_text(quote.get("carrier_name")))


def _rate(quote: Json, shipment: Shipment) -> Rate | None:
    price, meta = amount(quote.get("total_charge")), as_dict(quote.get("meta"))
    if price is None:
        return None
    return Rate(
        carrier=_carrier(quote),
        service=_display_name(as_text(meta.get("service_name")) or as_text(quote.get("service"))),
        amount=price,
        currency=as_text(quote.get("currency")),
        days=as_int(quote.get("transit_days")) or None,
        code=as_text(quote.get("service")),
        id=as_text(quote.get("id")),
        restricted=is_restricted(as_text(quote.get("service"))),
        pay_on_use=shipment.is_return and as_text(quote.get("carrier_name")) in connectors.PAY_ON_USE,
    )


def _display_name(name: str) -> str:
    """ "DHL Express" from `dhl_express` or `DHL EXPRESS`, the only forms that Karrio gives."""
    initials = ("DHL", "DPD", "GLS", "TNT", "UPS", "USPS")
    return " ".join(word if word in initials else word.capitalize() for word in name.upper().replace("_", " ").split())


def purchase(shipment: Json, server: str) -> Purchase:
    paid_rate, documents = as_dict(shipment.get("selected_rate")), as_dicts(shipment.get("shipping_documents"))
    files = [item["base64"] for item in documents if item.get("category") == "label" and item.get("base64")]
    customs_forms = [
        item for item in documents if "label" not in as_text(item.get("category")) and item.get("format") == "PDF"
    ]
    links = dict.fromkeys(
        [as_text(shipment.get("invoice_url")), *(as_text(document.get("url")) for document in customs_forms)]
    )
    return Purchase(
        tracking_number=as_text(shipment.get("tracking_number")),
        purchase_id=as_text(shipment.get("id")),
        file=decode_base64(files[0]) if files else None,
        file_url=_absolute(server, as_text(shipment.get("label_url"))),
        forms=tuple(
            form
            for document in customs_forms
            if not document.get("url") and (form := decode_base64(document.get("base64")))
        ),
        form_urls=tuple(_absolute(server, link) for link in links if link),
        price=amount(paid_rate.get("total_charge")),
        currency=as_text(paid_rate.get("currency")),
        tracking_url=as_text(as_dict(shipment.get("meta")).get("carrier_tracking_link")),
        test=shipment.get("test_mode") is True,
    )


def _absolute(server: str, link: str) -> str:
    """Karrio's links leave out any prefix under which a proxy serves it."""
    return server + link if link.startswith("/") else link


def tracking_info(tracker: Json) -> TrackingInfo:
    scans = [
        CarrierScan(
            at=moment(event.get("timestamp")) or moment(event.get("date")),
            description=as_text(event.get("description")),
            place=as_text(event.get("location")),
        )
        for event in as_dicts(tracker.get("events"))
    ]
    return TrackingInfo(stage=STAGES.get(as_text(tracker.get("status")), TrackingStage.UNKNOWN), scans=scans)
