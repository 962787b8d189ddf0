"""The connector interface. A connector translates calls for one kind of shop, and has no retry or state logic."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from labels.items import Item
from labels.providers.transport import Reply, Transport
from packages_app.imports import SourceState
from packages_app.models import Shop
from packages_app.models.order_details import OrderDetails

TIMEOUT_S = 20  # For one request.


@dataclass(frozen=True, slots=True, kw_only=True)
class ShopOrder:
    """What leaves one place for one buyer. The same order must read the same each time, or it counts as changed."""

    id: str  # Never changes, and is unique in its shop.
    state: SourceState
    details: OrderDetails | None  # None keeps what was last read, as for an order that has ended or was deleted.
    earlier_ids: tuple[str, ...] = ()  # If it is what a partial shipment left over: the ids of the parts before it.


@dataclass(frozen=True, slots=True, kw_only=True)
class Parcel:
    tracking_number: str
    carrier: str
    service: str
    tracking_url: str
    items: tuple[Item, ...] = ()  # What its label was bought for, in all of the order's boxes together.


class Connector:
    """One instance serves one round or one notice. Each method returns, or raises one of `labels.providers.errors`."""

    title: ClassVar[str]
    # What the form that connects a shop says. These may be lazy translations.
    instructions: ClassVar[Sequence[Any]] = ()
    key_label: ClassVar[Any] = "Key"
    secret_label: ClassVar[Any] = "Secret"

    def __init__(self, shop: Shop, before_request: Callable[[], float] = lambda: TIMEOUT_S) -> None:
        """`before_request` gives the seconds that a request may take, or raises if none may be made any more."""
        self.shop = shop
        self._before_request = before_request

    def request(self, method: str, url: str, **options: Any) -> Reply:
        """Every request goes through here. The options are those of `Transport.request`."""
        return Transport(self._before_request()).request(method, url, **options)

    @classmethod
    def check_settings(cls, shop: Shop) -> Mapping[str, str]:
        """Error messages by setting name. Makes no call."""
        return {}

    def check_connection(self) -> str:
        """Read a real order's address, and say what was found. An error says what is missing, in the shop's words."""
        raise NotImplementedError

    def open_orders(self) -> Iterator[Sequence[ShopOrder]]:
        """Every order that is still to ship, a page at a time. An order that a page skips is found in a later round."""
        raise NotImplementedError

    def recent_changes(self) -> Iterable[ShopOrder]:
        """Orders that seem to have changed since the last call, in any state. A long round asks between its pages."""
        return ()

    def read_orders(self, ids: Sequence[str]) -> Iterable[ShopOrder]:
        """Each of these orders, in whatever state. One that is known to be deleted comes back as cancelled.

        Just before buying, those that were yielded count even if the time runs out for the rest.
        """
        raise NotImplementedError

    def numbers_sent(self, order_id: str, numbers: Sequence[str]) -> set[str]:
        """Which of these tracking numbers the buyer has been given."""
        raise NotImplementedError

    def send_tracking(self, order_id: str, new: Sequence[Parcel], earlier: Sequence[Parcel]) -> None:
        """Tell the buyer of the `new` parcels, in one write. They have already been told of the `earlier` ones."""
        raise NotImplementedError

    def complete(self, order_id: str) -> None:
        """Mark an order that is still to ship as shipped, unless `send_tracking` does. It must be safe to repeat."""

    def withdraw(self, order_id: str, voided: Sequence[str], remaining: Sequence[Parcel]) -> None:
        """Take back these tracking numbers, without telling the buyer. It must be safe to repeat."""
        raise NotImplementedError

    def order_url(self, order_id: str) -> str:
        """The order's page in the shop's own admin."""
        return ""
