"""Prices for the rows of a page, and the expected total of what Buy would buy. This may ask the providers."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from django.db import transaction

from labels.chunking import chunked
from labels.models import Provider
from labels.money import Money, totals_by_currency
from labels.pricing.offers import Source
from labels.pricing.totals import Price, expected_total, highest_prices, prices_for
from labels.shipment import Shipment
from packages_app.models import Order, OrderStatus
from packages_app.orders.queue.quotes import ShownPrices, quote_key, total_key
from packages_app.orders.queue.selection import Selection
from packages_app.orders.resolving.checking import CheckedOrder, check
from packages_app.orders.resolving.resolver import Resolver
from packages_app.orders.resolving.services import has_rates
from packages_app.packages.locking import lock_references

MAX_PRICED = 1000  # Up to this many orders are all priced.
SAMPLE_SIZE = 300  # Of a longer list, at most this many are priced, and the others count at their average.


@dataclass(frozen=True, slots=True)
class PriceCell:
    order_id: int
    version: int
    price: Price

    @property
    def token(self) -> str:
        quoted = self.price.quoted
        return ShownPrices(quotes={quote_key(self.order_id, self.version): quoted} if quoted else {}).token


@dataclass(frozen=True, slots=True)
class Pricing:
    cells: list[PriceCell]
    totals: list[Money]
    live: int
    earlier: int
    estimated: int  # From an admin's table, or at the average of the others.
    has_rates: bool
    token: str


def price(listed: Selection, to_buy: dict[int, int], on_page: Collection[int]) -> Pricing:
    """`to_buy` gives versions by id. An order that has changed since it was shown gets no price."""
    sample = list(to_buy)[:: math.ceil(len(to_buy) / SAMPLE_SIZE) if len(to_buy) > MAX_PRICED else 1]
    versions = dict(zip(listed.ids, listed.versions, strict=True))
    resolver, checked = Resolver(), list[CheckedOrder]()
    for ids in chunked({*on_page, *sample}):
        orders = [order for order in Order.objects.filter(pk__in=ids) if order.version == versions.get(order.pk)]
        checked += check([order for order in orders if order.status == OrderStatus.OPEN], resolver)
    place = {pk: index for index, pk in enumerate(on_page)}
    checked.sort(key=lambda each: place.get(each.resolved.order.pk, len(place)))
    prices = _price_orders(checked, place)
    _save_quotes([each.resolved.order for each in checked if each.resolved.order.pk in place], prices)

    bought = {pk: each for pk, each in prices.items() if pk in to_buy}
    totals = expected_total(list(bought.values()), len(to_buy))
    key, highest = total_key(to_buy), highest_prices(list(bought.values()))
    quotes = {quote_key(pk, versions[pk]): each.quoted for pk, each in bought.items() if each.quoted}
    sources = Counter(each.source for each in bought.values())
    services = {(each.resolved.provider, each.resolved.service) for each in checked}
    return Pricing(
        cells=[PriceCell(pk, versions[pk], each) for pk, each in prices.items() if pk in place],
        totals=totals,
        live=sources[Source.LIVE],
        earlier=sources[Source.EARLIER],
        estimated=len(to_buy) - sources[Source.LIVE] - sources[Source.EARLIER],
        has_rates=any(has_rates(provider, service) for provider, service in services),
        token=ShownPrices(quotes=quotes, totals={key: totals}, highest={key: highest}).token,
    )


def _price_orders(checked: Sequence[CheckedOrder], on_page: Collection[int]) -> dict[int, Price]:
    boxes = defaultdict[Provider, list[tuple[int, Shipment]]](list)
    for each in checked:
        # The quote for an order that waits for its service tells which services there are.
        if each.problems.keys() <= {"service"} and not each.resolved.provider.adapter.offline:
            boxes[each.resolved.provider] += [(each.resolved.order.pk, shipment) for shipment in each.shipments]
    by_order = defaultdict[int, list[Price]](list)
    for provider, own in boxes.items():
        prices = prices_for([shipment for _pk, shipment in own], provider, sum(pk in on_page for pk, _box in own))
        for (pk, _shipment), box_price in zip(own, prices, strict=True):
            by_order[pk].append(box_price)
    ready = [each.resolved.order.pk for each in checked if not each.problems]
    return {pk: _sum_of(by_order[pk]) for pk in ready}


def _sum_of(boxes: Sequence[Price]) -> Price:
    """An order's price is only as sure as that of its least sure box."""
    totals = totals_by_currency(box.amount for box in boxes if box.amount)
    if len(totals) != 1 or not all(box.amount for box in boxes):
        return Price()
    return Price(totals[0], max((box.source for box in boxes), key=list(Source).index))


def _save_quotes(orders: Sequence[Order], prices: dict[int, Price]) -> None:
    """So that the next page, and the order's panel, can show them at once."""
    changed = [order for order in orders if order.pk in prices and order.quote != prices[order.pk].quoted]
    if changed:
        with transaction.atomic():
            lock_references(exclusive=True)
            for order in changed:
                Order.objects.filter(pk=order.pk, version=order.version).update(quote=prices[order.pk].quoted)
