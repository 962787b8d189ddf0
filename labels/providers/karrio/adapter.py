"""Karrio's calls. A shipment that still reads `draft` may have been bought, so a purchase is never repeated."""

from typing import Any

from labels.models import TrackingStage
from labels.providers.base import Draft, Purchase, PurchaseRequest, TrackingInfo
from labels.providers.errors import AccountTrouble, ProviderError, Queued, Refused
from labels.providers.karrio import replies, requests
from labels.providers.loose_json import Json, parts, text
from labels.providers.postage_api import PostageApi, segment
from labels.providers.translate import street_problems
from labels.providers.transport import Reply
from labels.providers.unexplained import stop_asking_if_unexplained
from labels.rates import Rate
from labels.shipment import Shipment


class KarrioAdapter(PostageApi):
    title = "Karrio"
    refund_days = 28

    @classmethod
    def check_shipment(cls, shipment: Shipment) -> dict[str, str]:
        return street_problems(shipment, requests.STREET_LIMIT)

    @classmethod
    def purchase_id(cls, order: PurchaseRequest) -> str:
        return text(order.draft.get("shipment_id"))

    def credentials(self) -> dict[str, str]:
        return {"Authorization": f"Token {self.provider.api_key}"}

    def probe(self) -> None:
        if not self.read(self.send("GET", "/connections?limit=1")).get("results"):
            raise AccountTrouble("This Karrio key has no carrier connection.")

    def draft(self, shipment: Shipment) -> Draft:
        body = self.read(self.send("POST", "/shipments", self._described(shipment) | {"label_type": "PDF"}))
        return Draft(
            rates=replies.rates(body, shipment.service),
            remember={"shipment_id": body["id"]},
            remarks=replies.words_of(parts(body.get("messages"))),
        )

    def rates(self, shipment: Shipment) -> list[Rate]:
        """Leaves no draft behind."""
        return replies.rates(self.read(self.send("POST", "/proxy/rates", self._described(shipment))))

    def buy(self, order: PurchaseRequest) -> Purchase:
        choice = {"selected_rate_id": order.draft["rate"]["id"], "label_type": "PDF"}
        reply = self.send("POST", f"{_path(self.purchase_id(order))}/purchase", choice)
        if not reply.ok:
            raise replies.error(reply, buying=True)
        return replies.purchase(self.read(reply), self._server)

    def look_up(self, order: PurchaseRequest) -> Purchase | None:
        reply = self.send("GET", _path(self.purchase_id(order)))
        if replies.is_missing(reply):
            raise Refused("Karrio no longer has this shipment.")
        shipment = self.read(reply)
        if shipment.get("status") == "cancelled":
            raise Refused("This shipment has since been cancelled in Karrio.")
        if text(shipment.get("tracking_number")):
            return replies.purchase(shipment, self._server)
        stop_asking_if_unexplained(order)
        return None

    def fetch(self, order: PurchaseRequest, purchase_id: str, file_url: str) -> bytes:
        return self.download(f"{self.base_url}{_path(purchase_id)}/label.pdf")

    def void(self, purchase_id: str, remembered: dict[str, Any]) -> None:
        reply = self.send("POST", f"{_path(purchase_id)}/cancel")
        if reply.status == 409 or replies.is_missing(reply):
            raise Refused(str(replies.error(reply)))
        shipment = self.read(reply)
        if shipment.get("status") != "cancelled":
            raise Queued("Karrio has not cancelled it yet.")
        if not shipment.get("tracking_number"):  # Karrio cancels a draft without telling the carrier.
            raise Refused("Karrio has no record of this purchase. Void it with the carrier.")

    def track(self, tracking_number: str, carrier: str, purchase_id: str) -> TrackingInfo:
        reply = self.send("GET", f"/trackers/{segment(tracking_number)}")
        if replies.is_missing(reply):
            return TrackingInfo(stage=TrackingStage.UNKNOWN, scans=[])
        return replies.whereabouts(self.read(reply))

    def error(self, reply: Reply) -> ProviderError:
        return replies.error(reply)

    @property
    def base_url(self) -> str:
        return f"{self._server}/v1"

    def _described(self, shipment: Shipment) -> Json:
        if problems := self.check_shipment(shipment):
            raise Refused(" ".join(problems.values()))
        return requests.shipment(shipment)

    @property
    def _server(self) -> str:
        return self.url.removesuffix("/v1")


def _path(shipment_id: str) -> str:
    return f"/shipments/{segment(shipment_id)}"
