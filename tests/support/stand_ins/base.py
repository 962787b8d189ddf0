"""A loopback stand-in for a real provider: its paths and shapes, its traps, and a ledger of what it sold."""

import json
from collections import deque
from decimal import Decimal
from urllib.parse import parse_qsl, urlsplit

from labelkeep.sandbox import Fault, Ledger
from labelkeep.sandbox.sample_label import draw
from tests.support.raw_server import RawServer

CHARGED = (Fault.NONE, Fault.LOSE_REPLY, Fault.GARBLED)


class StandIn(RawServer):
    """A subclass gives `kind`, `api_key` (a test key), `authorized`, `route` and `error`."""

    settings = {}  # More settings for its provider.
    currency = "USD"
    seconds_to_label = 1
    shipment_fields = {}  # What a shipment needs for this provider to take it.

    def __init__(self):
        self.ledger = Ledger()
        self.faults = deque()
        self.down = False
        # Carrier, service, amount and days. A subclass quotes these in its own shapes.
        self.offers = [("USPS", "Priority", Decimal("9.50"), 2), ("USPS", "Ground", Decimal("6.25"), 5),
                       ("UPS", "Express", Decimal("31.00"), 1)]  # fmt: skip
        super().__init__(self._answer)

    def script(self, *faults):
        """One for each of the next purchases."""
        self.faults.extend(faults)

    def _answer(self, request):
        parts = urlsplit(request.path)
        request.query, request.json = dict(parse_qsl(parts.query)), json.loads(request.body or "null")
        segments = parts.path.strip("/").split("/")
        if self.down:
            request.reply(503, b"<html>Unavailable</html>")
        elif segments[0] == "files":
            request.reply(200, self.pdf(self.ledger.with_number(segments[1])))
        elif not self.authorized(request):
            self.error(request, Fault.BAD_KEY)
        else:
            self.route(request, segments)

    def file_url(self, sale):
        return f"{self.url}/files/{sale.tracking_number}"

    def pdf(self, sale):
        return draw(sale)

    def sell(self, request, key, reference, describe):
        """Meet the next fault. `describe(sale)` records a sale in the subclass and gives the status and body."""
        fault = self.faults.popleft() if self.faults else Fault.NONE
        if fault in CHARGED:
            shipment = {"reference": reference, "sender": {}, "recipient": {}, "weight_g": 1}
            status, body = describe(self.ledger.sell(key, shipment, once=False))
            if fault != Fault.LOSE_REPLY:
                request.reply(status, b"<html>Maintenance</html>" if fault == Fault.GARBLED else body)
        elif fault != Fault.DROP:
            self.error(request, fault)

    def post(self):
        """The carrier takes the parcels, where they are not in transit from the start."""

    def authorized(self, request):
        raise NotImplementedError

    def route(self, request, segments):
        raise NotImplementedError

    def error(self, request, fault):
        """The provider's own reply for REFUSED (saying "No such street"), BAD_KEY, THROTTLED (30 s) and ERROR."""
        raise NotImplementedError
