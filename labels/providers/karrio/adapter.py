"""The Karrio adapter. A shipment whose status is `draft` may have been bought, so a purchase is never repeated."""

import contextlib
import hashlib
from dataclasses import replace
from typing import Any

from django.utils.translation import gettext as _

from labels.models import Provider, TrackingStage
from labels.options import ALL_OPTIONS
from labels.providers.base import CarrierManifest, Draft, ManifestRequest, Purchase, PurchaseRequest, TrackingInfo
from labels.providers.carrier_errors import raise_if_carrier_failed
from labels.providers.errors import AccountTrouble, ProviderError, Queued, Refused
from labels.providers.json_values import Json, as_dict, as_dicts, as_text
from labels.providers.karrio import connectors, payloads, replies
from labels.providers.postage_api import PostageApi, path_segment
from labels.providers.translate import street_problems
from labels.providers.transport import Reply
from labels.rates import Rate
from labels.shipment import Shipment


class KarrioAdapter(PostageApi):
    title = "Karrio"
    usual_services = ("USPS Ground Advantage", "USPS Priority Mail", "UPS Ground", "Fedex Ground")
    refund_days = 28
    street_limit = payloads.STREET_LIMIT

    @classmethod
    def check_shipment(cls, shipment: Shipment) -> dict[str, str]:
        problems = street_problems(shipment, payloads.STREET_LIMIT)
        if not (shipment.length_mm and shipment.width_mm and shipment.height_mm):
            problems["length_mm"] = _("Karrio needs the package's length, width and height.")
        if shipment.options.packaging and shipment.options.packaging not in connectors.PACKAGING_TYPES:
            problems["options.packaging"] = _("Karrio cannot buy postage for this packaging.")
        return problems

    @classmethod
    def supported_options(cls, provider: Provider) -> frozenset[str]:
        return ALL_OPTIONS

    @classmethod
    def has_manifests(cls, carrier: str) -> bool:
        return _connector(carrier) in connectors.WITH_MANIFESTS

    @classmethod
    def purchase_id(cls, request: PurchaseRequest) -> str:
        return as_text(request.draft.get("shipment_id"))

    def credentials(self) -> dict[str, str]:
        return {"Authorization": f"Token {self.provider.api_key}"}

    def probe(self) -> None:
        if not self.read(self.send("GET", "/connections?limit=1")).get("results"):
            raise AccountTrouble("This Karrio key has no carrier connection.")

    def draft(self, shipment: Shipment) -> Draft:
        body = self.read(self.send("POST", "/shipments", self._shipment_json(shipment) | {"label_type": "PDF"}))
        return replace(replies.draft(body, shipment), remember={"shipment_id": body["id"]})

    def rates(self, shipment: Shipment) -> list[Rate]:
        """Uses the proxy endpoint, which creates no shipment in Karrio."""
        body = self.read(self.send("POST", "/proxy/rates", self._shipment_json(shipment)))
        return replies.draft(body, replace(shipment, service="")).rates

    def buy(self, request: PurchaseRequest) -> Purchase:
        choice = {"selected_rate_id": request.draft["rate"]["id"], "label_type": "PDF"}
        reply = self.send("POST", f"{_path(self.purchase_id(request))}/purchase", choice)
        if not reply.ok:
            raise replies.error(reply, buying=True)
        return replies.purchase(self.read(reply), self._server)

    def look_up(self, request: PurchaseRequest) -> Purchase | None:
        reply = self.send("GET", _path(self.purchase_id(request)))
        if replies.is_missing(reply):
            raise Refused("Karrio no longer has this shipment.")
        shipment = self.read(reply)
        if shipment.get("status") == "cancelled":
            raise Refused("This shipment has since been cancelled in Karrio.")
        if as_text(shipment.get("tracking_number")):
            return replies.purchase(shipment, self._server)
        raise_if_carrier_failed(request)
        return None

    def fetch(self, request: PurchaseRequest, purchase_id: str, file_url: str) -> bytes:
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
        reply = self.send("GET", f"/trackers/{path_segment(tracking_number)}")
        if replies.is_missing(reply):
            return TrackingInfo(stage=TrackingStage.UNKNOWN, scans=[])
        return replies.tracking_info(self.read(reply))

    def create_manifest(self, request: ManifestRequest) -> CarrierManifest:
        reply = self.transport.request(
            "POST",
            f"{self.base_url}/manifests",
            headers=self.credentials() | {"X-Request-ID": _request_id(request)},
            body=payloads.manifest_json(request, _connector(request.carrier)),
        )
        manifest_id = as_text(self.read(reply, "id")["id"])
        with contextlib.suppress(ProviderError):  # The manifest exists, and `find_manifest` gets its file.
            return self._manifest(manifest_id)
        return CarrierManifest(id=manifest_id)

    def find_manifest(self, request: ManifestRequest) -> CarrierManifest | None:
        if request.manifest_id:
            return self._manifest(request.manifest_id)
        request_id = _request_id(request)
        listed = self.read(self.send("GET", "/manifests", request_id=request_id), "results")["results"]
        for manifest in as_dicts(listed):  # An older Karrio ignores the filter.
            if as_dict(manifest.get("meta")).get("request_id") == request_id:
                return self._manifest(as_text(manifest.get("id")))
        return None

    def error(self, reply: Reply) -> ProviderError:
        return replies.error(reply)

    @property
    def base_url(self) -> str:
        return f"{self._server}/v1"

    def _manifest(self, manifest_id: str) -> CarrierManifest:
        file = self.download(f"{self.base_url}/manifests/{path_segment(manifest_id)}/manifest.pdf")
        return CarrierManifest(id=manifest_id, files=(file,))

    def _shipment_json(self, shipment: Shipment) -> Json:
        if problems := street_problems(shipment, payloads.STREET_LIMIT):
            raise Refused(" ".join(problems.values()))
        return payloads.shipment_json(shipment)

    @property
    def _server(self) -> str:
        return self.url.removesuffix("/v1")


def _connector(carrier: str) -> str:
    return carrier.casefold().replace(" ", "_")


def _request_id(request: ManifestRequest) -> str:
    """Karrio saves this with the manifest, but replaces one that has characters other than letters and digits."""
    return hashlib.sha256(request.key.encode()).hexdigest()


def _path(shipment_id: str) -> str:
    return f"/shipments/{path_segment(shipment_id)}"
