"""EasyPost. A shipment sells once; a create call that names a service buys at once."""

import uuid
from collections import deque

from labelkeep.sandbox import Fault
from tests.support.stand_ins.base import StandIn

ERRORS = {
    Fault.REFUSED: (422, "ADDRESS.VERIFY.FAILURE", "No such street"),
    Fault.BAD_KEY: (401, "UNAUTHORIZED", "The key is not valid."),
    Fault.THROTTLED: (429, "RATE_LIMITED", "Too many requests."),
    Fault.ERROR: (500, "INTERNAL_SERVER_ERROR", "Something went wrong."),
}


def complaint(code, message):
    return {"error": {"code": code, "message": message, "errors": []}}


class Provider(StandIn):
    kind = "easypost"
    api_key = "EZTKstandin"

    def __init__(self):
        self.shipments, self.scan_forms = {}, {}
        self.messages = []
        self.label_fee = "0.00000"
        self.buy_errors = deque()  # Status, code and message, for purchases that sell nothing.
        self.refund_answers = deque()
        super().__init__()

    def authorized(self, request):
        return request.headers["Authorization"] == f"Bearer {self.api_key}"

    def error(self, request, fault):
        status, code, message = ERRORS[fault]
        request.reply(status, complaint(code, message), **({"Retry_After": 30} if status == 429 else {}))

    def route(self, request, segments):
        match request.command, segments:
            case "GET", ["shipments"]:
                request.reply(200, {"shipments": [], "has_more": False})
            case "POST", ["shipments"]:
                self._create(request, request.json["shipment"])
            case "GET", ["shipments", name] if name in self.shipments:
                self._read(request, self.shipments[name])
            case "POST", ["shipments", name, "buy"] if name in self.shipments:
                self._buy(request, self.shipments[name], request.json["rate"]["id"])
            case "POST", ["shipments", name, "refund"] if name in self.shipments:
                self._refund(request, self.shipments[name])
            case "POST", ["scan_forms"]:
                self._scan_form(request, [self.shipments[each["id"]] for each in request.json["scan_form"]["shipment"]])
            case "GET", ["scan_forms", name] if name in self.scan_forms:
                form = self.scan_forms[name]
                form |= {"status": "created", "form_url": f"{self.url}/files/{form['tracking_codes'][0]}"}
                request.reply(200, form)
            case _:
                request.reply(404, complaint("NOT_FOUND", "The requested resource could not be found."))

    def _create(self, request, asked):
        if not asked["parcel"]["weight"] > 0:
            return request.reply(422, complaint("PARCEL.PARAMETERS.INVALID", "Weight must be greater than 0."))
        rates = [
            {"id": f"rate_{uuid.uuid4().hex}", "carrier": carrier, "service": service, "rate": str(price),
             "currency": "USD", "delivery_days": days}
            for carrier, service, price, days in self.offers
        ]  # fmt: skip
        shipment = asked | {"id": f"shp_{uuid.uuid4().hex}", "mode": "test", "status": "unknown", "rates": rates}
        shipment |= dict.fromkeys(["postage_label", "tracking_code", "refund_status"]) | {"messages": self.messages}
        self.shipments[shipment["id"]] = shipment
        if "service" in asked:
            return self._buy(request, shipment, rates[0]["id"])
        return request.reply(201, shipment)

    def _read(self, request, shipment):
        request.reply(200, shipment)
        if shipment["refund_status"] == "submitted":
            shipment["refund_status"] = "refunded"
            self.ledger.void(shipment["id"])

    def _buy(self, request, shipment, rate_id):
        if shipment["postage_label"]:
            return request.reply(422, complaint("SHIPMENT.POSTAGE.EXISTS", "Postage already exists."))
        if self.buy_errors:
            status, code, message = self.buy_errors.popleft()
            return request.reply(status, complaint(code, message))
        [rate] = [rate for rate in shipment["rates"] if rate["id"] == rate_id]

        def describe(sale):
            fees = {"LabelFee": self.label_fee, "PostageFee": rate["rate"]}
            if insured := request.json.get("insurance"):
                fees["InsuranceFee"] = f"{max(1, float(insured) / 100):.5f}"
            scan = {"message": "Accepted", "datetime": "2027-01-02T10:00:00Z", "tracking_location": {"city": "Austin"}}
            invoice = {"form_url": self.file_url(sale), "submitted_electronically": False}
            shipment.update(
                tracking_code=sale.tracking_number,
                selected_rate=rate,
                postage_label={"label_url": self.file_url(sale), "label_pdf_url": None},
                fees=[{"type": name, "amount": fee, "charged": True} for name, fee in fees.items()],
                forms=[invoice] if "customs_info" in shipment else [],
                tracker={"status": "in_transit", "tracking_details": [scan], "public_url": "https://track.example/1"},
            )
            return 200, shipment

        return self.sell(request, shipment["id"], shipment.get("reference", ""), describe)

    def _scan_form(self, request, shipments):
        if any(shipment.get("scan_form") for shipment in shipments):
            return request.reply(422, complaint("SCAN_FORM.CREATE.FAILURE", "Already manifested."))
        form = {"id": f"sf_{uuid.uuid4().hex}", "status": "creating", "form_url": None}
        form["tracking_codes"] = [shipment["tracking_code"] for shipment in shipments]
        self.scan_forms[form["id"]] = form
        for shipment in shipments:
            shipment["scan_form"] = form
        return request.reply(201, form)

    def _refund(self, request, shipment):
        if shipment["refund_status"] in ("submitted", "refunded"):
            return request.reply(422, complaint("SHIPMENT.REFUND.UNAVAILABLE", "A refund was already requested."))
        shipment["refund_status"] = self.refund_answers.popleft() if self.refund_answers else "submitted"
        return request.reply(200, shipment)
