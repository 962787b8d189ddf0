"""The EasyPost adapter. An EasyPost shipment can be bought only once, so a purchase is safe to repeat."""

from dataclasses import replace
from typing import Any

from django.utils.translation import gettext as _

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
    Traits,
)
from labels.providers.carrier_remarks import Remark
from labels.providers.easypost import payloads, replies
from labels.providers.easypost_and_shippo import STREET_LIMIT, address_json
from labels.providers.errors import InDoubt, ProviderError, PurchaseFailed, Queued, Refused
from labels.providers.json_values import Json, as_dict, as_text
from labels.providers.label_fees import label_fee_field, with_label_fee
from labels.providers.postage_api import PostageApi, path_segment
from labels.providers.settings import AdapterSettings
from labels.providers.translate import street_problems
from labels.providers.transport import Reply
from labels.shipment import Address, Shipment

ALREADY_BOUGHT_CODE = "SHIPMENT.POSTAGE.EXISTS"
IN_PROGRESS_CODE = "SHIPMENT.PURCHASE.IN_PROGRESS"
FAILURE_CODES = ("SHIPMENT.POSTAGE.FAILURE", "SHIPMENT.PURCHASE.FAILURE")
CARRIER_TIMEOUT_CODES = ("SHIPMENT.POSTAGE.NO_RESPONSE", "SHIPMENT.POSTAGE.TIMED_OUT")


class EasyPostSettings(AdapterSettings):
    label_fee: float = label_fee_field(0.08)


class EasyPostAdapter(PostageApi):
    title = "EasyPost"
    usual_services = ("USPS Ground Advantage", "USPS Priority", "USPS Express", "USPS Priority Mail International")
    default_url = "https://api.easypost.com/v2"
    refund_days = 30  # USPS's refund window, which is the shortest.
    street_limit = STREET_LIMIT
    settings_model = EasyPostSettings

    @classmethod
    def is_test_key(cls, key: str) -> bool | None:
        return {"EZTK": True, "EZAK": False}.get(key[:4])

    @classmethod
    def check_shipment(cls, shipment: Shipment) -> dict[str, str]:
        problems = street_problems(shipment, STREET_LIMIT)
        if (insured := shipment.options.insurance) and insured.currency != "USD":
            problems["options.insurance"] = _("EasyPost insures only values in US dollars.")
        return problems

    @classmethod
    def supported_options(cls, provider: Provider) -> frozenset[str]:
        return ALL_OPTIONS

    @classmethod
    def has_manifests(cls, carrier: str) -> bool:
        return carrier_key(carrier) == "usps"

    @classmethod
    def traits(cls, provider: Provider) -> Traits:
        return replace(super().traits(provider), repeatable=True)

    @classmethod
    def purchase_id(cls, request: PurchaseRequest) -> str:
        return as_text(request.draft.get("shipment_id"))

    def credentials(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {self.provider.api_key}"}

    def probe(self) -> None:
        self.read(self.send("GET", "/shipments", page_size="1"), "shipments")

    def draft(self, shipment: Shipment) -> Draft:
        created = self.read(self.send("POST", "/shipments", {"shipment": payloads.shipment_json(shipment)}), "id")
        return with_label_fee(replies.draft(created, shipment), self.provider)

    def buy(self, request: PurchaseRequest) -> Purchase:
        body = payloads.purchase_json(request.draft["rate"]["id"], request.shipment)
        reply = self.send("POST", f"{_path(self.purchase_id(request))}/buy", body)
        code, message = replies.error_details(reply)
        if code == IN_PROGRESS_CODE:
            raise Queued(message)
        if code not in (ALREADY_BOUGHT_CODE, *FAILURE_CODES, *CARRIER_TIMEOUT_CODES):
            if purchase := replies.purchase(self.read(reply, "id")):
                return purchase
            raise InDoubt("EasyPost answered, but with no label.")
        if purchase := self.look_up(request):
            return purchase
        if code in FAILURE_CODES and reply.status in (400, 422) and not Remark("", message).is_outage:
            raise PurchaseFailed(message)
        raise InDoubt(message)

    def look_up(self, request: PurchaseRequest) -> Purchase | None:
        shipment = self._shipment(self.purchase_id(request))
        if shipment.get("refund_status") in ("submitted", "refunded"):
            raise Refused("It was bought, and then refunded at EasyPost.")
        return replies.purchase(shipment)

    def file_link(self, purchase_id: str) -> str:
        return replies.file_link(self._shipment(purchase_id))

    def void(self, purchase_id: str, remembered: dict[str, Any]) -> None:
        status = self._shipment(purchase_id).get("refund_status")
        # A refund that is asked for soon after buying may be rejected wrongly, so it is asked for once more.
        was_rejected = status == "rejected"
        if not status or (was_rejected and not remembered.get("appealed")):
            status = self.read(self.send("POST", f"{_path(purchase_id)}/refund"), "refund_status")["refund_status"]
        if status == "rejected" and was_rejected:
            raise Refused("The carrier rejected the refund. The label may have been used.")
        if status not in ("refunded", "not_applicable"):
            raise Queued("The carrier has not refunded it yet.", {"appealed": True} if was_rejected else {})

    def track(self, tracking_number: str, carrier: str, purchase_id: str) -> TrackingInfo:
        if not purchase_id:  # EasyPost charges for a tracker that is created separately.
            raise Refused("It was not bought on this EasyPost account.")
        return replies.tracking_info(as_dict(self._shipment(purchase_id).get("tracker")))

    def check_address(self, address: Address) -> AddressAdvice:
        checked = self.read(self.send("POST", "/addresses", {"address": address_json(address), "verify": True}), "id")
        return replies.address_advice(checked, address)

    def create_manifest(self, request: ManifestRequest) -> CarrierManifest:
        body = {"scan_form": {"shipment": [{"id": label.purchase_id} for label in request.labels]}}
        return self._manifest(self.read(self.send("POST", "/scan_forms", body), "id"))

    def find_manifest(self, request: ManifestRequest) -> CarrierManifest | None:
        if request.manifest_id:
            return self._manifest(self.read(self.send("GET", f"/scan_forms/{path_segment(request.manifest_id)}"), "id"))
        form = as_dict(self._shipment(request.labels[0].purchase_id).get("scan_form"))
        if not form or form.get("status") == "failed":
            return None
        # A form that is still being made may not list its numbers yet.
        numbers = {label.tracking_number for label in request.labels}
        if (listed := form.get("tracking_codes")) and not numbers <= set(listed):
            raise Refused(_("Some of these labels are already on another manifest."))
        return self._manifest(form)

    def _manifest(self, form: Json) -> CarrierManifest:
        if form.get("status") == "failed":
            raise Refused(as_text(form.get("message")) or "EasyPost could not make the manifest, and gave no reason.")
        url = as_text(form.get("form_url"))
        return CarrierManifest(id=as_text(form.get("id")), files=(self.download(url),) if url else ())

    def error(self, reply: Reply) -> ProviderError:
        return replies.error(reply)

    def _shipment(self, shipment_id: str) -> Json:
        reply = self.send("GET", _path(shipment_id))
        if reply.status == 404 and replies.error_details(reply)[0]:
            raise Refused("This EasyPost account does not know the shipment.")
        return self.read(reply, "id")


def _path(shipment_id: str) -> str:
    return f"/shipments/{path_segment(shipment_id)}"
