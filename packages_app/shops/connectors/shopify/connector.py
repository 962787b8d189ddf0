"""The Shopify connector."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import TypeVar
from urllib.parse import urlsplit

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from labels.chunking import chunked
from labels.providers.errors import AccountTrouble, NotProcessed, Refused
from packages_app.models import Shop
from packages_app.shops.connectors.base import Connector, Parcel, ShopOrder
from packages_app.shops.connectors.shopify import operations, replies
from packages_app.shops.connectors.shopify.client import Client
from packages_app.shops.connectors.shopify.fulfilling import packed_lines, tracking_input, tracking_of
from packages_app.shops.connectors.shopify.orders import missing_order, recipient_of, shop_order
from packages_app.shops.connectors.shopify.parts import (
    HELD_STATUSES,
    READY_STATUSES,
    Part,
    PartId,
    all_parts,
    open_parts,
)
from packages_app.validation.text import clean_text

T = TypeVar("T")

SCOPES = (
    "read_orders",
    "read_locations",
    "read_merchant_managed_fulfillment_orders",
    "write_merchant_managed_fulfillment_orders",
)
LOOPBACK_HOSTS = ("127.0.0.1", "::1", "localhost")


class ShopifyConnector(Connector):
    title = "Shopify"
    instructions = (
        gettext_lazy("The URL is the shop’s own address at Shopify, such as https://your-shop.myshopify.com."),
        gettext_lazy("In Shopify’s Dev Dashboard, create an app in the organization that owns the shop."),
        gettext_lazy(
            "Give it the scopes read_orders, read_locations, read_merchant_managed_fulfillment_orders and "
            "write_merchant_managed_fulfillment_orders. Add read_all_orders if orders may wait over 60 days."
        ),
        gettext_lazy(
            "Under Settings > Access requests, turn on protected customer data, with name, address, phone and email."
        ),
        gettext_lazy(
            "Install the app in the shop, and copy its client ID and secret. "
            "For an older app, leave the client ID empty and paste its access token."
        ),
    )
    key_label = gettext_lazy("Client ID")
    secret_label = gettext_lazy("Client secret or access token")

    _looked_up: Part | None = None
    _changes_read: frozenset[replies.Change] = frozenset()

    @cached_property
    def _client(self) -> Client:
        return Client(self.shop, self.request, self._before_request)

    @classmethod
    def check_settings(cls, shop: Shop) -> Mapping[str, str]:
        url, problems = urlsplit(shop.url), {}
        is_shopify = url.scheme == "https" and (url.hostname or "").endswith(".myshopify.com")
        if url.path.strip("/") or not (is_shopify or url.hostname in LOOPBACK_HOSTS):
            problems["url"] = _("Enter the shop’s address at Shopify, such as https://your-shop.myshopify.com.")
        if not shop.secret:
            problems["secret"] = _("Enter the client secret, or an access token.")
        elif not shop.key and shop.secret.startswith("shpss_"):
            problems["key"] = _("A client secret needs its client ID.")
        return problems

    def check_connection(self) -> str:
        info = self._client.read(operations.SHOP, replies.ShopInfo)
        granted = {scope.handle for scope in info.scopes}
        granted |= {scope.replace("write_", "read_") for scope in granted}
        if missing := [scope for scope in SCOPES if scope not in granted]:
            raise AccountTrouble(_("The app lacks these scopes: %(scopes)s.") % {"scopes": ", ".join(missing)})
        latest = self._client.read(operations.LATEST_ORDERS, replies.LatestOrders, first=operations.ORDERS_PER_QUERY)
        orders = self._read(each.id for each in latest.orders).values()
        names = {"shop": clean_text(info.name), "version": self._client.served_version}
        if order := next((each for each in orders if recipient_of(each).street1), None):
            names |= {"order": clean_text(order.name), "city": recipient_of(order).city}
            found = _("Connected to %(shop)s. Order %(order)s goes to %(city)s.") % names
        elif any(map(open_parts, orders)):
            raise AccountTrouble(
                _("Shopify gave orders without addresses. Turn on protected customer data for the app.")
            )
        else:
            found = _("Connected to %(shop)s. It has no recent order to ship, so no address could be read.") % names
        if self._client.served_version != operations.API_VERSION:
            found += " " + _("Shopify now answers with API version %(version)s. Update Labelkeep.") % names
        return found

    def open_orders(self) -> Iterator[Sequence[ShopOrder]]:
        for orders in self._read_slowly(self._open_order_ids()):
            yield [shop_order(part, is_test_shop=self.shop.test) for order in orders for part in open_parts(order)]

    def recent_changes(self) -> Iterator[ShopOrder]:
        latest = self._client.read(operations.LATEST_CHANGES, replies.LatestChanges).orders
        for orders in self._read_slowly([each.id for each in latest if each not in self._changes_read]):
            yield from (shop_order(part, is_test_shop=self.shop.test) for order in orders for part in all_parts(order))
        self._changes_read = frozenset(latest)

    def read_orders(self, ids: Sequence[str]) -> Iterator[ShopOrder]:
        for part_ids in chunked(map(PartId.parse, ids), operations.ORDERS_PER_QUERY):
            orders = self._read(each.order_id for each in part_ids)
            for each in part_ids:
                order = orders.get(each.order_id)
                yield shop_order(Part(each, order), is_test_shop=self.shop.test) if order else missing_order(each)

    def numbers_sent(self, order_id: str, numbers: Sequence[str]) -> set[str]:
        part = self._looked_up = self._part(order_id)
        return {number for each in (part.fulfillments if part else ()) for number in each.numbers} & set(numbers)

    def send_tracking(self, order_id: str, new: Sequence[Parcel], earlier: Sequence[Parcel]) -> None:
        # The write follows the look-up at once, so that a wait for points cannot outlast the notice's settle time.
        part, self._looked_up = self._looked_up, None
        if part is None or str(part.id) != order_id:
            part = self._part(order_id)
        if part is None:
            raise Refused(_("Shopify no longer shows this order."))
        if part.order.cancelled_at:
            raise Refused(_("The order was cancelled in the shop."))
        boxes = list(map(tracking_of, new))
        # One box can hold the parts of two locations, and its buyer hears of it once.
        known = {number for each in part.order.fulfillments if each.stands for number in each.numbers}
        notify = any(box.number not in known for box in boxes)
        told = {parcel.tracking_number for parcel in earlier}
        existing = next((each for each in part.fulfillments if each.numbers & told), None)
        if not existing and (lines := packed_lines(part, new)):
            fulfillment = {"lineItemsByFulfillmentOrder": lines, "trackingInfo": tracking_input(boxes)}
            self._client.write(operations.CREATE_FULFILLMENT, fulfillment=fulfillment | {"notifyCustomer": notify})
        elif target := existing or part.fulfillment:
            self._replace_tracking(target, [*(box for box in target.tracking_info if box.number), *boxes], notify)
        else:
            raise Refused(_("Nothing that is in the box is left to fulfill in Shopify."))

    def withdraw(self, order_id: str, voided: Sequence[str], remaining: Sequence[Parcel]) -> None:
        part = self._part(order_id)
        for fulfillment in part.fulfillments if part else ():
            if fulfillment.numbers.isdisjoint(voided):
                continue
            if kept := [box for box in fulfillment.tracking_info if box.number and box.number not in voided]:
                self._replace_tracking(fulfillment, kept, notify=False)
            else:
                self._client.write(operations.CANCEL_FULFILLMENT, id=fulfillment.id)

    def order_url(self, order_id: str) -> str:
        return f"{self.shop.url.rstrip('/')}/admin/orders/{PartId.parse(order_id).order}"

    def _replace_tracking(self, target: replies.Fulfillment, boxes: list[replies.Tracking], notify: bool) -> None:
        self._client.write(operations.UPDATE_TRACKING, id=target.id, tracking=tracking_input(boxes), notify=notify)

    def _open_order_ids(self) -> list[str]:
        ids: dict[str, None] = {}
        cursor = None
        while True:
            page = self._client.read(operations.OPEN_WORK, replies.OpenWork, after=cursor).fulfillment_orders
            ids |= dict.fromkeys(each.order_id for each in page.nodes)
            if not page.has_next:
                return list(ids)
            cursor = _next_cursor(page, cursor)
            self._client.let_points_recover()

    def _read_slowly(self, order_ids: Sequence[str]) -> Iterator[list[replies.Order]]:
        for ids in chunked(order_ids, operations.ORDERS_PER_QUERY):
            self._client.let_points_recover()
            yield [order for order in self._read(ids).values() if self.shop.test or not order.test]

    def _part(self, order_id: str) -> Part | None:
        part_id = PartId.parse(order_id)
        order = self._read([part_id.order_id]).get(part_id.order_id)
        return Part(part_id, order) if order else None

    def _read(self, order_ids: Iterable[str]) -> dict[str, replies.Order]:
        """Those that Shopify shows, with all their fulfillment orders and every line that may still ship."""
        found = {}
        for ids in chunked(list(dict.fromkeys(order_ids)), operations.ORDERS_PER_QUERY):
            for order in filter(None, self._client.read(operations.ORDERS, replies.Orders, ids=ids).nodes):
                work, query = order.fulfillment_orders, operations.MORE_FULFILLMENT_ORDERS
                self._read_rest(work, query, replies.NextPage[replies.FulfillmentOrder], order.id)
                for each in work.nodes:
                    if each.status in READY_STATUSES + HELD_STATUSES:
                        self._read_rest(each.line_items, operations.MORE_LINES, replies.NextPage[replies.Line], each.id)
                found[order.id] = order
        return found

    def _read_rest(self, first: replies.Page[T], query: str, shape: type[replies.NextPage[T]], parent_id: str) -> None:
        page, cursor = first, None
        while page.has_next:
            cursor = _next_cursor(page, cursor)
            page = self._client.read(query, shape, id=parent_id, after=cursor).page
            first.nodes += page.nodes


def _next_cursor(page: replies.Page[T], previous: str | None) -> str:
    if not page.cursor or page.cursor == previous:
        raise NotProcessed(_("Shopify’s reply could not be read."))
    return page.cursor
