"""The shop's products and orders, kept in the form in which its API gives them, and the e-mails that buyers got."""

import itertools
import threading
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from typing import Any

Json = dict[str, Any]

ADDRESS_FIELDS = "first_name last_name company address_1 address_2 city state postcode country phone".split()  # noqa: SIM905


@dataclass(frozen=True, slots=True)
class Email:
    order_id: int
    kind: str  # "note" or "completed"
    text: str = ""


class Store:
    def __init__(self) -> None:
        self.lock = threading.RLock()
        self.products: dict[int, Json] = {}
        self.orders: dict[int, Json] = {}
        self.notes = defaultdict[int, list[Json]](list)
        self.refunds = defaultdict[int, list[Json]](list)
        self.emails: list[Email] = []
        self.weight_unit = "kg"
        self.clock_error = timedelta()
        self.utc_offset = timedelta()
        self._ids = itertools.count(1001)
        self._line_ids = itertools.count(1)

    def now(self) -> datetime:
        return datetime.now(UTC) + self.clock_error

    def stamps(self, *names: str, at: datetime | None = None) -> Json:
        utc = (at or self.now()).replace(tzinfo=None, microsecond=0)
        times = {"": utc + self.utc_offset, "_gmt": utc}
        return {f"date_{name}{zone}": time.isoformat() for name in names for zone, time in times.items()}

    def add_product(
        self, name: str, sku: str = "", weight: str = "", *, price: str = "10.00", parent_id: int = 0, **fields: Any
    ) -> int:
        """With a `parent_id` it is a variation, and its `attributes` are each a `name` and an `option`."""
        with self.lock:
            pk = fields.get("id") or next(self._ids)
            self.products[pk] = {
                "id": pk,
                "type": "variation" if parent_id else "simple",
                "status": "publish",
                "name": name,
                "sku": sku,
                "weight": weight,
                "price": price,
                "parent_id": parent_id,
                "virtual": False,
                "attributes": [],
                "dimensions": {"length": "", "width": "", "height": ""},
            }
            if parent_id:
                self.products[parent_id]["type"] = "variable"
            self.edit_product(pk, **fields)
            return pk

    def edit_product(self, pk: int, **fields: Any) -> None:
        with self.lock:
            product = self.products[pk]
            product |= fields | self.stamps("modified")
            if product["parent_id"]:
                self.edit_product(product["parent_id"])

    def delete_product(self, pk: int) -> None:
        with self.lock:
            del self.products[pk]
            for line in (line for order in self.orders.values() for line in order["line_items"]):
                if line["product_id"] == pk:
                    line |= {"product_id": 0, "sku": None}

    def place(
        self,
        quantities: Mapping[int, int],
        address: Mapping[str, str],
        *,
        email: str = "buyer@example.com",
        at: datetime | None = None,
        **fields: Any,
    ) -> Json:
        """`quantities` are by the id of a product or a variation. `fields` replace the order's own."""
        shipping = dict.fromkeys(ADDRESS_FIELDS, "") | dict(address)
        with self.lock:
            pk = fields.get("id") or next(self._ids)
            lines = [self.line(product_id, quantity) for product_id, quantity in quantities.items()]
            order = {
                "id": pk,
                "number": str(pk),
                "status": "processing",
                "currency": "USD",
                "total": f"{sum(Decimal(line['total']) for line in lines):.2f}",
                "billing": shipping | {"email": email},
                "shipping": shipping,
                "line_items": lines,
                "shipping_lines": [{"method_id": "flat_rate", "method_title": "Flat rate"}],
                "refunds": [],
                "meta_data": [],
                "customer_note": "",
                "date_paid": None,
                "date_completed": None,
            }
            is_paid = fields.get("status", "processing") == "processing"
            self.orders[pk] = order | self.stamps("created", "modified", *["paid"] * is_paid, at=at) | fields
            return self.orders[pk]

    def line(self, product_id: int, quantity: int) -> Json:
        product = self.products[product_id]
        total = f"{Decimal(product['price']) * quantity:.2f}"
        return {
            "id": next(self._line_ids),
            "name": product["name"],
            "sku": product["sku"],
            "product_id": product["parent_id"] or product_id,
            "variation_id": product_id if product["parent_id"] else 0,
            "quantity": quantity,
            "subtotal": total,
            "total": total,
            "meta_data": [_meta(each["name"].lower(), each["option"], each["name"]) for each in product["attributes"]],
        }

    def set_status(self, pk: int, status: str) -> None:
        """Any status may follow any other. Each change to `completed` e-mails the buyer."""
        with self.lock:
            order = self.orders[pk]
            if status == "completed" != order["status"]:
                order |= self.stamps("completed")
                self.emails.append(Email(pk, "completed"))
            order |= {"status": status} | self.stamps("modified")

    def add_note(self, pk: int, text: str, *, to_buyer: bool) -> Json:
        with self.lock:
            note = {"id": next(self._line_ids), "note": text, "customer_note": to_buyer} | self.stamps("created")
            self.notes[pk].insert(0, note)
            if to_buyer:
                self.emails.append(Email(pk, "note", text))
            return note

    def refund(self, pk: int, line_id: int, quantity: int) -> None:
        """The order's line keeps its quantity."""
        with self.lock:
            line = next(line for line in self.orders[pk]["line_items"] if line["id"] == line_id)
            total = f"{-Decimal(line['total']) * quantity / line['quantity']:.2f}"
            changes = {"quantity": -quantity, "subtotal": total, "total": total, "id": next(self._line_ids)}
            meta = [_meta("_refunded_item_id", str(line_id))]
            refund = {"id": next(self._ids), "line_items": [line | changes | {"meta_data": meta}]}
            self.refunds[pk].insert(0, refund)
            self.orders[pk]["refunds"].insert(0, {"id": refund["id"], "total": total})


def _meta(key: str, value: str, display_key: str = "") -> Json:
    return {"key": key, "value": value, "display_key": display_key or key, "display_value": value}
