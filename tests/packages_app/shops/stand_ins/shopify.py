"""A loopback Shopify. It validates and executes each query on a schema, and charges for it."""

import json
import secrets
import threading
import time
from datetime import UTC, datetime, timedelta
from urllib.parse import parse_qsl

import graphql

from labelkeep.sandbox import Fault
from packages_app.shops.connectors.shopify.operations import API_VERSION, ORDERS_PER_QUERY
from tests.packages_app.shops.stand_ins.base import Call, StandIn
from tests.packages_app.shops.stand_ins.shopify_schema import checked, requested_cost, schema
from tests.packages_app.shops.stand_ins.shopify_store import Store
from tests.support.raw_server import RawServer

MAX_QUERY_COST = 1000
CAPACITY = 2000


def error(message, code):
    return {"message": message, "extensions": {"code": code}}


class ShopifyStandIn(StandIn):
    page_size = ORDERS_PER_QUERY

    def __init__(self):
        super().__init__()
        self.store, self.lock = Store(), threading.Lock()
        self.secret, self.tokens = f"shpss_{secrets.token_hex(8)}", []
        self.denied = {}  # Shopify's message, by "Type.field".
        self.version = API_VERSION
        self.restore_rate, self.points, self.times_throttled = 1_000_000, CAPACITY, 0
        self._counted_at, self._clock_error, self._is_sweeping = time.monotonic(), timedelta(), False
        schema()  # Loading takes too long to be done within a request.

    def __enter__(self):
        self.server = RawServer(self._answer)
        return self

    def __exit__(self, *error):
        self.server.__exit__()

    def _answer(self, request):
        if request.path == "/admin/oauth/access_token":
            self._sign_in(request)
        elif request.path != f"/admin/api/{API_VERSION}/graphql.json":
            request.reply(404, {"errors": "Not Found"})
        elif request.headers["X-Shopify-Access-Token"] not in self.tokens:
            request.reply(401, {"errors": "[API] Invalid API key or access token"})
        else:
            self._meet_fault(request, json.loads(request.body))

    def _sign_in(self, request):
        expected = {"grant_type": "client_credentials", "client_id": "client-1", "client_secret": self.secret}
        if dict(parse_qsl(request.body.decode())) == expected:
            self.tokens.append(f"shpat_{secrets.token_hex(8)}")
            request.reply(200, {"access_token": self.tokens[-1], "scope": "", "expires_in": 86_399})
        else:
            request.reply(400, {"error": "invalid_client", "error_description": "The client secret is invalid."})

    def _meet_fault(self, request, body):
        match fault := self.on_call(self._call(body)):
            case Fault.NONE:
                request.reply(200, self._execute(body), X_Shopify_API_Version=self.version)
            case Fault.ERROR:
                request.reply(500, {"errors": "Internal Server Error"})
            case Fault.THROTTLED:
                request.reply(200, self._throttled(requested=100, available=0))
            case Fault.HANG:
                self.late.append(lambda: self._execute(body))
            case Fault.LOSE_REPLY | Fault.GARBLED:
                self._execute(body)
                if fault is Fault.GARBLED:
                    request.reply(200, {"errors": [error("Internal error. Try again.", "INTERNAL_SERVER_ERROR")]})

    def _call(self, body):
        """A round lists ids and then reads those orders. The first such read goes with the list's page."""
        name, variables = checked(body["query"])[0].definitions[0].name.value, body["variables"]
        was_sweeping, self._is_sweeping = self._is_sweeping, False
        if name == "OpenWork":
            return Call.LIST
        if name == "Orders":
            self._is_sweeping = len(variables["ids"]) == ORDERS_PER_QUERY
            return Call.LIST if was_sweeping else Call.READ
        if name == "CreateFulfillment" or variables.get("notify"):
            return Call.TELL
        return Call.OTHER

    def _execute(self, body):
        document, mistakes = checked(body["query"])
        if mistakes:
            return {"errors": [mistake.formatted for mistake in mistakes]}
        if (cost := requested_cost(document, body["variables"])) > MAX_QUERY_COST:
            return {"errors": [error(f"Query cost is {cost}, which exceeds the limit.", "MAX_COST_EXCEEDED")]}
        with self.lock:
            now = time.monotonic()
            self.points = min(CAPACITY, self.points + (now - self._counted_at) * self.restore_rate)
            self._counted_at = now
            if cost > self.points:
                self.times_throttled += 1
                return self._throttled(cost, self.points)
            self.points -= cost
            options = {"variable_values": body["variables"], "middleware": [self] if self.denied else None}
            result = graphql.execute_sync(schema(), document, self.store.root(), **options)
            return result.formatted | self._cost(cost, self.points)

    def resolve(self, resolve, parent, info, **arguments):
        """graphql-core calls this around each field."""
        if message := self.denied.get(f"{info.parent_type.name}.{info.field_name}"):
            raise graphql.GraphQLError(message, extensions={"code": "ACCESS_DENIED"})
        return resolve(parent, info, **arguments)

    def _throttled(self, requested, available):
        return {"errors": [error("Throttled", "THROTTLED")]} | self._cost(requested, available)

    def _cost(self, requested, available):
        status = {"maximumAvailable": CAPACITY, "currentlyAvailable": int(available), "restoreRate": self.restore_rate}
        return {"extensions": {"cost": {"requestedQueryCost": requested, "throttleStatus": status}}}

    def settings(self):
        return {"kind": "shopify", "url": self.server.url, "key": "client-1", "secret": self.secret}

    def place(self, *, street="90 Church St", paid=True, at=None):
        store = self.store
        order = store.add_order(street, at or datetime.now(UTC) + self._clock_error)
        order["displayFinancialStatus"] = "PAID" if paid else "PENDING"
        store.add_work(order, [store.line("MUG", 2), store.line("SHIRT-S", 1, 0.2, "KILOGRAMS", variantTitle="S")])
        return order["name"]

    def order(self, reference):
        return self.store.orders[f"gid://shopify/Order/{reference.lstrip('#')}"]

    def set_clock(self, *, error_s=0, utc_offset_h=0):
        """Shopify's stamps are in UTC, whatever the shop's zone."""
        self._clock_error = timedelta(seconds=error_s)

    def pay(self, reference):
        self.order(reference)["displayFinancialStatus"] = "PAID"

    def hold(self, reference):
        for work in self._unclosed(reference):
            work["status"] = "ON_HOLD"

    def move(self, reference, street):
        self.order(reference)["shippingAddress"]["address1"] = street

    def add_item(self, reference):
        self.store.add_work(self.order(reference), [self.store.line("MUG")])

    def cancel(self, reference):
        self.order(reference).update(dict.fromkeys(["cancelledAt", "updatedAt"], datetime.now(UTC).isoformat()))
        for work in self._unclosed(reference):
            work["status"] = "CLOSED"

    def delete(self, reference):
        del self.store.orders[self.order(reference)["id"]]

    def ship_by_hand(self, reference):
        everything = [{"fulfillmentOrderId": work["id"]} for work in self._unclosed(reference)]
        self.store.fulfill({"lineItemsByFulfillmentOrder": everything})

    def told(self, reference):
        return self.order(reference)["emails"]

    def shows(self, reference, number):
        standing = [each for each in self.order(reference)["fulfillments"] if each["status"] == "SUCCESS"]
        return any(box["number"] == number for each in standing for box in each["trackingInfo"])

    def is_shipped(self, reference):
        return not self._unclosed(reference) and any(
            each["status"] == "SUCCESS" for each in self.order(reference)["fulfillments"]
        )

    def _unclosed(self, reference):
        return [work for work in self.order(reference)["work"] if work["status"] != "CLOSED"]
