"""The ShipEngine adapter. ShipEngine has no idempotency key, and one shipment can have several labels."""

import contextlib
from dataclasses import replace
from typing import Any
from urllib.parse import urlencode

from django.utils.translation import gettext as _

from labels.chunking import chunked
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
from labels.providers.translate import may_go_by_usps, shop_and_customer, street_problems
from labels.providers.transport import Reply
from labels.rates import Rate
from labels.shipment import Address, Shipment

CARRIERS_WITH_MANIFESTS = ("usps", "stamps.com", "endicia", "canada post", "australia post")
MANIFEST_REQUEST = "request:"  # Starts the id of a manifest that ShipEngine makes in the background.
LABELS_PER_QUERY = 50  # Keeps the URL short.


class ShipEngineAdapter(PostageApi):
    title = "ShipEngine (ShipStation API)"
    usual_services = (
        "USPS Ground Advantage",
        "USPS Priority Mail",
        "USPS Priority Mail Express",
        "UPS Ground",
        "FedEx Ground",
    )
    default_url = "https://api.shipengine.com/v1"
    refund_days = 28
    street_limit = payloads.STREET_LIMIT

    @classmethod
    def is_test_key(cls, key: str) -> bool:
        return key.startswith("TEST_")

    @classmethod
    def check_shipment(cls, shipment: Shipment) -> dict[str, str]:
        problems, sender = _length_problems(shipment), shipment.sender
        if not (sender.phone or shop_and_customer(shipment)[0].phone):
            role = "recipient" if shipment.is_return else "sender"
            problems[f"{role}.phone"] = _("ShipEngine needs the sender's phone number.")
        if may_go_by_usps(shipment) and not sender.company and len(sender.name.split()) < 2:
            problems["sender.name"] = _("USPS needs a first and a last name, or a company.")
        return problems

    @classmethod
    def supported_options(cls, provider: Provider) -> frozenset[str]:
        return ALL_OPTIONS

    @classmethod
    def has_manifests(cls, carrier: str) -> bool:
        return carrier.casefold().startswith(CARRIERS_WITH_MANIFESTS)

    def credentials(self) -> dict[str, str]:
        return {"API-Key": self.provider.api_key}

    def probe(self) -> None:
        self._carriers()

    def draft(self, shipment: Shipment) -> Draft:
        if problems := _length_problems(shipment):
            raise Refused(" ".join(problems.values()))
        carriers = self._carriers()
        body = payloads.rates_json(shipment, [as_text(carrier.get("carrier_id")) for carrier in carriers])
        return replies.draft(self._read("POST", "/rates", body), shipment, carriers)

    def rates(self, shipment: Shipment) -> list[Rate]:
        return self.draft(replace(shipment, service="")).rates

    def buy(self, request: PurchaseRequest) -> Purchase:
        rate = request.draft["rate"]
        if external_id := _return_id(request):
            carrier_id = request.draft["carrier_ids"][rate["id"]]
            body = payloads.return_label_json(request.shipment, external_id, carrier_id, rate["code"])
            reply = self.send("POST", "/labels", body)
        else:
            reply = self.send("POST", f"/labels/rates/{path_segment(rate['id'])}", payloads.PURCHASE_OPTIONS)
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
        shipment_id = self._shipment_id(request)
        if shipment_id is None:
            raise_if_carrier_failed(request)
            return None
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

    def create_manifest(self, request: ManifestRequest) -> CarrierManifest:
        body = self._read("POST", "/manifests", {"label_ids": [label.purchase_id for label in request.labels]})
        if request_id := replies.pending_manifest_request(body):
            return CarrierManifest(id=MANIFEST_REQUEST + request_id)
        manifests = as_dicts(body.get("manifests"))
        if not manifests:
            raise InDoubt("ShipEngine's reply has no manifest.")
        return self._manifest(manifests, request)

    def find_manifest(self, request: ManifestRequest) -> CarrierManifest | None:
        if request.manifest_id.startswith(MANIFEST_REQUEST):
            path = f"/manifests/requests/{path_segment(request.manifest_id.removeprefix(MANIFEST_REQUEST))}"
            if replies.pending_manifest_request(self._read("GET", path)):
                return CarrierManifest(id=request.manifest_id)
        found: dict[str, Json] = {}
        for label_ids in chunked([label.purchase_id for label in request.labels], LABELS_PER_QUERY):
            query = urlencode({"label_ids": label_ids, "page_size": LABELS_PER_QUERY}, doseq=True)
            for manifest in as_dicts(self._read("GET", f"/manifests?{query}").get("manifests")):
                if set(label_ids).intersection(manifest.get("label_ids") or ()):
                    found[as_text(manifest.get("manifest_id"))] = manifest
        return self._manifest(list(found.values()), request) if found else None

    def error(self, reply: Reply) -> ProviderError:
        return replies.error(reply)

    @property
    def base_url(self) -> str:
        return self.url if self.url.endswith(("/v1", "/v2")) else f"{self.url}/v1"

    def _shipment_id(self, request: PurchaseRequest) -> str | None:
        """None if the purchase of a return label has not created its shipment."""
        if not (external_id := _return_id(request)):
            return as_text(request.draft["shipment_id"])
        reply = self.send("GET", f"/shipments/external_shipment_id/{path_segment(external_id)}")
        if reply.status == 404 and as_dict(reply.json()).get("errors"):
            return None
        return as_text(self.read(reply, "shipment_id")["shipment_id"])

    def _manifest(self, manifests: list[Json], request: ManifestRequest) -> CarrierManifest:
        """ShipEngine splits the labels among several forms by account and date, and at 500."""
        listed = {label_id for manifest in manifests for label_id in manifest.get("label_ids") or ()}
        if missing := [label.tracking_number for label in request.labels if label.purchase_id not in listed]:
            message = _("ShipEngine's manifest leaves out %(numbers)s. Print it from ShipEngine.")
            raise Refused(message % {"numbers": ", ".join(missing)})
        manifest_id = as_text(manifests[0].get("manifest_id"))
        links = [replies.download_link(manifest, "manifest_download") for manifest in manifests]
        with contextlib.suppress(ProviderError):  # The manifest exists, and `find_manifest` gets its files later.
            if all(links):
                return CarrierManifest(id=manifest_id, files=tuple(map(self.download, links)))
        return CarrierManifest(id=manifest_id)

    def _carriers(self) -> list[Json]:
        body = self._read("GET", "/carriers")
        carriers = [
            carrier for carrier in as_dicts(body.get("carriers")) if not carrier.get("disabled_by_billing_plan")
        ]
        if carriers:
            return carriers
        if body.get("errors"):
            raise NotProcessed("ShipEngine could not list the account's carriers.")
        raise AccountTrouble("No carrier is connected to this ShipEngine account.")

    def _purchase(self, label: Json) -> Purchase:
        return replies.purchase(label, test=self.is_test_key(self.provider.api_key))

    def _read(self, method: str, path: str, body: Any = None) -> Json:
        return self.read(self.send(method, path, body))


def _length_problems(shipment: Shipment) -> dict[str, str]:
    problems = street_problems(shipment, payloads.STREET_LIMIT)
    limit = payloads.DESCRIPTION_LIMIT
    if shipment.customs and any(len(line.description) > limit for line in shipment.customs.lines):
        problems["customs"] = _("Describe each item in at most %(limit)s characters.") % {"limit": limit}
    return problems


def _return_id(request: PurchaseRequest) -> str:
    """A return label cannot be bought from a rate. It gets a shipment of its own, which this external id finds.

    Empty for other labels, and for a return that was drafted as an ordinary label.
    """
    return f"return-{request.draft['shipment_id']}" if "carrier_ids" in request.draft else ""
