"""The Melhor Envio adapter. A cart item becomes an order that is paid once, so a payment is safe to repeat."""

from dataclasses import replace
from datetime import datetime
from typing import Any
from urllib.parse import urlsplit

from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop
from pydantic import Field

from labels.models import Provider
from labels.providers.base import Draft, Purchase, PurchaseRequest, Reservation, TrackingInfo, Traits
from labels.providers.errors import (
    FileUnusable,
    InDoubt,
    NotProcessed,
    ProviderError,
    PurchaseFailed,
    Refused,
    StillWorking,
)
from labels.providers.json_values import Json, as_dict, as_dicts, as_text
from labels.providers.melhorenvio import checks, payloads, replies, token
from labels.providers.postage_api import PostageApi, path_segment
from labels.providers.settings import AdapterSettings
from labels.providers.translate import amount
from labels.providers.transport import Reply
from labels.rates import Rate
from labels.shipment import Shipment

API_PATH = "/api/v2/me"
LIVE_HOSTS = ("melhorenvio.com.br", "www.melhorenvio.com.br")
SANDBOX_HOST = "sandbox.melhorenvio.com.br"
CANCEL_REASON_ID = "2"  # The one that integrations are told to send.


class MelhorEnvioSettings(AdapterSettings):
    contact_email: str = Field(
        default="",
        max_length=254,
        pattern=r"^([!-~]+@[!-~]+)?$",
        title=gettext_noop("contact email"),
        description=gettext_noop("Melhor Envio asks for one with every request, to reach you about technical trouble."),
    )


class UnknownOrder(Refused):
    pass


class MelhorEnvioAdapter(PostageApi):
    title = "Melhor Envio"
    usual_services = ("Correios PAC", "Correios SEDEX", "Jadlog .Package", "Jadlog .Com")
    default_url = f"https://{LIVE_HOSTS[0]}"
    settings_model = MelhorEnvioSettings
    refund_days = 7  # How long a Correios label lasts, which is the shortest.
    pays_first = True

    @classmethod
    def check_settings(cls, provider: Provider) -> dict[str, str]:
        """The token does not tell a test account from a live one, but the host does."""
        problems, host = super().check_settings(provider), _host(provider.urls[0])
        if provider.test and host in LIVE_HOSTS:
            problems["url"] = _("For a test account, give the address %(url)s.") % {"url": f"https://{SANDBOX_HOST}"}
        elif host == SANDBOX_HOST and not provider.test:
            problems["url"] = _("This server sells no real postage. Mark the account as a test account.")
        return problems

    @classmethod
    def key_expires_at(cls, provider: Provider) -> datetime | None:
        return token.expires_at(provider.api_key)

    @classmethod
    def is_same_account(cls, old_key: str, new_key: str) -> bool:
        return token.user_id(old_key) == token.user_id(new_key) != ""

    @classmethod
    def needs_contents(cls, invoice_number: str) -> bool:
        return not invoice_number

    @classmethod
    def check_shipment(cls, shipment: Shipment) -> dict[str, str]:
        return checks.shipment_problems(shipment)

    @classmethod
    def supported_options(cls, provider: Provider) -> frozenset[str]:
        return frozenset({"signature", "insurance"})

    @classmethod
    def traits(cls, provider: Provider) -> Traits:
        return replace(super().traits(provider), repeatable=True)

    @classmethod
    def purchase_id(cls, request: PurchaseRequest) -> str:
        return as_text(request.draft.get("order_id"))

    @property
    def base_url(self) -> str:
        return self.url.removesuffix(API_PATH) + API_PATH

    def credentials(self) -> dict[str, str]:
        email = self.settings_for(self.provider).contact_email
        return {
            "Authorization": f"Bearer {self.provider.api_key}",
            "Accept": "application/json",
            "User-Agent": f"Labelkeep ({email})" if email else "Labelkeep",
        }

    def probe(self) -> None:
        if (reply := self.send("GET", "/cart")).status != 204:
            self.read(reply, "data")

    def draft(self, shipment: Shipment) -> Draft:
        if problems := self.check_shipment(shipment):
            raise Refused(" ".join(problems.values()))
        reply = self.send("POST", "/shipment/calculate", payloads.quote_json(shipment))
        body = reply.json()
        return replies.draft(
            as_dicts(body) if reply.ok and isinstance(body, list) else [self.read(reply, "id")], shipment
        )

    def reserve(self, request: PurchaseRequest, earlier: PurchaseRequest | None) -> Reservation:
        if not (request.shipment.invoice_number or request.shipment.customs):
            raise Refused(_("Give the NF-e's access key, or list the items for a content declaration."))
        if earlier and (paid := self._remove_unless_paid(earlier)):
            return paid
        rate = Rate.from_json(request.draft["rate"])
        reply = self.send("POST", "/cart", payloads.cart_json(request, int(rate.code)))
        if reply.status == 500 and replies.BOX_DOES_NOT_FIT.search(words := replies.message(reply)):
            raise Refused(words)
        return _reservation(self.read(reply, "id"), rate)

    def _remove_unless_paid(self, earlier: PurchaseRequest) -> Reservation | None:
        """Someone may have paid the whole cart on Melhor Envio's site. That order is then the label."""
        try:
            order = self._order(self.purchase_id(earlier))
        except UnknownOrder:
            return None
        if replies.is_cancelled(order):
            return None
        if replies.is_paid(order):
            return _reservation(order, Rate.from_json(earlier.draft["rate"]))
        reply = self.send("DELETE", f"/cart/{path_segment(order['id'])}")
        if not reply.ok and reply.status != 404:
            raise self.error(reply)
        return None

    def buy(self, request: PurchaseRequest) -> Purchase:
        try:
            if purchase := self.look_up(request):
                return purchase
        except InDoubt as error:  # It was only a read.
            raise NotProcessed(str(error)) from error
        order_id = self.purchase_id(request)
        reply = self.send("POST", "/shipment/checkout", {"orders": [order_id]})
        if order := replies.paid_order(reply, order_id):
            return self._purchase(order)
        if not reply.ok and not isinstance(failure := self.error(reply), Refused):
            raise failure
        # "Already paid" is also said of an order that is gone, so only the order itself can tell.
        if purchase := self.look_up(request):
            return purchase
        if reply.ok or replies.ALREADY_PAID.search(replies.message(reply)):
            raise InDoubt(_("Melhor Envio neither confirmed the payment nor refused it."))
        raise PurchaseFailed(str(self.error(reply)))

    def look_up(self, request: PurchaseRequest) -> Purchase | None:
        order = self._live_order(self.purchase_id(request))
        return self._purchase(order) if replies.is_paid(order) else None

    def complete(self, request: PurchaseRequest, purchase_id: str) -> Purchase:
        order = self._live_order(purchase_id)
        if (purchase := self._purchase(order)).tracking_number:
            return purchase
        if order.get("generated_at"):
            raise StillWorking("")
        reply = self.send("POST", "/shipment/generate", {"orders": [purchase_id]})
        if not reply.ok:
            raise self.error(reply)
        # `status: false` is also the answer to a repeat, so it is no refusal.
        answer = as_dict(as_dict(reply.json()).get(purchase_id))
        raise StillWorking("" if answer.get("status") else as_text(answer.get("message")))

    def fetch(self, request: PurchaseRequest, purchase_id: str, file_url: str) -> bytes:
        return self._file(f"/imprimir/pdf/{path_segment(purchase_id)}")

    def fetch_forms(self, request: PurchaseRequest, purchase_id: str, form_urls: list[str]) -> list[bytes]:
        if not self.needs_contents(request.shipment.invoice_number):
            return []
        return [self._file(f"/imprimir/dace/pdf/{path_segment(purchase_id)}")]

    def _file(self, path: str) -> bytes:
        """A link lasts 30 minutes, so each fetch asks for a new one. The file itself can take 3 minutes to appear."""
        reply = self.send("GET", path)
        if not reply.ok and b"E-PRT-" not in reply.body:
            raise self.error(reply)
        not_ready = NotProcessed(_("Melhor Envio has not drawn the file yet."))
        if not (reply.ok and (link := replies.file_link(reply.json()))):
            raise not_ready
        try:
            return self.download(link)
        except FileUnusable as error:
            raise not_ready from error

    def void(self, purchase_id: str, remembered: dict[str, Any]) -> None:
        if replies.is_cancelled(self._order(purchase_id)):
            return
        order = {"id": purchase_id, "reason_id": CANCEL_REASON_ID, "description": "Etiqueta cancelada no Labelkeep."}
        answer = self.read(self.send("POST", "/shipment/cancel", {"order": order}), purchase_id)[purchase_id]
        if not as_dict(answer).get("canceled"):
            raise Refused(_("Melhor Envio did not cancel it. It may have been mailed, or its pickup scheduled."))

    def track(self, tracking_number: str, carrier: str, purchase_id: str) -> TrackingInfo:
        """The order is read, because the tracking call can be hours behind it."""
        return replies.tracking_info(self._order(purchase_id))

    def error(self, reply: Reply) -> ProviderError:
        return replies.error(reply)

    def _purchase(self, order: Json) -> Purchase:
        return replies.purchase(order, test=_host(self.url) == SANDBOX_HOST)

    def _live_order(self, order_id: str) -> Json:
        if replies.is_cancelled(order := self._order(order_id)):
            raise Refused(_("The order was cancelled at Melhor Envio."))
        return order

    def _order(self, order_id: str) -> Json:
        reply = self.send("GET", f"/orders/{path_segment(order_id)}") if order_id else None
        if reply is None or (reply.status == 404 and replies.message(reply)):
            raise UnknownOrder(_("This Melhor Envio account does not have the order. It may have left the cart."))
        return self.read(reply, "id")


def _reservation(order: Json, rate: Rate) -> Reservation:
    price = amount(order.get("price"))
    return Reservation(rate=replace(rate, amount=price or rate.amount), remember={"order_id": order["id"]})


def _host(url: str) -> str:
    try:
        return urlsplit(url).hostname or ""
    except ValueError:  # The URL's own validator reports it.
        return ""
