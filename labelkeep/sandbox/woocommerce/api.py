"""The part of WooCommerce's REST API v3 that Labelkeep uses."""

import json
import math
import re
from collections.abc import Iterable
from urllib.parse import parse_qsl

from labelkeep.sandbox.messages import Reply, Request
from labelkeep.sandbox.woocommerce.store import Json, Store

BASE_PATH = "/wp-json/wc/v3/"
STATUSES = {"any", "trash", "pending", "processing", "on-hold", "completed", "cancelled", "refunded", "failed"}
SORT_FIELDS = {"id": "id", "date": "date_created_gmt", "modified": "date_modified_gmt"}
BARE_AMPERSAND = re.compile(r"&(?!#?\w+;)")


class ApiError(Exception):
    def __init__(self, status: int, code: str, message: str) -> None:
        self.reply = Reply.json(status, {"code": code, "message": message, "data": {"status": status}})


def answer(store: Store, request: Request) -> Reply:
    query, body = dict(parse_qsl(request.query)), json.loads(request.body or "{}")
    match (
        request.method,
        [int(part) if part.isdecimal() else part for part in request.path.removeprefix(BASE_PATH).split("/")],
    ):
        case "GET", ["orders"]:
            return _page(store.orders.values(), query)
        case "GET", ["orders", int(pk)]:
            return _one(_find(store.orders, pk, "shop_order"), query)
        case "PUT", ["orders", int(pk)]:
            order = _find(store.orders, pk, "shop_order")
            store.set_status(pk, body.get("status", order["status"]))
            return _one(order, query)
        case "GET", ["orders", int(pk), "refunds"]:
            _find(store.orders, pk, "order", "Invalid order ID.")
            return _many(store.refunds[pk], query)
        case "GET", ["orders", int(pk), "notes"]:
            _find(store.orders, pk, "order", "Invalid order ID.")
            return _many([note for note in store.notes[pk] if note["customer_note"] or "type" not in query], query)
        case "POST", ["orders", int(pk), "notes"]:
            if "note" not in body:
                raise ApiError(400, "rest_missing_callback_param", "Missing parameter(s): note")
            _find(store.orders, pk, "order", "Invalid order ID.")
            text = BARE_AMPERSAND.sub("&amp;", body["note"])
            return Reply.json(201, store.add_note(pk, text, to_buyer=bool(body.get("customer_note"))))
        case "GET", ["products"]:
            return _page(_products(store, parent_id=0), query)
        case "GET", ["products", int(pk), "variations"]:
            return _page(map(_as_variation, _products(store, parent_id=pk)), query)
        case "GET", ["products", int(pk)]:
            return _one(_product(store, _find(store.products, pk, "product")), query)
        case "GET", ["settings", "products", "woocommerce_weight_unit" as name]:
            return _one({"id": name, "value": store.weight_unit}, query)
    raise ApiError(404, "rest_no_route", "No route was found matching the URL and request method.")


def _find(rows: dict[int, Json], pk: int, kind: str, message: str = "Invalid ID.") -> Json:
    if pk not in rows:
        raise ApiError(404, f"woocommerce_rest_{kind}_invalid_id", message)
    return rows[pk]


def _products(store: Store, parent_id: int) -> list[Json]:
    return [_product(store, each) for each in store.products.values() if each["parent_id"] == parent_id]


def _product(store: Store, product: Json) -> Json:
    weight = product["weight"] or store.products.get(product["parent_id"], product)["weight"]
    return product | {"weight": weight, "shipping_required": not product["virtual"]}


def _as_variation(product: Json) -> Json:
    named = product | {"name": ", ".join(each["option"] for each in product["attributes"])}
    return {name: value for name, value in named.items() if name != "shipping_required"}


def _page(rows: Iterable[Json], query: dict[str, str]) -> Reply:
    """Pages go by offset, so a row that leaves the list makes the next page skip one."""
    size, statuses = int(query.get("per_page", 10)), set(query.get("status", "any").split(","))
    for name, is_valid in {"per_page": 1 <= size <= 100, "status": statuses <= STATUSES}.items():
        if not is_valid:
            raise ApiError(400, "rest_invalid_param", f"Invalid parameter(s): {name}")
    wanted = {int(pk) for pk in query.get("include", "").split(",") if pk}
    found = [
        row
        for row in rows
        if (row["status"] != "trash" if "any" in statuses else row["status"] in statuses)
        and (not wanted or row["id"] in wanted)
    ]
    sort_field = SORT_FIELDS[query.get("orderby", "date")]
    found.sort(key=lambda row: (row.get(sort_field, ""), row["id"]), reverse=query.get("order") != "asc")
    start = (int(query.get("page", 1)) - 1) * size
    total = len(found) if start < len(found) else 0
    headers = {"X-WP-Total": str(total), "X-WP-TotalPages": str(math.ceil(total / size))}
    return _many(found[start : start + size], query, headers)


def _many(rows: Iterable[Json], query: dict[str, str], headers: dict[str, str] | None = None) -> Reply:
    return Reply(200, json.dumps([_fields(row, query) for row in rows]).encode(), headers=headers or {})


def _one(row: Json, query: dict[str, str]) -> Reply:
    return Reply.json(200, _fields(row, query))


def _fields(row: Json, query: dict[str, str]) -> Json:
    return {name: row[name] for name in query["_fields"].split(",") if name in row} if "_fields" in query else row
