"""Melhor Envio. A cart item is paid once, then generated; its number and its files come later still."""

import base64
import io
import json
import uuid
from collections import defaultdict, deque
from decimal import Decimal

from reportlab.pdfgen.canvas import Canvas

from labelkeep.sandbox import Fault
from labels.shipment import Address, Customs, CustomsLine
from tests.support.stand_ins.base import StandIn

SENDER = Address(name="Marina Alves", company="Ateliê Ipê", street1="Rua Augusta", number="1500", district="Consolação",
                 city="São Paulo", state="SP", postal_code="01304-001", country="BR", tax_id="11.222.333/0001-81",
                 state_registration="110.042.490.114")  # fmt: skip
RECIPIENT = Address(name="João Conceição", street1="Rua da Bahia", number="1148", district="Centro",
                    city="Belo Horizonte", state="MG", postal_code="30160-011", country="BR",
                    tax_id="123.456.789-09")  # fmt: skip
MUGS = CustomsLine(
    description="Caneca", quantity=2, unit_value=Decimal("39.90"), unit_weight_g=200, origin_country="BR"
)
ALREADY_PAID = "Existe uma ou mais orders que já foram pagas ou inválidas."
NOW = "2027-01-02 10:00:00"


def token(expires=4_102_444_800, user="9f1c"):
    claims = base64.urlsafe_b64encode(json.dumps({"sub": user, "exp": expires}).encode()).decode().rstrip("=")
    return f"eyJhbGciOiJSUzI1NiJ9.{claims}.standin"


def invalid(field, message):
    return {"message": "The given data was invalid.", "errors": {field: [message]}}


ERRORS = {
    Fault.REFUSED: (422, invalid("to.address", "No such street")),
    Fault.BAD_KEY: (401, {"message": "Unauthenticated."}),
    Fault.THROTTLED: (429, {"message": "Too Many Attempts."}),
    Fault.ERROR: (500, {"message": "Server Error"}),
}


class Provider(StandIn):
    kind = "melhorenvio"
    api_key = token()
    currency = "BRL"
    seconds_to_label = 6
    shipment_fields = {"sender": SENDER, "recipient": RECIPIENT, "length_mm": 201, "width_mm": 150, "height_mm": 100,
                       "customs": Customs(lines=(MUGS,), currency="BRL")}  # fmt: skip

    def __init__(self):
        self.orders = {}
        self.asked = {}  # The body that made each order.
        self.sales = {}
        self.extra_offers = []
        self.cart_fee = 0
        self.replies = defaultdict(deque)  # By step: a status and a body, given in place of doing it.
        self.lost_replies = set()  # Steps that are done once with no reply.
        super().__init__()

    def authorized(self, request):
        return request.headers["Authorization"] == f"Bearer {self.api_key}"

    def error(self, request, fault):
        status, body = ERRORS[fault]
        request.reply(status, body, **({"Retry_After": 30} if status == 429 else {}))

    def steps(self):
        return [request.step for request in self.requests if hasattr(request, "step")]

    def route(self, request, segments):
        match request.command, segments[3:] if segments[:3] == ["api", "v2", "me"] else None:
            case "GET", ["cart"]:
                step, work = "probe", lambda: (200, {"current_page": 1, "data": []})
            case "POST", ["shipment", "calculate"]:
                step, work = "calculate", self._quote
            case "POST", ["cart"]:
                step, work = "cart", lambda: self._add(request.json)
            case "DELETE", ["cart", name] if name in self.orders:
                step, work = "remove", lambda: self._remove(name)
            case "GET", ["orders", name] if name in self.orders:
                step, work = "read", lambda: (200, self.orders[name])
            case "POST", ["shipment", "checkout"]:
                step, work = "checkout", lambda: self._checkout(request, *request.json["orders"])
            case "POST", ["shipment", "generate"]:
                step, work = "generate", lambda: self._generate(*request.json["orders"])
            case "GET", ["imprimir", "pdf", name] if name in self.orders:
                step, work = "file", lambda: self._link(name, lambda url: [url])
            case "GET", ["imprimir", "dace", "pdf", name] if name in self.orders:
                step, work = "declaration", lambda: self._link(name, lambda url: {"pdf": f"{url}/dace"})
            case "POST", ["shipment", "cancel"]:
                step, work = "cancel", lambda: self._cancel(request.json["order"]["id"])
            case _:
                return request.reply(404, {"message": "No query results for model [App\\Order]."})
        return self.perform(request, step, work)

    def perform(self, request, step, work):
        request.step = step
        if step in self.lost_replies:
            self.lost_replies.remove(step)
            request.reply = lambda *_, **__: None
        answer = self.replies[step].popleft() if self.replies[step] else work()
        return answer and request.reply(*answer)

    def _answer(self, request):
        if request.path.endswith("/dace"):
            return request.reply(200, self._declaration(self.ledger.with_number(request.path.split("/")[2]).key))
        return super()._answer(request)

    def _quote(self):
        offers = [
            {"id": number, "name": service, "price": str(price), "custom_price": str(price + 5), "currency": "R$",
             "delivery_time": days, "additional_services": {"receipt": number < 3, "own_hand": number < 3},
             "company": {"name": carrier}}
            for number, (carrier, service, price, days) in enumerate(self.offers, 1)
        ]  # fmt: skip
        return 200, offers + self.extra_offers

    def _add(self, asked):
        for party in ("from", "to"):
            if not (asked[party].get("number") and {"document", "company_document"} & asked[party].keys()):
                return 422, invalid(party, "O documento e o número são obrigatórios.")
        if not asked["options"]["non_commercial"] and "state_register" not in asked["from"]:
            return 422, invalid("from.state_register", "A inscrição estadual é obrigatória.")
        name, price = str(uuid.uuid4()), self.offers[asked["service"] - 1][2] + self.cart_fee
        self.asked[name] = asked
        self.orders[name] = {"id": name, "service_id": asked["service"], "price": float(price), "status": "pending"}
        self.orders[name] |= dict.fromkeys(["tracking", "self_tracking", "paid_at", "generated_at", "canceled_at"])
        return 201, self.orders[name]

    def _remove(self, name):
        del self.orders[name]
        return 204, b""

    def _checkout(self, request, name):
        if name not in self.orders or self.orders[name]["paid_at"]:
            return 422, invalid("orders", ALREADY_PAID)
        return self.sell(request, name, self.asked[name]["options"].get("reminder", ""), self.mark_paid)

    def mark_paid(self, sale):
        order, self.sales[sale.key] = self.orders[sale.key], sale
        order.update(status="released", paid_at=NOW)
        return 200, {"purchase": {"status": "paid", "total": order["price"], "orders": [order]}}

    def _generate(self, name):
        order = self.orders[name]
        if order["generated_at"]:
            return 204, b""
        if not order["paid_at"]:
            return 200, {name: {"status": False, "message": "O envio não foi pago."}}
        order.update(generated_at=NOW, tracking=self.sales[name].tracking_number, self_tracking=f"ME{name[:8]}BR")
        return 200, {name: {"status": True, "message": "Envio gerado com sucesso"}}

    def _link(self, name, wrap):
        if not self.orders[name]["generated_at"]:
            return 422, {"message": "E-PRT-0011: o envio não foi gerado."}
        return 200, wrap(self.file_url(self.sales[name]))

    def post(self):
        """The carrier takes every parcel."""
        for order in self.orders.values():
            order.update(status="posted", posted_at=NOW)

    def _cancel(self, name):
        if self.orders[name]["status"] == "posted":
            return 200, {name: {"canceled": False}}
        self.orders[name].update(status="canceled", canceled_at=NOW)
        self.ledger.void(name)
        return 200, {name: {"canceled": True}}

    def _declaration(self, name):
        content = io.BytesIO()
        canvas = Canvas(content)
        lines = [
            f"{item['quantity']} x {item['name']}: R$ {item['unitary_value']}" for item in self.asked[name]["products"]
        ]
        for index, line in enumerate(["DACE (AMOSTRA)", *lines]):
            canvas.drawString(50, 780 - 20 * index, line)
        canvas.save()
        return content.getvalue()
