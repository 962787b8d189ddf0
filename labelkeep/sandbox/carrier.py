"""The carrier's API: the `http` provider's protocol, with faults injected."""

import base64
import json
import math
import threading
from collections import deque
from dataclasses import dataclass, field
from typing import Any, Literal
from urllib.parse import unquote

from labelkeep.sandbox import offers
from labelkeep.sandbox.faults import Fault, Switches
from labelkeep.sandbox.ledger import Ledger, Sale
from labelkeep.sandbox.messages import DropConnection, Reply, Request

LabelFormat = Literal["pdf", "url", "number"]

MAX_WEIGHT_G = 70_000
NO_SUCH_LABEL = Reply.error(404, "There is no such label.")
ERRORS = {
    Fault.UNAVAILABLE: Reply.error(503, "The practice carrier is unavailable."),
    Fault.REFUSED: Reply.error(422, "The practice carrier does not deliver to this address."),
    Fault.BAD_KEY: Reply.error(401, "The API key is not valid."),
    Fault.ERROR: Reply.error(500, "The practice carrier had an internal error."),
}


class Rejected(Exception):
    def __init__(self, reply: Reply) -> None:
        self.reply = reply


@dataclass(kw_only=True)
class Carrier:
    api_key: str
    idempotent: bool
    lookup: bool
    delivers: LabelFormat
    ledger: Ledger
    switches: Switches
    scripted: deque[Fault] = field(default_factory=deque)
    keys_in_progress: list[str] = field(default_factory=list)

    def answer(self, request: Request, stopping: threading.Event) -> Reply:
        with self.ledger.serving(request.method, request.path):
            if self.switches.down:
                return ERRORS[Fault.UNAVAILABLE]
            if request.headers.get("Authorization") != f"Bearer {self.api_key}":
                return ERRORS[Fault.BAD_KEY]
            try:
                if (request.method, request.path) == ("POST", "/labels"):
                    return self._buy(request, stopping)
                _pause(self.switches.delay_s, stopping)
                self._fail_uncharged(self.switches.fault_for_any_call())
                return self._answer_free_call(request)
            except Rejected as rejection:
                return rejection.reply

    def _buy(self, request: Request, stopping: threading.Event) -> Reply:
        shipment = _read_shipment(request)
        key = request.headers.get("Idempotency-Key") or shipment.get("key")
        if not key or not isinstance(key, str):
            return Reply.error(400, "A purchase needs a key.")
        fault = self._next_fault(key)
        self.keys_in_progress.append(key)
        try:
            _pause(self.switches.delay_s, stopping)
            self._fail_uncharged(fault)
            price = offers.price(str(shipment.get("service") or ""), shipment["weight_g"], self.switches.price_factor)
            sale = self.ledger.sell(key, shipment, once=self.idempotent, price=price)
        finally:
            self.keys_in_progress.remove(key)
        if fault is Fault.LOSE_REPLY:
            raise DropConnection
        if fault is Fault.GARBLED:
            return Reply.html("<!doctype html><title>Maintenance</title><h1>We will be right back</h1>")
        if fault is Fault.HANG:
            _pause(self.switches.slow_s, stopping)
        return Reply.json(201, self._describe(sale, request))

    def _next_fault(self, key: str) -> Fault:
        try:
            return self.scripted.popleft()
        except IndexError:
            return self.switches.fault_for_purchase(is_replay=self.idempotent and bool(self.ledger.with_key(key)))

    def _fail_uncharged(self, fault: Fault) -> None:
        if fault is Fault.DROP:
            raise DropConnection
        if fault is Fault.THROTTLED:
            wait = {"Retry-After": str(math.ceil(self.switches.retry_after_s))}
            raise Rejected(Reply.error(429, "Too many requests.", wait))
        if fault in ERRORS:
            raise Rejected(ERRORS[fault])

    def _answer_free_call(self, request: Request) -> Reply:
        match request.method, [unquote(part) for part in request.path.split("/")[1:]]:
            case "GET", ["labels", key] if self.lookup:
                return self._look_up(key, request)
            case "DELETE", ["labels", key]:
                return Reply.json(200, {"voided": True}) if self.ledger.void(key) else NO_SUCH_LABEL
            case "GET", ["labels"]:
                return Reply.error(405, "Labels are bought with POST.")
            case "POST", ["rates"]:
                return Reply.json(200, offers.rates(_read_shipment(request)["weight_g"], self.switches.price_factor))
            case "GET", ["tracking", number]:
                sale = self.ledger.with_number(number)
                return Reply.json(200, offers.tracking(sale)) if sale else NO_SUCH_LABEL
            case "GET", ["files", name]:
                sale = self.ledger.with_number(name.removesuffix(".pdf"))
                return Reply(200, _draw(sale), "application/pdf") if sale else NO_SUCH_LABEL
        return Reply.error(404, "The practice carrier has no such call.")

    def _look_up(self, key: str, request: Request) -> Reply:
        # Read before the ledger: a purchase that ends between the two reads must not look as if it never came.
        in_progress = key in self.keys_in_progress
        if sale := self.ledger.with_key(key):
            return Reply.json(200, self._describe(sale, request))
        return Reply.error(409, "This purchase is still in progress.") if in_progress else NO_SUCH_LABEL

    def _describe(self, sale: Sale, request: Request) -> dict[str, str]:
        described = {"tracking_number": sale.tracking_number, "carrier": offers.CARRIER, "service": sale.service}
        if sale.price is not None:
            described |= {"amount": str(sale.price), "currency": "USD"}
        if self.delivers == "pdf":
            described["label_pdf"] = base64.b64encode(_draw(sale)).decode()
        elif self.delivers == "url":
            described["label_url"] = f"{request.origin}/files/{sale.tracking_number}.pdf"
        return described


def _pause(seconds: float, stopping: threading.Event) -> None:
    if stopping.wait(seconds):
        raise DropConnection


def _draw(sale: Sale) -> bytes:
    from labelkeep.sandbox.sample_label import draw  # ReportLab is slow to import

    return draw(sale)


def _read_shipment(request: Request) -> dict[str, Any]:
    try:
        shipment = json.loads(request.body)
    except (ValueError, RecursionError):
        raise Rejected(Reply.error(400, "The body is not JSON.")) from None
    match shipment:
        case {"sender": dict(), "recipient": dict(), "weight_g": int(weight_g) | float(weight_g)} if weight_g > 0:
            if weight_g > MAX_WEIGHT_G:
                raise Rejected(Reply.error(422, f"The package is over the weight limit of {MAX_WEIGHT_G // 1000} kg."))
            return shipment
    raise Rejected(Reply.error(422, "A shipment needs a sender, a recipient and a weight_g above zero."))
