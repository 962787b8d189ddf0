"""The ShipEngine adapter. ShipEngine has no idempotency key, and one shipment can have several labels."""

from dataclasses import replace
from typing import Any

from django.utils.translation import gettext as _

from labels.providers.base import AddressAdvice, Draft, Purchase, PurchaseRequest, TrackingInfo
from labels.providers.carrier_errors import raise_if_carrier_failed
from labels.providers.errors import (
    AccountTrouble,
    FileUnusable,
    InDoubt,
    NotOffered,
    NotProcessed,
    ProviderError,
    PurchaseFailed,
    Queued,
    Refused,
    StillWorking,
)
from labels.providers.json_values import Json, as_dict, as_dicts, as_text
from labels.providers.postage_api import PostageApi, path_segment
from labels.providers.shipengine import payloads, replies
from labels.providers.translate import street_problems
from labels.providers.transport import Reply
from labels.rates import Rate
from labels.shipment import Address, Shipment


class ShipEngineAdapter(PostageApi):
    title = "ShipEngine (ShipStation API)"
    default_url = "https://api.shipengine.com/v1"
    refund_days = 28

    @classmethod
    def is_test_key(cls, key: str) -> bool:
        return key.startswith("TEST_")

    @classmethod
    def check_shipment(cls, shipment: Shipment) -> dict[str, str]:
        problems = street_problems(shipment, payloads.STREET_LIMIT)
        limit = payloads.DESCRIPTION_LIMIT
        if shipment.customs and any(len(line.description) > limit for line in shipment.customs.lines):
            problems["customs"] = _("Describe each item in at most %(limit)s characters.") % {"limit": limit}
        return problems

    def credentials(self) -> dict[str, str]:
        return {"API-Key": self.provider.api_key}

    def probe(self) -> None:
        self._carrier_ids()

    def draft(self, shipment: Shipment) -> Draft:
        if problems := self.check_shipment(shipment):
            raise Refused(" ".join(problems.values()))
        return replies.draft(
            self._read("POST", "/rates", payloads.rates_json(shipment, self._carrier_ids())), shipment.service
        )

    def rates(self, shipment: Shipment) -> list[Rate]:
        return self.draft(replace(shipment, service="")).rates

    def buy(self, request: PurchaseRequest) -> Purchase:
        reply = self.send(
            "POST", f"/labels/rates/{path_segment(request.draft['rate']['id'])}", payloads.PURCHASE_OPTIONS
        )
        if not reply.ok:
            raise replies.error(reply, buying=True)
        label = as_dict(reply.json())
        match label.get("status"):
            case "completed":
                return self._purchase(label)
            case "processing":
                raise Queued("ShipEngine is still making the label.")
            case "error":
                raise Refused("ShipEngine could not make the label.")
        raise InDoubt(f"ShipEngine answered {reply.status}, but with no finished label.")

    def look_up(self, request: PurchaseRequest) -> Purchase | None:
        shipment_id = request.draft["shipment_id"]
        listed = as_dicts(self._read("GET", f"/labels?shipment_id={path_segment(shipment_id)}").get("labels"))
        labels = {as_text(label.get("status")): label for label in listed if label.get("shipment_id") == shipment_id}
        if "completed" in labels:
            return self._purchase(labels["completed"])
        if "processing" in labels:
            raise StillWorking("ShipEngine is still making the label.")
        if "voided" in labels:
            raise Refused("ShipEngine sold this label, and it has since been voided there.")
        if self._read("GET", f"/shipments/{path_segment(shipment_id)}").get("shipment_status") in (
            "processing",
            "label_purchased",
        ):
            raise StillWorking("ShipEngine has the purchase, but does not list its label yet.")
        if set(labels) == {"error"}:
            raise PurchaseFailed("ShipEngine could not make the label.")
        raise_if_carrier_failed(request)
        return None

    def fetch(self, request: PurchaseRequest, purchase_id: str, file_url: str) -> bytes:
        """Reads the label again, because download links expire."""
        href = (
            replies.download_link(self._read("GET", f"/labels/{path_segment(purchase_id)}?label_download_type=inline"))
            or file_url
        )
        if not href:
            raise FileUnusable("ShipEngine has no file for this label.")
        file = replies.inline_file(href)
        return self.download(href) if file is None else file

    def void(self, purchase_id: str, remembered: dict[str, Any]) -> None:
        path = f"/labels/{path_segment(purchase_id)}"
        try:
            answer = self._read("PUT", f"{path}/void")
            if answer.get("approved") is not True and answer.get("reason_code") != "label_already_voided":
                raise Refused(as_text(answer.get("message")) or "The carrier did not approve the void.")
        except Refused:
            if self._read("GET", path).get("voided") is not True:  # An earlier call may have done it.
                raise

    def track(self, tracking_number: str, carrier: str, purchase_id: str) -> TrackingInfo:
        return replies.tracking_info(self._read("GET", f"/labels/{path_segment(purchase_id)}/track"))

    def check_address(self, address: Address) -> AddressAdvice:
        if self.url.endswith("/v2"):
            raise NotOffered("ShipStation API v2 does not check addresses.")
        reply = self.send("POST", "/addresses/validate", [payloads.address_json(address)])
        if not reply.ok:
            raise replies.error(reply)
        return replies.address_advice(next(iter(as_dicts(reply.json())), {}), address)

    def error(self, reply: Reply) -> ProviderError:
        return replies.error(reply)

    @property
    def base_url(self) -> str:
        return self.url if self.url.endswith(("/v1", "/v2")) else f"{self.url}/v1"

    def _carrier_ids(self) -> list[str]:
        body = self._read("GET", "/carriers")
        carriers = [
            carrier for carrier in as_dicts(body.get("carriers")) if not carrier.get("disabled_by_billing_plan")
        ]
        if carriers:
            return [as_text(carrier.get("carrier_id")) for carrier in carriers]
        if body.get("errors"):
            raise NotProcessed("ShipEngine could not list the account's carriers.")
        raise AccountTrouble("No carrier is connected to this ShipEngine account.")

    def _purchase(self, label: Json) -> Purchase:
        return replies.purchase(label, test=self.is_test_key(self.provider.api_key))

    def _read(self, method: str, path: str, body: Any = None) -> Json:
        return self.read(self.send(method, path, body))
