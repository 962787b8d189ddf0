"""Melhor Envio's replies as Labelkeep's values and errors."""

import re

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from labels.models import TrackingStage
from labels.providers.base import CarrierScan, Draft, Purchase, TrackingInfo
from labels.providers.carrier_remarks import Remark, outage_among
from labels.providers.errors import AccountTrouble, NotProcessed, ProviderError
from labels.providers.json_values import Json, as_dict, as_dicts, as_int, as_text
from labels.providers.melhorenvio.checks import CURRENCY
from labels.providers.postage_api import path_segment
from labels.providers.statuses import error_for
from labels.providers.translate import amount, moment
from labels.providers.transport import Reply
from labels.rates import Rate
from labels.shipment import Shipment

TRACKING_PAGE = "https://www.melhorrastreio.com.br/rastreio/"
CORREIOS_SERVICE_IDS = (1, 2, 17)
UNSOLD_SERVICE_IDS = (12, 15, 16, 22)  # LATAM and Buslog need an agency to be chosen, and Azul is not sold by API.
ACCOUNT_IS_BLOCKED = re.compile(r"saldo.*insuficiente|limite de (envios|etiquetas)", re.IGNORECASE)
IS_DOWN = re.compile(r"indispon[ií]vel no momento|temporariamente", re.IGNORECASE)
ALREADY_PAID = re.compile(r"foram pagas", re.IGNORECASE)
BOX_DOES_NOT_FIT = re.compile(r"dimens|\bpeso\b|altura|largura|comprimento", re.IGNORECASE)
STAGES = {
    **dict.fromkeys(("pending", "released", "generated"), TrackingStage.PRE_TRANSIT),
    "posted": TrackingStage.IN_TRANSIT,
    "delivered": TrackingStage.DELIVERED,
    **dict.fromkeys(("undelivered", "suspended", "paused", "canceled", "expired"), TrackingStage.PROBLEM),
}
MILESTONES = {
    "posted_at": gettext_lazy("Handed to the carrier"),
    "delivered_at": gettext_lazy("Delivered"),
    "suspended_at": gettext_lazy("Suspended by Melhor Envio"),
    "canceled_at": gettext_lazy("Cancelled"),
    "expired_at": gettext_lazy("The label expired"),
}


def draft(offers: list[Json], shipment: Shipment) -> Draft:
    rates, remarks, down = [], [], []
    for offer in offers:
        service_id, price = as_int(offer.get("id")), amount(offer.get("price"))
        carrier, service = as_text(as_dict(offer.get("company")).get("name")), as_text(offer.get("name"))
        if service_id is None or service_id in UNSOLD_SERVICE_IDS:
            continue
        if (problem := as_text(offer.get("error"))) or price is None:
            remarks.append(f"{carrier} {service}: {problem}")
            names = ("", service.casefold(), f"{carrier} {service}".casefold(), str(service_id))
            if IS_DOWN.search(problem) and shipment.named_service.casefold() in names:
                down.append(Remark(f"{carrier} {service}", problem))
        elif shipment.options.signature and not as_dict(offer.get("additional_services")).get("receipt"):
            remarks.append(f"{carrier} {service}: " + _("It takes no signature."))
        else:
            days, code = as_int(offer.get("delivery_time")), str(service_id)
            rates.append(Rate(carrier=carrier, service=service, amount=price, currency=CURRENCY, days=days, code=code))
    return Draft(rates=rates, remarks=" ".join(remarks), outage=outage_among(down, rates, shipment))


def is_cancelled(order: Json) -> bool:
    return bool(order.get("canceled_at")) or order.get("status") == "canceled"


def is_paid(order: Json) -> bool:
    return bool(order.get("paid_at")) or order.get("status") == "released"


def purchase(order: Json, *, test: bool) -> Purchase:
    """A paid order. It has no number until it is generated."""
    number, own_number = as_text(order.get("tracking")), as_text(order.get("self_tracking"))
    if not order.get("generated_at"):
        number = ""
    elif not number and as_int(order.get("service_id")) not in CORREIOS_SERVICE_IDS:
        number = own_number  # Some carriers give theirs only after posting. Correios gives its own within seconds.
    return Purchase(
        tracking_number=number,
        purchase_id=as_text(order.get("id")),
        price=amount(order.get("price")),
        currency=CURRENCY,
        tracking_url=number and TRACKING_PAGE + path_segment(own_number or number),
        test=test,
    )


def tracking_info(order: Json) -> TrackingInfo:
    """Melhor Envio gives the dates of a few milestones, and no scans."""
    scans = [
        CarrierScan(at=moment(order[field]), description=str(description))
        for field, description in MILESTONES.items()
        if order.get(field)
    ]
    return TrackingInfo(stage=STAGES.get(as_text(order.get("status")), TrackingStage.UNKNOWN), scans=scans)


def file_link(body: object) -> str:
    """The link comes in a list, in an object or alone."""
    return next((text for text in _texts(body) if text.startswith(("https://", "http://"))), "")


def message(reply: Reply) -> str:
    body = as_dict(reply.json())
    return " ".join(
        dict.fromkeys(_texts(body.get("errors")) or _texts(body.get("error")) or _texts(body.get("message")))
    )


def error(reply: Reply) -> ProviderError:
    words = message(reply)
    if reply.status == 401 or words.startswith("Unauthenticated"):
        return AccountTrouble(
            _("Melhor Envio does not accept the token. It may have expired, or be for another server.")
        )
    if reply.status == 403 and reply.json() is None:
        return NotProcessed(_("Melhor Envio's firewall turned the request away."))
    if reply.status == 403:
        return AccountTrouble(_("The token lacks a permission.") + f" {words}")
    if reply.status in (400, 422) and ACCOUNT_IS_BLOCKED.search(words):
        return AccountTrouble(words)
    return error_for(reply, words)


def paid_order(reply: Reply, order_id: str) -> Json | None:
    """The order, if this reply to a payment says that it is paid."""
    payment = as_dict(as_dict(reply.json()).get("purchase"))
    orders = as_dicts(payment.get("orders")) if reply.ok and payment.get("status") == "paid" else []
    return next((order for order in orders if order.get("id") == order_id), None)


def _texts(value: object) -> list[str]:
    if isinstance(value, dict | list):
        return [text for each in (value.values() if isinstance(value, dict) else value) for text in _texts(each)]
    return [value] if isinstance(value, str) and value else []
