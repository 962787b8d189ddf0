"""The Shippo adapter. Repeating a purchase may charge again, so after a lost reply it is only looked up."""

import re
from typing import Any

from labels.carriers import carrier_key
from labels.models import Provider
from labels.options import ALL_OPTIONS
from labels.providers.base import (
    AddressAdvice,
    CarrierManifest,
    Draft,
    ManifestRequest,
    Purchase,
    PurchaseRequest,
    TrackingInfo,
)
from labels.providers.carrier_remarks import join_sentences
from labels.providers.easypost_and_shippo import STREET_LIMIT, address_json
from labels.providers.errors import CarrierWasDown, NotProcessed, ProviderError, Queued, Refused
from labels.providers.json_values import Json, as_dict, as_dicts, as_text
from labels.providers.label_fees import label_fee_field, with_label_fee
from labels.providers.postage_api import PostageApi, path_segment
from labels.providers.settings import AdapterSettings
from labels.providers.shippo import checks, payloads, replies
from labels.providers.transport import Reply
from labels.shipment import Address, Shipment

# Where a carrier's token is not simply its name.
CARRIER_TOKENS = {"evri": "hermes_uk", "evri_uk": "hermes_uk", "correos": "correos_espana", "asendia": "asendia_us"}
MANIFEST_CARRIERS = ("usps", "canadapost", "australiapost", "dhlecommerce")


class ShippoSettings(AdapterSettings):
    label_fee: float = label_fee_field(0.07)


class ShippoAdapter(PostageApi):
    title = "Shippo"
    usual_services = (
        "USPS Ground Advantage",
        "USPS Priority Mail",
        "USPS Priority Mail Express",
        "USPS Priority Mail International",
        "UPS Ground",
    )
    default_url = "https://api.goshippo.com"
    refund_days = 90
    street_limit = STREET_LIMIT
    settings_model = ShippoSettings

    @classmethod
    def is_test_key(cls, key: str) -> bool | None:
        return {"shippo_test_": True, "shippo_live_": False}.get(key[:12])

    @classmethod
    def check_shipment(cls, shipment: Shipment) -> dict[str, str]:
        return checks.shipment_problems(shipment)

    @classmethod
    def supported_options(cls, provider: Provider) -> frozenset[str]:
        return ALL_OPTIONS

    @classmethod
    def has_manifests(cls, carrier: str) -> bool:
        return carrier_key(carrier) in MANIFEST_CARRIERS

    @classmethod
    def look_up_interval_s(cls, provider: Provider) -> float:
        return 12 if provider.test else 1.5  # Lists allow 5 calls a minute with a test key, and 50 with a live one.

    @classmethod
    def purchase_id(cls, request: PurchaseRequest) -> str:
        return as_text(request.draft.get("transaction_id"))

    def credentials(self) -> dict[str, str]:
        return {"Authorization": f"ShippoToken {self.provider.api_key}", "Shippo-API-Version": "2018-02-08"}

    def probe(self) -> None:
        self.read(self.send("GET", "/carrier_accounts", results="1"), "results")

    def draft(self, shipment: Shipment) -> Draft:
        created = self.read(self.send("POST", "/shipments", payloads.shipment_json(shipment)), "rates")
        return with_label_fee(replies.draft(created, shipment), self.provider)

    def buy(self, request: PurchaseRequest) -> Purchase:
        metadata = f"{request.shipment.reference[:60]} {request.key}"
        body = {"rate": request.draft["rate"]["id"], "label_file_type": "PDF_4x6", "metadata": metadata, "async": False}
        transaction = self.read(self.send("POST", "/transactions", body), "object_id")
        if error := replies.temporary_failure(transaction):
            raise error
        return replies.purchase(transaction)

    def look_up(self, request: PurchaseRequest) -> Purchase | None:
        if transaction_id := self.purchase_id(request):
            transaction = self._transaction(transaction_id)
            if isinstance(outage := replies.temporary_failure(transaction), NotProcessed):
                raise CarrierWasDown(str(outage))
            return replies.purchase(transaction)
        rate_id = request.draft["rate"]["id"]
        listed = self.read(self.send("GET", "/transactions", rate=rate_id, results="100"), "results")
        matches = [
            row
            for row in as_dicts(listed["results"])
            if rate_id in (row.get("rate"), as_dict(row.get("rate")).get("object_id"))
            and as_text(row.get("metadata")).endswith(request.key)
            # A purchase is sent again after a temporary failure, so such a row may be from an earlier attempt.
            and not replies.temporary_failure(row)
        ]
        matches.sort(key=lambda row: (row.get("status") == "ERROR", row.get("status") != "SUCCESS"))
        return replies.purchase(matches[0]) if matches else None

    def file_link(self, purchase_id: str) -> str:
        return as_text(self._transaction(purchase_id).get("label_url"))

    def void(self, purchase_id: str, remembered: dict[str, Any]) -> None:
        status = self._transaction(purchase_id).get("status")
        if status not in (*replies.REFUNDING, "REFUNDREJECTED"):
            if refund_id := remembered.get("refund_id"):
                reply = self.send("GET", f"/refunds/{path_segment(refund_id)}")
            else:
                reply = self.send("POST", "/refunds", {"transaction": purchase_id, "async": False})
            refund = self.read(reply, "status")
            status, remembered = refund["status"], {"refund_id": as_text(refund.get("object_id"))}
        if status in ("REFUNDREJECTED", "ERROR"):
            raise Refused("The refund was rejected. The label may have been used.")
        if status not in ("REFUNDED", "SUCCESS"):
            raise Queued("The carrier has not refunded it yet.", remembered)

    def track(self, tracking_number: str, carrier: str, purchase_id: str) -> TrackingInfo:
        token = "_".join(re.findall(r"[a-z0-9]+", carrier.casefold()))
        reply = self.send("GET", f"/tracks/{CARRIER_TOKENS.get(token, token)}/{path_segment(tracking_number)}")
        if reply.status == 404:
            raise Refused("The carrier does not know this number yet.")
        return replies.tracking_info(self.read(reply, "tracking_history"))

    def check_address(self, address: Address) -> AddressAdvice:
        checked = self.read(self.send("POST", "/addresses", address_json(address) | {"validate": True}), "object_id")
        return replies.address_advice(checked, address)

    def create_manifest(self, request: ManifestRequest) -> CarrierManifest:
        body = payloads.manifest_json(request, self._carrier_account(request.labels[0].purchase_id))
        return self._manifest(self.read(self.send("POST", "/manifests", body), "object_id"))

    def find_manifest(self, request: ManifestRequest) -> CarrierManifest | None:
        if request.manifest_id:
            reply = self.send("GET", f"/manifests/{path_segment(request.manifest_id)}")
            return self._manifest(self.read(reply, "object_id"))
        wanted = {label.purchase_id for label in request.labels}
        # The list has no filter. If the manifest is not among the latest, Shippo refuses a second one for its labels.
        for row in as_dicts(self.read(self.send("GET", "/manifests", results="100"), "results")["results"]):
            if row.get("status") != "ERROR" and wanted <= set(row.get("transactions") or ()):
                return self._manifest(row)
        return None

    def _carrier_account(self, transaction_id: str) -> str:
        rate = self._transaction(transaction_id).get("rate")
        rate_id = as_text(rate) or as_text(as_dict(rate).get("object_id"))
        found = self.read(self.send("GET", f"/rates/{path_segment(rate_id)}"), "carrier_account")
        return as_text(found["carrier_account"])

    def _manifest(self, manifest: Json) -> CarrierManifest:
        if manifest.get("status") == "ERROR":
            reasons = join_sentences([as_text(reason) for reason in manifest.get("errors") or ()])
            raise Refused(reasons or "Shippo could not make the manifest, and gave no reason.")
        urls = manifest["documents"] if manifest.get("status") == "SUCCESS" else ()
        return CarrierManifest(id=as_text(manifest["object_id"]), files=tuple(self.download(url) for url in urls))

    def error(self, reply: Reply) -> ProviderError:
        return replies.error(reply)

    def _transaction(self, transaction_id: str) -> Json:
        reply = self.send("GET", f"/transactions/{path_segment(transaction_id)}")
        if reply.status == 404:
            raise Refused("This Shippo account does not know the purchase.")
        return self.read(reply, "object_id")
