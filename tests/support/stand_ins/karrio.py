"""Karrio. With `forgets`, it loses its carrier's reply: charged, still a draft, and ready to charge again."""

import base64
import uuid

from labelkeep.sandbox import Fault
from tests.support.stand_ins.base import StandIn


def message(code, words):
    return {"carrier_id": "usps", "carrier_name": "usps", "code": code, "message": words}


def errors(code, words):
    return {"errors": [{"code": code, "level": "error", "message": words}]}


class Provider(StandIn):
    kind = "karrio"
    api_key = "key_stand-in"

    def __init__(self):
        self.shipments, self.manifests = {}, []
        self.rate_meta = {}
        self.messages = []  # From the carriers that gave no rate.
        self.refusal = message("SHIPPING_SDK_FIELD_ERROR", "No such street")
        self.forgets = False
        super().__init__()

    def authorized(self, request):
        return request.headers.get("Authorization") == f"Token {self.api_key}"

    def error(self, request, fault):
        match fault:
            case Fault.BAD_KEY:
                request.reply(401, errors("invalid_token", "Not a valid token"))
            case Fault.THROTTLED:
                request.reply(429, errors("throttled", "Slow down"), Retry_After=30)
            case Fault.REFUSED:
                request.reply(424, {"messages": [self.refusal]})
            case _:
                request.reply(*self._lost())

    def route(self, request, segments):
        match request.command, *segments[1:]:
            case "GET", "connections":
                request.reply(200, {"count": 1, "results": [{"carrier_id": "usps"}]})
            case ("POST", "proxy", "rates") | ("POST", "shipments") if not self.offers:
                request.reply(424, {"messages": self.messages})
            case "POST", "proxy", "rates":
                request.reply(200, self._rated())
            case "POST", "shipments":
                draft = request.json | self._rated() | {"id": f"shp_{uuid.uuid4().hex}", "status": "draft"}
                self.shipments[draft["id"]] = draft
                request.reply(201, draft)
            case _, "shipments", shipment_id, *action if shipment_id in self.shipments:
                self._act(request, self.shipments[shipment_id], *action)
            case "POST", "manifests":
                meta = {"request_id": request.headers["X-Request-ID"]}
                self.manifests.append(request.json | {"id": f"manf_{uuid.uuid4().hex}", "meta": meta})
                request.reply(201, self.manifests[-1])
            case "GET", "manifests":
                request.reply(200, {"results": self.manifests})
            case "GET", "manifests", manifest_id, "manifest.pdf":
                [manifest] = [each for each in self.manifests if each["id"] == manifest_id]
                request.reply(200, self.pdf(self.ledger.with_key(manifest["shipment_ids"][0])))
            case "GET", "trackers", number if self.ledger.with_number(number):
                scan = {"timestamp": "2026-03-02T10:00:00.000Z", "description": "Arrived", "location": "Austin, TX"}
                request.reply(200, {"status": "in_transit", "events": [scan]})
            case _:
                request.reply(404, errors("not_found", "Not found"))

    def _lost(self):
        return 424, {"messages": [message("SHIPPING_SDK_INTERNAL_ERROR", "The carrier closed the connection")]}

    def _rated(self):
        rates = [
            {
                "id": f"rat_{uuid.uuid4().hex}",
                "carrier_name": carrier.lower(),
                "service": f"{carrier}_{service}".lower().replace(" ", "_"),
                "total_charge": float(amount),
                "currency": "USD",
                "transit_days": days,
                "meta": {"service_name": f"{carrier} {service}".upper()} | self.rate_meta,
            }
            for carrier, service, amount, days in self.offers
        ]
        return {"rates": rates, "messages": self.messages}

    def _act(self, request, shipment, action=""):
        if action == "purchase" and shipment["status"] != "draft":
            request.reply(409, errors("state_error", "It cannot be purchased again"))
        elif action == "purchase":
            self.sell(
                request, shipment["id"], shipment.get("reference", ""), lambda sale: self._sold(request, shipment, sale)
            )
        elif action == "cancel":
            before, shipment["status"] = shipment["status"], "cancelled"
            if before == "created":
                self.ledger.void(shipment["id"])
            request.reply(202 if before == "cancelled" else 200, shipment)
        elif action.endswith(".pdf"):
            request.reply(200, self.pdf(self.ledger.with_key(shipment["id"])))
        else:
            request.reply(200, shipment)

    def _sold(self, request, shipment, sale):
        if self.forgets:
            return self._lost()
        [rate] = [rate for rate in shipment["rates"] if rate["id"] == request.json["selected_rate_id"]]
        path = f"/v1/shipments/{shipment['id']}"
        shipment.update(status="created", tracking_number=sale.tracking_number, selected_rate=rate, test_mode=True)
        shipment.update(label_url=f"{path}/label.pdf", invoice_url=shipment.get("customs") and f"{path}/invoice.pdf")
        shipment["meta"] = {"carrier_tracking_link": f"https://carrier.example/{sale.tracking_number}"}
        label = {"category": "label", "format": "PDF", "base64": base64.b64encode(self.pdf(sale)).decode()}
        return 200, shipment | {"shipping_documents": [label]}
