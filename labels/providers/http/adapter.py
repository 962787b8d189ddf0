"""The calls to a label system. Its dialect gives their paths, and where each value is in a reply."""

import uuid
from dataclasses import replace
from functools import cached_property
from typing import Any
from urllib.parse import urljoin

from labels.models import Provider, TrackingStage
from labels.providers.base import Adapter, CarrierScan, Draft, Purchase, PurchaseRequest, TrackingInfo, Traits
from labels.providers.errors import FileUnusable, InDoubt, NotOffered, ProviderError, Refused, StillWorking
from labels.providers.http import dialect
from labels.providers.http.dialect import Dialect
from labels.providers.http.settings import HttpSettings
from labels.providers.loose_json import decoded, parts, text, whole_number
from labels.providers.statuses import error_for
from labels.providers.translate import amount, moment
from labels.providers.transport import Reply
from labels.rates import Rate
from labels.shipment import Shipment

NOT_OFFERED = (404, 405, 501)
STAGES = {stage.value: stage for stage in TrackingStage}


class HttpAdapter(Adapter):
    title = "HTTP label system"
    may_draw = True
    looks_up_by_key = True
    own_settings = ("free", "idempotent", "lookup", "key_lifetime_s", "settle_s")
    settings_model = HttpSettings

    @cached_property
    def dialect(self) -> Dialect:
        return Dialect(self.provider, self.settings)

    @cached_property
    def settings(self) -> HttpSettings:
        return self.settings_for(self.provider)

    @classmethod
    def check_settings(cls, provider: Provider) -> dict[str, str]:
        return super().check_settings(provider) | Dialect(provider, cls.settings_for(provider)).problems()

    @classmethod
    def declares_rates(cls, provider: Provider) -> bool:
        return bool(cls.settings_for(provider).rates_path)

    @classmethod
    def traits(cls, provider: Provider) -> Traits:
        settings = cls.settings_for(provider)
        return replace(
            super().traits(provider),
            repeatable=provider.idempotent,
            askable=provider.lookup,
            no_is_final=provider.lookup,
            route=" ".join(filter(None, [settings.buy_path, settings.lookup_path, settings.request_expression])),
        )

    @classmethod
    def purchase_id(cls, order: PurchaseRequest) -> str:
        return order.key

    def credentials(self) -> dict[str, str]:
        return self.dialect.credentials()

    def probe(self) -> None:
        can_ask = self.dialect.offers("lookup_path")
        reply = self._send(*(self.dialect.route("lookup_path", key=str(uuid.uuid4())) if can_ask else ("GET", "/")))
        if not reply.ok and reply.status not in NOT_OFFERED:
            raise self._error(reply)

    def draft(self, shipment: Shipment) -> Draft:
        try:
            return Draft(rates=self.rates(shipment))
        except NotOffered:
            return super().draft(shipment)

    def rates(self, shipment: Shipment) -> list[Rate]:
        reply = self._send(*self.dialect.route("rates_path"), dialect.shipment_json(shipment) | {"service": ""})
        match self._optional(reply, "This label system gives no rates."):
            case {"rates": list(offers)}:
                return [rate for offer in parts(offers) if (rate := _rate(offer))]
        raise InDoubt("The provider's reply has no list of rates.")

    def buy(self, order: PurchaseRequest) -> Purchase:
        if (order.rate or order.shipment.service) and not self.dialect.sends("service"):
            raise Refused("This label system's request names no service, so none can be chosen.")
        method, path = self.dialect.route("buy_path", key=order.key, reference=order.shipment.reference)
        reply = self._send(method, path, self.dialect.request(order), **{"Idempotency-Key": order.key})
        if reply.status not in (200, 201):
            raise self._error(reply)
        if not text(self.dialect.pick("number_expression", reply.json())):
            self._refuse_if_it_says_so(reply)
        return self._purchase(reply, order)

    def look_up(self, order: PurchaseRequest) -> Purchase | None:
        reply = self._send(*self.dialect.route("lookup_path", key=order.key))
        if reply.status == 404:
            return None
        if reply.status != 200:
            raise self._error(reply)
        return self._purchase(reply, order)

    def fetch(self, order: PurchaseRequest, purchase_id: str, file_url: str) -> bytes:
        try:
            if file_url or not self.provider.lookup:
                return super().fetch(order, purchase_id, file_url)
        except ProviderError:
            if not self.provider.lookup:
                raise
        # The file came damaged, or its link has lapsed or moved: a look-up gives it afresh.
        purchase = self.look_up(order)
        if not purchase or not (purchase.file or purchase.file_url):
            raise FileUnusable("The provider has no file for this label.")
        return purchase.file or super().fetch(order, purchase_id, purchase.file_url)

    def void(self, purchase_id: str, remembered: dict[str, Any]) -> None:
        reply = self._send(*self.dialect.route("void_path", id=purchase_id))
        self._optional(reply, "This label system does not void labels, or does not know this one.")
        self._refuse_if_it_says_so(reply)

    def track(self, tracking_number: str, carrier: str, purchase_id: str) -> TrackingInfo:
        reply = self._send(*self.dialect.route("tracking_path", number=tracking_number))
        if reply.status == 404 and self.settings.tracking_path:  # The admin says that it tracks.
            raise Refused("This label system does not know this number yet.")
        found = self._optional(reply, "This label system has no tracking, or does not know this number.")
        if not isinstance(found, dict):
            raise InDoubt("The provider's tracking could not be read.")
        scans = [
            CarrierScan(
                at=moment(event.get("at")), description=text(event.get("description")), place=text(event.get("place"))
            )
            for event in parts(found.get("events"))
        ]
        return TrackingInfo(stage=STAGES.get(text(found.get("status")).lower(), TrackingStage.UNKNOWN), scans=scans)

    def _send(self, method: str, path: str, body: Any = None, **headers: str) -> Reply:
        return self.transport.request(method, self.url + path, headers=self.credentials() | headers, body=body)

    def _optional(self, reply: Reply, when_missing: str) -> Any:
        if reply.status in NOT_OFFERED:
            raise NotOffered(when_missing)
        if reply.status not in (200, 201, 204):
            raise self._error(reply)
        return reply.json()

    def _purchase(self, reply: Reply, order: PurchaseRequest) -> Purchase:
        sale = reply.json()
        picked = {name.removesuffix("_expression"): self.dialect.pick(name, sale) for name in dialect.STANDARD_PICKS}
        if not text(picked["number"]):
            raise InDoubt(f"The provider answered {reply.status}, but with no tracking number.")
        link = text(picked["file_url"])
        # Where the admin expects a file, a label that Labelkeep draws is no substitute.
        lacks_file = not link and (self.settings.file_expression or self.settings.file_url_expression)
        return Purchase(
            tracking_number=text(picked["number"]),
            carrier=text(picked["carrier"]),
            service=text(picked["service"]),
            purchase_id=text(picked["id"]) or order.key,
            file=decoded(picked["file"]) if picked["file"] or lacks_file else None,
            file_url=link and _absolute(self.url, link),
        )

    def _words(self, reply: Reply) -> str:
        picked = self.dialect.pick("error_expression", reply.json())
        return " ".join(filter(None, map(text, picked if isinstance(picked, list) else [picked or ""])))

    def _refuse_if_it_says_so(self, reply: Reply) -> None:
        """The standard protocol has no errors inside a 200."""
        if self.settings.error_expression and self.dialect.pick("error_expression", reply.json()):
            raise Refused(self._words(reply) or "The provider answered with an error.")

    def _error(self, reply: Reply) -> ProviderError:
        if reply.status == 409:
            return StillWorking(self._words(reply) or "The provider is still working on it.")
        trusts_503 = self.settings.harmless_503 or not self.settings.has_custom_protocol
        return error_for(reply, self._words(reply), harmless=(503,) if trusts_503 else ())


def _rate(offer: dict[str, Any]) -> Rate | None:
    price, service = amount(offer.get("amount")), text(offer.get("service"))
    if price is None or not service:
        return None
    return Rate(
        carrier=text(offer.get("carrier")),
        service=service,
        amount=price,
        currency=text(offer.get("currency")),
        days=whole_number(offer.get("days")),
    )


def _absolute(base: str, link: str) -> str:
    """A damaged link must not hide that the label was bought. It fails later, as a missing file."""
    try:
        return urljoin(f"{base}/", link)
    except ValueError:
        return link
