"""The adapter for a JSON label system. `HttpProtocol` gives the paths, and finds each value in a reply."""

import re
import uuid
from dataclasses import replace
from functools import cached_property
from typing import Any
from urllib.parse import urljoin

from django.utils.translation import gettext_noop

from labels.models import Provider, TrackingStage
from labels.providers.base import Adapter, CarrierScan, Draft, Purchase, PurchaseRequest, TrackingInfo, Traits
from labels.providers.errors import FileUnusable, InDoubt, NotOffered, ProviderError, Refused, StillWorking
from labels.providers.http import protocol
from labels.providers.http.path_check import PathCheck
from labels.providers.http.protocol import HttpProtocol
from labels.providers.http.settings import HttpSettings
from labels.providers.json_values import as_dicts, as_int, as_text, decode_base64
from labels.providers.statuses import error_for
from labels.providers.translate import amount, moment
from labels.providers.transport import Reply
from labels.rates import Rate
from labels.shipment import Shipment

NOT_OFFERED_STATUSES = (404, 405, 501)
STAGES = {stage.value: stage for stage in TrackingStage}


class HttpAdapter(Adapter):
    title = gettext_noop("HTTP label system")
    may_draw = True
    looks_up_by_key = True
    own_settings = ("free", "idempotent", "lookup", "key_lifetime_s", "settle_s")
    settings_model = HttpSettings

    @cached_property
    def protocol(self) -> HttpProtocol:
        return HttpProtocol(self.provider, self.settings)

    @cached_property
    def settings(self) -> HttpSettings:
        return self.settings_for(self.provider)

    @classmethod
    def check_settings(cls, provider: Provider) -> dict[str, str]:
        return super().check_settings(provider) | HttpProtocol(provider, cls.settings_for(provider)).problems()

    @classmethod
    def supported_options(cls, provider: Provider) -> frozenset[str]:
        """A label system may ignore what it does not know, so its admin says which ones it honors."""
        settings: HttpSettings = cls.settings_for(provider)
        return settings.option_names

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
    def purchase_id(cls, request: PurchaseRequest) -> str:
        return request.key

    def credentials(self) -> dict[str, str]:
        return self.protocol.credentials()

    def probe(self) -> None:
        has_lookup = self.protocol.offers("lookup_path")
        reply = self._send(*(self.protocol.route("lookup_path", key=str(uuid.uuid4())) if has_lookup else ("GET", "/")))
        if not reply.ok and reply.status not in NOT_OFFERED_STATUSES:
            raise self._error(reply)

    def paths_not_found(self) -> list[str]:
        return PathCheck(self.protocol, self._send).not_found()

    def draft(self, shipment: Shipment) -> Draft:
        try:
            return Draft(rates=self.rates(shipment))
        except NotOffered:
            return super().draft(shipment)

    def rates(self, shipment: Shipment) -> list[Rate]:
        reply = self._send(*self.protocol.route("rates_path"), protocol.shipment_json(shipment) | {"service": ""})
        match self._read_optional_call(reply, "This label system gives no rates."):
            case {"rates": list(offers)}:
                return [rate for offer in as_dicts(offers) if (rate := _rate(offer))]
        raise InDoubt("The provider's reply has no list of rates.")

    def buy(self, request: PurchaseRequest) -> Purchase:
        if (request.rate or request.shipment.service) and not self.protocol.sends_field("service"):
            raise Refused("This label system's request names no service, so none can be chosen.")
        method, path = self.protocol.route("buy_path", key=request.key, reference=request.shipment.reference)
        reply = self._send(method, path, self.protocol.purchase_body(request), **{"Idempotency-Key": request.key})
        if reply.status not in (200, 201):
            raise self._error(reply)
        try:
            return self._purchase(reply, request)
        except InDoubt:  # It has no tracking number, and may say why.
            self._raise_for_error_in_body(reply)
            raise

    def look_up(self, request: PurchaseRequest) -> Purchase | None:
        reply = self._send(*self.protocol.route("lookup_path", key=request.key))
        if reply.status == 404:
            return None
        if reply.status != 200:
            raise self._error(reply)
        return self._purchase(reply, request)

    def fetch(self, request: PurchaseRequest, purchase_id: str, file_url: str) -> bytes:
        try:
            if file_url or not self.provider.lookup:
                return super().fetch(request, purchase_id, file_url)
        except ProviderError:
            if not self.provider.lookup:
                raise
        # The file was damaged, or its link has expired or moved. A look-up returns a new one.
        purchase = self.look_up(request)
        if not purchase or not (purchase.file or purchase.file_url):
            raise FileUnusable("The provider has no file for this label.")
        return purchase.file or super().fetch(request, purchase_id, purchase.file_url)

    def void(self, purchase_id: str, remembered: dict[str, Any]) -> None:
        reply = self._send(*self.protocol.route("void_path", id=purchase_id))
        self._read_optional_call(reply, "This label system does not void labels, or does not know this one.")
        self._raise_for_error_in_body(reply)

    def track(self, tracking_number: str, carrier: str, purchase_id: str) -> TrackingInfo:
        reply = self._send(*self.protocol.route("tracking_path", number=tracking_number))
        if reply.status == 404 and self.settings.tracking_path:  # With a path set, a 404 is about the number.
            raise Refused("This label system does not know this number yet.")
        found = self._read_optional_call(reply, "This label system has no tracking, or does not know this number.")
        if not isinstance(found, dict):
            raise InDoubt("The provider's tracking could not be read.")
        scans = [
            CarrierScan(
                at=moment(event.get("at")),
                description=as_text(event.get("description")),
                place=as_text(event.get("place")),
            )
            for event in as_dicts(found.get("events"))
        ]
        return TrackingInfo(stage=STAGES.get(as_text(found.get("status")).lower(), TrackingStage.UNKNOWN), scans=scans)

    def _send(self, method: str, path: str, body: Any = None, **headers: str) -> Reply:
        return self.transport.request(method, self.url + path, headers=self.credentials() | headers, body=body)

    def _read_optional_call(self, reply: Reply, when_missing: str) -> Any:
        if reply.status in NOT_OFFERED_STATUSES:
            raise NotOffered(when_missing)
        if reply.status not in (200, 201, 204):
            raise self._error(reply)
        return reply.json()

    def _purchase(self, reply: Reply, request: PurchaseRequest) -> Purchase:
        body = reply.json()
        extracted = {
            name.removesuffix("_expression"): self.protocol.extract(name, body) for name in protocol.STANDARD_KEYS
        }
        if not as_text(extracted["number"]):
            raise InDoubt(f"The provider answered {reply.status}, but with no tracking number.")
        link = as_text(extracted["file_url"])
        # If a file expression is set, a missing file is an error, and Labelkeep must not draw the label.
        lacks_file = not link and (self.settings.file_expression or self.settings.file_url_expression)
        currency = as_text(extracted["currency"]).upper()
        price = amount(extracted["price"]) if re.fullmatch("[A-Z]{3}", currency) else None
        return Purchase(
            tracking_number=as_text(extracted["number"]),
            tracking_url=as_text(extracted["tracking_url"]),
            price=price,
            currency="" if price is None else currency,
            carrier=as_text(extracted["carrier"]),
            service=as_text(extracted["service"]),
            purchase_id=as_text(extracted["id"]) or request.key,
            file=decode_base64(extracted["file"]) if extracted["file"] or lacks_file else None,
            file_url=link and _absolute(self.url, link),
        )

    def _error_message(self, reply: Reply) -> str:
        extracted = self.protocol.extract("error_expression", reply.json())
        return " ".join(filter(None, map(as_text, extracted if isinstance(extracted, list) else [extracted or ""])))

    def _raise_for_error_in_body(self, reply: Reply) -> None:
        """The standard protocol has no errors inside a 200."""
        if self.settings.error_expression and self.protocol.extract("error_expression", reply.json()):
            raise Refused(self._error_message(reply) or "The provider answered with an error.")

    def _error(self, reply: Reply) -> ProviderError:
        if reply.status == 409:
            return StillWorking(self._error_message(reply) or "The provider is still working on it.")
        trusts_503 = self.settings.harmless_503 or not self.settings.has_custom_protocol
        return error_for(reply, self._error_message(reply), harmless=(503,) if trusts_503 else ())


def _rate(offer: dict[str, Any]) -> Rate | None:
    price, service = amount(offer.get("amount")), as_text(offer.get("service"))
    if price is None or not service:
        return None
    return Rate(
        carrier=as_text(offer.get("carrier")),
        service=service,
        amount=price,
        currency=as_text(offer.get("currency")),
        days=as_int(offer.get("days")),
    )


def _absolute(base: str, link: str) -> str:
    """An invalid link is returned unchanged, so that the purchase is recorded and only the download fails."""
    try:
        return urljoin(f"{base}/", link)
    except ValueError:
        return link
