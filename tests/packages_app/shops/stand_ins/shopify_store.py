"""A Shopify shop's orders, held in the shapes of its API, and the resolvers that read and change them."""

import itertools
from datetime import UTC, datetime, timedelta

ACTIONS = {"OPEN": ["CREATE_FULFILLMENT"], "IN_PROGRESS": ["CREATE_FULFILLMENT"], "ON_HOLD": ["RELEASE_HOLD"]}
ADDRESS = {"name": "Ada Quill", "city": "New York", "provinceCode": "NY", "zip": "10007", "countryCodeV2": "US"}
SCOPES = ["read_orders", "read_locations", "write_merchant_managed_fulfillment_orders"]


def page(rows, first, after=None):
    assert first <= 250
    rest = [row for row in rows if not after or row["serial"] > int(after)]
    nodes = rest[:first]
    cursor = str(nodes[-1]["serial"]) if nodes else None
    return {"nodes": nodes, "pageInfo": {"hasNextPage": len(rest) > first, "endCursor": cursor}}


def refusal(message):
    return {"fulfillment": None, "userErrors": [{"message": message}]}


class Store:
    def __init__(self):
        self.orders, self.work, self.fulfillments = {}, {}, {}
        self.scopes = list(SCOPES)
        self._serials = itertools.count(1001)
        self._seconds = itertools.count()

    def _new(self, kind, **fields):
        serial = next(self._serials)
        return {"__typename": kind, "id": f"gid://shopify/{kind}/{serial}", "serial": serial} | fields

    def _next_second(self):
        return (datetime(2027, 1, 1, tzinfo=UTC) + timedelta(seconds=next(self._seconds))).isoformat()

    def line(self, sku, quantity=1, weight=400, unit="GRAMS", **fields):
        price = {"shopMoney": {"amount": "12.50", "currencyCode": "USD"}}
        defaults = {
            "sku": sku,
            "productTitle": sku.title(),
            "remainingQuantity": quantity,
            "requiresShipping": True,
            "weight": weight and {"value": weight, "unit": unit},
            "lineItem": self._new("LineItem", discountedUnitPriceAfterAllDiscountsSet=price),
        }
        return self._new("FulfillmentOrderLineItem", **defaults | fields)

    def add_order(self, street, at=None):
        order = self._new("Order", test=False, tags=[], email="ada@example.com", work=[], emails=[], localized=[])
        order |= {
            "name": f"#{order['serial']}",
            "createdAt": (at or datetime.now(UTC)).astimezone(UTC).isoformat(),
            "displayFinancialStatus": "PAID",
            "paymentGatewayNames": ["shopify_payments"],
            "risk": {"recommendation": "ACCEPT"},
            "shippingAddress": ADDRESS | {"address1": street},
            "localizedFields": lambda info, **arguments: {"nodes": order["localized"]},
            "fulfillments": [],
            "fulfillmentOrders": lambda info, first, after=None, **rest: page(order["work"], first, after),
        }
        order["updatedAt"] = order["createdAt"]
        self.orders[order["id"]] = order
        return order

    def add_work(self, order, lines, location=1, status="OPEN", method="SHIPPING"):
        work = self._new("FulfillmentOrder", orderId=order["id"], status=status, lines=lines, location=location)
        work |= {
            "supportedActions": lambda info: [{"action": action} for action in ACTIONS.get(work["status"], [])],
            "deliveryMethod": {"methodType": method},
            "assignedLocation": {"name": f"Depot {location}", "location": {"id": f"gid://shopify/Location/{location}"}},
            "lineItems": lambda info, first, after=None, **rest: page(lines, first, after),
        }
        order["work"].append(work)
        self.work[work["id"]] = work
        return work

    def root(self):
        return {
            "shop": {"name": "Quill & Co"},
            "currentAppInstallation": {"accessScopes": [{"handle": scope} for scope in self.scopes]},
            "nodes": lambda info, ids: [self.orders.get(each) for each in ids],
            "order": lambda info, id: self.orders.get(id),
            "orders": lambda info, first, **given: page(self._latest(given["sortKey"]), first),
            "fulfillmentOrder": lambda info, id: self.work.get(id),
            "fulfillmentOrders": lambda info, first, after=None, **rest: page(self._open_work(), first, after),
            "fulfillmentCreate": lambda info, fulfillment, **rest: self.fulfill(fulfillment),
            "fulfillmentTrackingInfoUpdate": lambda info, **given: self.track(
                self.fulfillments[given["fulfillmentId"]], given["trackingInfoInput"], given.get("notifyCustomer")
            ),
            "fulfillmentCancel": lambda info, id: self.cancel_fulfillment(self.fulfillments[id]),
        }

    def _latest(self, sort_key):
        field = {"ID": "serial", "UPDATED_AT": "updatedAt"}[sort_key]
        return sorted(self.orders.values(), key=lambda order: order[field], reverse=True)

    def _open_work(self):
        return [each for each in self.work.values() if each["status"] != "CLOSED" and each["orderId"] in self.orders]

    def fulfill(self, given):
        chosen, taken = [], []
        for each in given["lineItemsByFulfillmentOrder"]:
            work = self.work[each["fulfillmentOrderId"]]
            if work["status"] not in ("OPEN", "IN_PROGRESS"):
                status = work["status"].lower()
                return refusal(f"Fulfillment order {work['serial']} has an unfulfillable status= {status}.")
            lines = {line["id"]: line for line in work["lines"]}
            everything = [{"id": pk, "quantity": line["remainingQuantity"]} for pk, line in lines.items()]
            taken += [(lines[x["id"]], x["quantity"]) for x in each.get("fulfillmentOrderLineItems") or everything]
            chosen.append(work)
        if any(quantity > line["remainingQuantity"] for line, quantity in taken):
            return refusal("Invalid fulfillment order line item quantity requested.")
        [(order_id, location)] = {(work["orderId"], work["location"]) for work in chosen}
        for line, quantity in taken:
            line["remainingQuantity"] -= quantity
        for work in chosen:
            work["status"] = "IN_PROGRESS" if any(line["remainingQuantity"] for line in work["lines"]) else "CLOSED"
        made = self._new("Fulfillment", status="SUCCESS", order=self.orders[order_id], taken=taken, place=location)
        made |= {
            "location": chosen[0]["assignedLocation"]["location"],
            "requiresShipping": any(line["requiresShipping"] for line, _quantity in taken),
        }
        made["createdAt"] = made["updatedAt"] = self._next_second()
        made["order"]["fulfillments"].append(made)
        self.fulfillments[made["id"]] = made
        return self.track(made, given.get("trackingInfo", {}), given.get("notifyCustomer"))

    def track(self, fulfillment, tracking, notify):
        numbers = tracking.get("numbers", [])
        fulfillment["trackingInfo"] = [
            {"company": tracking.get("company"), "number": number, "url": url}
            for number, url in itertools.zip_longest(numbers, tracking.get("urls", []))
        ]
        if notify:
            fulfillment["order"]["emails"].append(" ".join(numbers))
        return {"fulfillment": fulfillment, "userErrors": []}

    def cancel_fulfillment(self, fulfillment):
        """It keeps its numbers, and its lines return in a new fulfillment order."""
        if fulfillment["status"] != "CANCELLED":
            fulfillment.update(status="CANCELLED", updatedAt=self._next_second())
            lines = [
                line | self._new("FulfillmentOrderLineItem", remainingQuantity=quantity)
                for line, quantity in fulfillment["taken"]
            ]
            self.add_work(fulfillment["order"], lines, fulfillment["place"])
        return {"fulfillment": fulfillment, "userErrors": []}
