"""Orders are read from the REST API. Tracking goes back as a customer note, and then the order is completed."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import count

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from labels.chunking import chunked
from labels.providers.errors import AccountTrouble, NotProcessed, Refused
from labels.providers.json_values import Json, as_dicts, as_text
from packages_app.imports import SourceState
from packages_app.models import Shop
from packages_app.orders.statuses import ENDED_STATES
from packages_app.shops.connectors.base import Connector, Parcel, ShopOrder
from packages_app.shops.connectors.woocommerce import notes, orders
from packages_app.shops.connectors.woocommerce.catalog import TRUST_S, Catalog, key_of
from packages_app.shops.connectors.woocommerce.client import PER_PAGE, Client, Deleted
from packages_app.shops.connectors.woocommerce.texts import plain


class WooCommerceConnector(Connector):
    title = "WooCommerce"
    instructions = (
        gettext_lazy("In WordPress, open WooCommerce > Settings > Advanced > REST API, and choose Add key."),
        gettext_lazy("Pick a user who may manage the shop, set Permissions to Read/Write, and generate the key."),
        gettext_lazy("Copy the consumer key and the consumer secret here. The URL is that of the shop’s home page."),
    )
    key_label = gettext_lazy("Consumer key")
    secret_label = gettext_lazy("Consumer secret")

    @cached_property
    def _client(self) -> Client:
        return Client(self.shop, self.request)

    @cached_property
    def _catalog(self) -> Catalog:
        return Catalog(self._client, self.shop.pk, self.shop.url)

    @classmethod
    def check_settings(cls, shop: Shop) -> Mapping[str, str]:
        problems = {}
        if not shop.key.startswith("ck_"):
            problems["key"] = _("A consumer key starts with ck_.")
        if not shop.secret.startswith("cs_"):
            problems["secret"] = _("A consumer secret starts with cs_.")
        if "/wp-json" in shop.url or "/wp-admin" in shop.url:
            problems["url"] = _("Give the URL of the shop’s home page, without wp-admin or wp-json.")
        return problems

    def check_connection(self) -> str:
        latest = self._client.get_list("orders", per_page=10, _fields=orders.FIELDS)
        self._catalog.weight_unit()
        self._client.get_list("products", per_page=1, _fields="id")
        self._check_may_write()
        for order in latest:
            if (address := orders.recipient_of(order)).street1:
                found = {"number": plain(order.get("number")), "city": address.city}
                return _("The key can read and write. Order %(number)s has an address in %(city)s.") % found
        return _("The key can read and write. No recent order has an address to read.")

    def _check_may_write(self) -> None:
        """WooCommerce checks a key's permissions before it looks for the order, and no order has the id 0."""
        try:
            with suppress(Refused):
                self._client.write("POST", "orders/0/notes", {})
        except AccountTrouble as error:
            advice = _("Tracking cannot be sent. Set the key’s Permissions to Read/Write.")
            raise AccountTrouble(f"{error} {advice}") from error

    def open_orders(self) -> Iterator[Sequence[ShopOrder]]:
        previous: list[Json] = []
        for page in count(1):
            listed = self._list(status=orders.OPEN_STATUSES, page=page)
            if listed and listed == previous:
                raise NotProcessed(_("The shop gives the same page of orders again and again."))
            yield list(self._translate(listed, trust_s=0))
            if len(listed) < PER_PAGE:
                return
            previous = listed

    def read_orders(self, ids: Sequence[str]) -> Iterator[ShopOrder]:
        for chunk in chunked(ids, PER_PAGE):
            listed = self._list(include=",".join(chunk)) if len(chunk) > 1 else []
            found = {as_text(order["id"]): order for order in listed}
            # Lists leave out what is in the trash.
            yield from self._translate([found.get(pk) or self._read(pk) for pk in chunk], trust_s=TRUST_S)

    def _list(self, **query: object) -> list[Json]:
        listed = self._client.get_list("orders", orderby="id", order="asc", _fields=orders.FIELDS, **query)
        return [order for order in listed if order.get("id")]

    def _read(self, order_id: str, fields: str = orders.FIELDS) -> Json:
        try:
            return self._client.get(f"orders/{order_id}", _fields=fields)
        except Deleted:
            return {"id": order_id, "status": "trash"}

    def _translate(self, read: Sequence[Json], *, trust_s: float) -> Iterator[ShopOrder]:
        """Orders that have ended come first, since they need no further request."""
        live = []
        for order in read:
            if (state := orders.state_of(order)) in ENDED_STATES:
                yield ShopOrder(id=as_text(order["id"]), state=state, details=None)
            else:
                live.append(order)
        if live:
            keys = {key_of(line) for order in live for line in as_dicts(order.get("line_items"))}
            products = self._catalog.products(keys, trust_s=trust_s)
            yield from (orders.shop_order(order, products, self._catalog.refunded(order)) for order in live)

    def numbers_sent(self, order_id: str, numbers: Sequence[str]) -> set[str]:
        return notes.numbers_in(self._notes(order_id, to_buyer=True), numbers)

    def send_tracking(self, order_id: str, new: Sequence[Parcel], earlier: Sequence[Parcel]) -> None:
        body = {"note": notes.tracking_note(new), "customer_note": True}
        self._client.write("POST", f"orders/{order_id}/notes", body)

    def complete(self, order_id: str) -> None:
        self._change_status(order_id, SourceState.TO_SHIP, "completed")

    def withdraw(self, order_id: str, voided: Sequence[str], remaining: Sequence[Parcel]) -> None:
        """An e-mail cannot be taken back. The staff get a note, and an order with no parcel left is opened again."""
        with suppress(Deleted):
            noted = notes.numbers_in(self._notes(order_id, to_buyer=False), voided)
            if text := "\n".join(notes.voided_note(number) for number in voided if number not in noted):
                self._client.write("POST", f"orders/{order_id}/notes", {"note": text, "customer_note": False})
            if not remaining:
                self._change_status(order_id, SourceState.SHIPPED, "processing")

    def _notes(self, order_id: str, *, to_buyer: bool) -> list[Json]:
        listed = self._client.get_list(f"orders/{order_id}/notes")  # This list has no pages.
        return [note for note in listed if bool(note.get("customer_note")) == to_buyer]

    def _change_status(self, order_id: str, expected: SourceState, status: str) -> None:
        """WooCommerce would complete even a cancelled order, so the status is read at the last moment."""
        if orders.state_of(self._read(order_id, "id,status")) == expected:
            self._client.write("PUT", f"orders/{order_id}", {"status": status})

    def order_url(self, order_id: str) -> str:
        """Shops with the newer order storage redirect from here."""
        return f"{self.shop.url.rstrip('/')}/wp-admin/post.php?post={order_id}&action=edit"
