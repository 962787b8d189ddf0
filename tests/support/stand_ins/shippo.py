"""Shippo. Every purchase of a rate charges, and a failed one is still a 201."""

import uuid
from collections import deque

from labelkeep.sandbox import Fault
from tests.support.stand_ins.base import StandIn


class Provider(StandIn):
    kind = "shippo"
    api_key = "shippo_test_standin"

    def __init__(self):
        self.rates, self.transactions, self.manifests = {}, {}, {}
        self.messages = []
        self.failures = deque()  # Words, or words and False to lose the reply, for purchases that end in ERROR.
        self.queue_reads = 0  # How many reads find a purchase still queued.
        self.list_lags = False
        self.refund_ends_as = "REFUNDED"
        super().__init__()

    def authorized(self, request):
        return request.headers["Authorization"] == f"ShippoToken {self.api_key}"

    def error(self, request, fault):
        match fault:
            case Fault.REFUSED:
                self._fail(request, "No such street")
            case Fault.BAD_KEY:
                request.reply(401, {"detail": "Token does not exist"})
            case Fault.THROTTLED:
                request.reply(429, {"detail": "Request was throttled."}, Retry_After=30)
            case _:
                request.reply(500, b"<h1>Server Error</h1>")

    def route(self, request, segments):
        match request.command, segments:
            case "GET", ["carrier_accounts"]:
                request.reply(200, {"results": []})
            case "POST", ["shipments"]:
                self._create(request)
            case "POST", ["transactions"]:
                self._buy(request)
            case "GET", ["transactions"]:
                rows = [row for row in self.transactions.values() if row["rate"] == request.query["rate"]]
                request.reply(200, {"results": [] if self.list_lags else [self._shown(row) for row in rows]})
            case "GET", ["transactions", name] if name in self.transactions:
                self._read(request, self.transactions[name])
            case "POST", ["refunds"]:
                self._refund(request, self.transactions[request.json["transaction"]])
            case "GET", ["rates", name] if name in self.rates:
                request.reply(200, {"object_id": name, "carrier_account": "usps-account"})
            case "POST", ["manifests"]:
                self._manifest(request, request.json["transactions"])
            case "GET", ["manifests"]:
                request.reply(200, {"results": list(self.manifests.values())})
            case "GET", ["manifests", name] if name in self.manifests:
                manifest = self.manifests[name]
                link = self.transactions[manifest["transactions"][0]]["label_url"]
                manifest |= {"status": "SUCCESS", "documents": [link]}
                request.reply(200, manifest)
            case "GET", ["tracks", "usps" | "ups", number] if self.ledger.with_number(number):
                scan = {"status": "TRANSIT", "status_details": "Accepted", "status_date": "2027-01-02T10:00:00Z"}
                request.reply(200, {"tracking_status": scan, "tracking_history": [scan]})
            case _:
                request.reply(404, {"detail": "Not found."})

    def _create(self, request):
        if not float(request.json["parcels"][0]["weight"]) > 0:
            return request.reply(400, {"parcels": [{"weight": ["Must be greater than 0."]}]})
        rates = [
            {"object_id": uuid.uuid4().hex, "provider": carrier, "amount": str(price), "currency": "USD",
             "servicelevel": {"name": service, "token": f"{carrier}_{service}".lower()}, "estimated_days": days}
            for carrier, service, price, days in self.offers
        ]  # fmt: skip
        self.rates |= {rate["object_id"]: request.json for rate in rates}
        made = {"object_id": uuid.uuid4().hex, "status": "SUCCESS", "rates": rates, "messages": self.messages}
        return request.reply(201, made)

    def _record(self, request, **fields):
        row = {"object_id": uuid.uuid4().hex, "rate": request.json["rate"], "metadata": request.json["metadata"]}
        row |= {"test": True, "tracking_number": "", "label_url": "", "messages": []} | fields
        self.transactions[row["object_id"]] = row
        return row

    def _fail(self, request, words, answered=True):
        row = self._record(request, status="ERROR", messages=[{"source": "USPS", "code": "", "text": words}])
        if answered:
            request.reply(201, self._shown(row))

    def _buy(self, request):
        if self.failures:
            return self._fail(request, *self.failures.popleft())
        shipment = self.rates[request.json["rate"]]

        def describe(sale):
            link = self.file_url(sale)
            sold = {"status": "SUCCESS", "tracking_number": sale.tracking_number, "label_url": link}
            sold["tracking_url_provider"] = "https://track.example/1"
            invoice = link if "customs_declaration" in shipment else None
            return 201, self._shown(self._record(request, commercial_invoice_url=invoice, **sold))

        return self.sell(request, request.json["rate"], shipment.get("metadata", ""), describe)

    def _shown(self, row):
        if not self.queue_reads:
            return row
        self.queue_reads -= 1
        return row | {"status": "QUEUED", "tracking_number": "", "label_url": ""}

    def _read(self, request, row):
        request.reply(200, self._shown(row))
        if row["status"] == "REFUNDPENDING":
            row["status"] = self.refund_ends_as
            if row["status"] == "REFUNDED":
                self.ledger.void(row["rate"])

    def _manifest(self, request, transactions):
        if any(set(transactions) & set(each["transactions"]) for each in self.manifests.values()):
            return request.reply(400, {"detail": "Already manifested."})
        manifest = {"object_id": uuid.uuid4().hex, "status": "QUEUED", "documents": [], "transactions": transactions}
        self.manifests[manifest["object_id"]] = manifest
        return request.reply(201, manifest)

    def _refund(self, request, row):
        if row["status"] != "SUCCESS":
            return request.reply(400, {"transaction": ["A refund was already requested."]})
        row["status"] = "REFUNDPENDING"
        return request.reply(201, {"object_id": uuid.uuid4().hex, "status": "PENDING"})
