"""ShipEngine. A second purchase of a rate charges again, and USPS also quotes an envelope."""

import base64
import itertools

from labelkeep.sandbox import Fault
from tests.support.stand_ins.base import StandIn


def problem(message, code="unspecified", kind="business_rules", source="shipengine"):
    return {"error_source": source, "error_type": kind, "error_code": code, "message": message}


def usd(amount):
    return {"currency": "usd", "amount": float(amount)}


class Provider(StandIn):
    kind = "shipengine"
    api_key = "TEST_stand-in"

    def __init__(self):
        self.shipments, self.quotes, self.labels, self.external_ids = {}, {}, {}, {}
        self.rate_errors = []
        self.rate_fields = {}  # Laid over each rate.
        self.manifests = []
        self.manifests_in_progress = False
        self.label_fields = {}  # Laid over each label as it is shown.
        self.refusal = problem("No such street", "invalid_address", "validation", "carrier")
        self._ids = (f"se-{number}" for number in itertools.count(1000))
        super().__init__()

    def authorized(self, request):
        return request.headers.get("API-Key") == self.api_key

    def error(self, request, fault):
        match fault:
            case Fault.BAD_KEY:
                request.reply(401, b"Unauthorized")
            case Fault.THROTTLED:
                request.reply(429, {"errors": [problem("Slow down", "rate_limit_exceeded", "system")]}, Retry_After=30)
            case Fault.REFUSED:
                request.reply(400, {"errors": [self.refusal]})
            case _:
                request.reply(500, {"errors": [problem("An unexpected error occurred", kind="system")]})

    def route(self, request, segments):
        match request.command, *segments[1:]:
            case "GET", "carriers":
                carriers = [{"carrier_id": f"se-{number}", "requires_funded_amount": number == 1} for number in (1, 2)]
                request.reply(207, {"carriers": carriers, "errors": []})
            case "POST", "rates":
                request.reply(200, self._rated(request.json["shipment"]))
            case "POST", "labels", "rates", rate_id:
                self._buy(request, *self.quotes[rate_id])
            case "POST", "labels":
                self._buy_with_shipment(request, request.json["shipment"])
            case "GET", "shipments", "external_shipment_id", external_id if external_id in self.external_ids:
                request.reply(200, {"shipment_id": self.external_ids[external_id]})
            case "POST", "manifests":
                self._add_manifest(request.json["label_ids"])
                request.reply(200, self._manifest_request())
            case "GET", "manifests", "requests", _:
                request.reply(200, self._manifest_request())
            case "GET", "manifests":
                request.reply(200, {"manifests": [] if self.manifests_in_progress else self.manifests})
            case "GET", "labels":
                found = [key for key, (sale, _) in self.labels.items() if sale.key == request.query["shipment_id"]]
                request.reply(200, {"labels": [self._label(key) for key in reversed(found)], "total": len(found)})
            case "GET", "labels", label_id:
                request.reply(200, self._label(label_id, request.query.get("label_download_type")))
            case "GET", "shipments", shipment_id:
                status = "label_purchased" if self.ledger.with_key(shipment_id) else "pending"
                request.reply(200, {"shipment_id": shipment_id, "shipment_status": status})
            case "PUT", "labels", label_id, "void":
                sale, _ = self.labels[label_id]
                request.reply(200, {"approved": not sale.voided and self.ledger.void(sale.key), "message": ""})
            case "GET", "labels", _, "track":
                scan = {"occurred_at": "2026-03-02T10:00:00Z", "description": "Arrived", "city_locality": "Austin"}
                request.reply(200, {"status_code": "IT", "events": [scan]})
            case "POST", "addresses", "validate":
                request.reply(200, [{"status": "verified", "matched_address": request.json[0], "messages": []}])
            case _:
                request.reply(404, {"errors": [problem("No such path")]})

    def _rated(self, shipment):
        shipment_id = next(self._ids)
        self.shipments[shipment_id] = shipment
        rates = [self._quote(shipment_id, *offer) for offer in self.offers]
        if rates:
            rates.append(self._quote(shipment_id, "USPS", "Priority", 3, 2) | {"package_type": "flat_rate_envelope"})
        answer = {"status": "completed" if rates else "error", "rates": rates, "errors": self.rate_errors}
        return {"shipment_id": shipment_id, "rate_response": answer}

    def _quote(self, shipment_id, carrier, service, amount, days):
        rate_id = next(self._ids)
        self.quotes[rate_id] = shipment_id, amount
        return {
            "rate_id": rate_id,
            "carrier_id": "se-1" if carrier == "USPS" else "se-2",
            "carrier_code": carrier.lower(),
            "carrier_friendly_name": carrier,
            "service_type": f"{carrier}® {service}",
            "service_code": f"{carrier}_{service}".lower().replace(" ", "_"),
            "package_type": "package" if carrier == "USPS" else None,
            "shipping_amount": usd(amount - 1),
            "other_amount": usd(1),
            "delivery_days": days,
        } | self.rate_fields

    def _add_manifest(self, label_ids):
        download = {"href": self.file_url(self.labels[label_ids[0]][0])}
        self.manifests.append({"manifest_id": next(self._ids), "label_ids": label_ids, "manifest_download": download})

    def _manifest_request(self):
        if self.manifests_in_progress:
            return {"manifests": [], "manifest_requests": [{"manifest_request_id": "se-7", "status": "in_progress"}]}
        return {"manifests": self.manifests[-1:], "manifest_requests": [], "errors": []}

    def _buy_with_shipment(self, request, shipment):
        shipment_id = self.external_ids[shipment["external_shipment_id"]] = next(self._ids)
        self.shipments[shipment_id] = shipment
        prices = {f"{carrier}_{service}".lower(): amount for carrier, service, amount, _ in self.offers}
        self._buy(request, shipment_id, prices[shipment["service_code"]])

    def _buy(self, request, shipment_id, amount):
        def describe(sale):
            label_id = next(self._ids)
            self.labels[label_id] = sale, amount
            return 200, self._label(label_id, request.json["label_download_type"])

        self.sell(request, shipment_id, self.shipments[shipment_id]["shipment_number"], describe)

    def _label(self, label_id, download_type="url"):
        sale, amount = self.labels[label_id]
        href = self.file_url(sale)
        if download_type == "inline":
            href = f"data:application/pdf;base64,{base64.b64encode(self.pdf(sale)).decode()}"
        return {
            "label_id": label_id,
            "shipment_id": sale.key,
            "status": "voided" if sale.voided else "completed",
            "voided": sale.voided,
            "tracking_number": sale.tracking_number,
            "tracking_url": f"https://carrier.example/{sale.tracking_number}",
            "shipment_cost": usd(amount),
            "insurance_cost": usd(0),
            "label_download": {"href": href},
            "form_download": {"href": href} if "customs" in self.shipments[sale.key] else None,
        } | self.label_fields
