"""EasyPost's calls. A draft shipment sells once, so its purchase can be repeated."""

from dataclasses import replace
from typing import Any

from labels.models import Provider
from labels.providers.base import AddressAdvice, Draft, Purchase, PurchaseRequest, TrackingInfo, Traits
from labels.providers.easypost import replies, requests
from labels.providers.easypost_and_shippo import CARRIER_IS_DOWN, address_json
from labels.providers.errors import InDoubt, ProviderError, PurchaseFailed, Queued, Refused
from labels.providers.loose_json import Json, part, text
from labels.providers.postage_api import PostageApi, segment
from labels.providers.transport import Reply
from labels.shipment import Address, Shipment

EXISTS = "SHIPMENT.POSTAGE.EXISTS"
IN_PROGRESS = "SHIPMENT.PURCHASE.IN_PROGRESS"
FAILED = ("SHIPMENT.POSTAGE.FAILURE", "SHIPMENT.PURCHASE.FAILURE")
UNANSWERED = ("SHIPMENT.POSTAGE.NO_RESPONSE", "SHIPMENT.POSTAGE.TIMED_OUT")


class EasyPostAdapter(PostageApi):
    title = "EasyPost"
    default_url = "https://api.easypost.com/v2"
    refund_days = 30  # USPS's, which is the shortest.

    @classmethod
    def is_test_key(cls, key: str) -> bool | None:
        return {"EZTK": True, "EZAK": False}.get(key[:4])

    @classmethod
    def traits(cls, provider: Provider) -> Traits:
        return replace(super().traits(provider), repeatable=True)

    @classmethod
    def purchase_id(cls, order: PurchaseRequest) -> str:
        return text(order.draft.get("shipment_id"))

    def credentials(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {self.provider.api_key}"}

    def probe(self) -> None:
        self.read(self.send("GET", "/shipments", page_size="1"), "shipments")

    def draft(self, shipment: Shipment) -> Draft:
        made = self.read(self.send("POST", "/shipments", {"shipment": requests.shipment_json(shipment)}), "id")
        return replies.draft(made, shipment)

    def buy(self, order: PurchaseRequest) -> Purchase:
        reply = self.send("POST", f"{_path(self.purchase_id(order))}/buy", {"rate": {"id": order.draft["rate"]["id"]}})
        code, words = replies.complaint(reply)
        if code == IN_PROGRESS:
            raise Queued(words)
        if code not in (EXISTS, *FAILED, *UNANSWERED):
            if purchase := replies.purchase(self.read(reply, "id")):
                return purchase
            raise InDoubt("EasyPost answered, but with no label.")
        if purchase := self.look_up(order):
            return purchase
        if code in FAILED and reply.status in (400, 422) and not CARRIER_IS_DOWN.search(words):
            raise PurchaseFailed(words)
        raise InDoubt(words)

    def look_up(self, order: PurchaseRequest) -> Purchase | None:
        shipment = self._shipment(self.purchase_id(order))
        if shipment.get("refund_status") in ("submitted", "refunded"):
            raise Refused("It was bought, and then refunded at EasyPost.")
        return replies.purchase(shipment)

    def file_link(self, purchase_id: str) -> str:
        return replies.file_link(self._shipment(purchase_id))

    def void(self, purchase_id: str, remembered: dict[str, Any]) -> None:
        status = self._shipment(purchase_id).get("refund_status")
        # A refund that is asked for soon after buying may be rejected wrongly, so it is asked for once more.
        is_appeal = status == "rejected"
        if not status or (is_appeal and not remembered.get("appealed")):
            status = self.read(self.send("POST", f"{_path(purchase_id)}/refund"), "refund_status")["refund_status"]
        if status == "rejected" and is_appeal:
            raise Refused("The carrier rejected the refund. The label may have been used.")
        if status not in ("refunded", "not_applicable"):
            raise Queued("The carrier has not refunded it yet.", {"appealed": True} if is_appeal else {})

    def track(self, tracking_number: str, carrier: str, purchase_id: str) -> TrackingInfo:
        if not purchase_id:  # A tracker of its own would be charged for.
            raise Refused("It was not bought on this EasyPost account.")
        return replies.whereabouts(part(self._shipment(purchase_id).get("tracker")))

    def check_address(self, address: Address) -> AddressAdvice:
        checked = self.read(self.send("POST", "/addresses", {"address": address_json(address), "verify": True}), "id")
        return replies.address_advice(checked, address)

    def error(self, reply: Reply) -> ProviderError:
        return replies.error(reply)

    def _shipment(self, shipment_id: str) -> Json:
        reply = self.send("GET", _path(shipment_id))
        if reply.status == 404 and replies.complaint(reply)[0]:
            raise Refused("This EasyPost account does not know the shipment.")
        return self.read(reply, "id")


def _path(shipment_id: str) -> str:
    return f"/shipments/{segment(shipment_id)}"
