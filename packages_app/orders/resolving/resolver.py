"""Working out how an order would be shipped, and where each value comes from.

The first of these that gives a value decides: a person, the order's source, the last rule that applies, the products
or the shipping method, and the defaults.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from decimal import ROUND_UP, Decimal
from enum import StrEnum
from functools import cached_property
from typing import Any, TypeVar

from django.utils.translation import gettext as _

from labels.items import Item
from labels.models import Provider
from labels.money import CENT, Money, currency_of, totals_by_currency
from labels.options import NO_OPTION, NO_OPTIONS, DutyPayer, Packaging, ShipmentOptions, Signature
from packages_app.models import BoxPreset, Order, Product, Rule, Sender
from packages_app.models.order import gift_message_of
from packages_app.models.order_details import OrderDetails
from packages_app.orders.resolving import catalog
from packages_app.orders.resolving.conditions import OrderFacts, hold_for
from packages_app.orders.resolving.services import MethodServices
from packages_app.packages.registration import default_provider, default_sender
from packages_app.validation import clean_address

T = TypeVar("T")


class Origin(StrEnum):
    """Where a value came from, if not from a `Rule`."""

    PERSON = "person"
    SOURCE = "source"
    PRODUCTS = "products"
    METHOD = "method"
    DEFAULT = "default"


@dataclass(frozen=True, slots=True, kw_only=True)
class Defaults:
    """For the orders that nothing else gives a value."""

    provider: Provider | None = None
    sender: Sender | None = None
    service: str = ""
    weight_g: int | None = None


@dataclass(slots=True, kw_only=True)
class ResolvedOrder:
    order: Order
    details: OrderDetails
    combined: Sequence[Order]  # The other orders that go in its box.
    items: list[Item]  # Theirs too, completed from the products.
    rules: list[Rule]  # Those that apply.
    provider: Provider
    sender: Sender
    box: BoxPreset | None = None
    service: str = ""
    weight_g: int | None = None
    options: ShipmentOptions = NO_OPTIONS
    origins: dict[str, Origin | Rule] = field(default_factory=dict)  # By the path of the detail.
    problems: dict[str, str] = field(default_factory=dict)

    @property
    def references(self) -> str:
        return ", ".join(filter(None, (each.reference for each in (self.order, *self.combined))))

    @property
    def note(self) -> str:
        return "\n".join(filter(None, (each.details.note for each in (self.order, *self.combined))))

    @property
    def gift_message(self) -> str:
        return gift_message_of((self.order, *self.combined))

    @property
    def insured_currency(self) -> str:
        details = self.details
        known = (each.currency for each in (details.insurance, details.value, *details.items) if each and each.currency)
        return next(known, "") or currency_of(self.sender.address.country)

    def choose(self, path: str) -> object:
        """The value that a person, the source or a rule gave this detail, if any did."""
        if own := getattr(self.details, path):
            self.origins[path] = Origin.PERSON if path in self.order.edits else Origin.SOURCE
            return own
        if rule := next((rule for rule in reversed(self.rules) if getattr(rule, path)), None):
            self.origins[path] = rule
            return getattr(rule, path)
        self.origins[path] = Origin.DEFAULT
        return None


class Resolver:
    """Reads the rules and settings once, so use a new one for each request or job. `rules` replaces the saved ones."""

    def __init__(self, defaults: Defaults | None = None, rules: Sequence[Rule] | None = None) -> None:
        self.defaults = defaults or Defaults()
        self.provider = self.defaults.provider or default_provider()
        self.sender = self.defaults.sender or default_sender()
        self.rules = list(Rule.objects.filter(is_active=True) if rules is None else rules)
        self.methods = MethodServices(self.defaults.service)

    @cached_property
    def _providers(self) -> dict[int, Provider]:
        return Provider.objects.in_use().in_bulk()

    @cached_property
    def _senders(self) -> dict[int, Sender]:
        return Sender.objects.in_bulk()

    @cached_property
    def _boxes(self) -> dict[int, BoxPreset]:
        return BoxPreset.objects.in_bulk()

    def resolve(self, orders: Sequence[Order], combined: Mapping[int, Sequence[Order]]) -> list[ResolvedOrder]:
        """`combined` gives the orders that go in each one's box, by its id."""
        members = [combined.get(order.pk, ()) for order in orders]
        details = [[each.details for each in (order, *others)] for order, others in zip(orders, members, strict=True)]
        products = catalog.products_for(item for group in details for each in group for item in each.items)
        return [self._resolve(*each, products) for each in zip(orders, members, details, strict=True)]

    def _resolve(
        self, order: Order, combined: Sequence[Order], group: list[OrderDetails], products: Mapping[str, Product]
    ) -> ResolvedOrder:
        items = [[catalog.completed(item, products) for item in each.items] for each in group]
        resolved = ResolvedOrder(
            order=order,
            details=group[0],
            combined=combined,
            items=[item for own in items for item in own],
            rules=[],
            provider=self.provider,
            sender=self.sender,
        )
        is_packed = self._weigh(resolved, group, items)
        if self.rules:
            facts = self._facts(resolved, group)
            resolved.rules = [rule for rule in self.rules if hold_for(rule.conditions, facts)]
        if pk := resolved.choose("provider_id"):
            resolved.provider = _find(self._providers, pk, resolved, "provider") or self.provider
        if pk := resolved.choose("sender_id"):
            resolved.sender = _find(self._senders, pk, resolved, "sender") or self.sender
        if pk := resolved.choose("box_id"):
            resolved.box = _find(self._boxes, pk, resolved, "box")
        if resolved.weight_g and resolved.box and not is_packed:
            resolved.weight_g += resolved.box.weight_g
        self._choose_service(resolved)
        _choose_options(resolved, group)
        return resolved

    def _weigh(self, resolved: ResolvedOrder, group: list[OrderDetails], items: list[list[Item]]) -> bool:
        """Returns whether the weight already includes the packaging."""
        details = group[0]
        if "weight_g" in resolved.order.edits and details.weight_g:
            resolved.weight_g, resolved.origins["weight_g"] = details.weight_g, Origin.PERSON
            return True
        weights = [
            catalog.given_weight(each) or catalog.total_weight(own) for each, own in zip(group, items, strict=True)
        ]
        if any("weight_g" in each.problems for each in group):  # A default must not hide a weight that is unreadable.
            return True
        if not all(weights):
            resolved.weight_g, resolved.origins["weight_g"] = self.defaults.weight_g, Origin.DEFAULT
            return True
        resolved.weight_g = sum(weight or 0 for weight in weights)
        resolved.origins["weight_g"] = Origin.SOURCE if catalog.given_weight(details) else Origin.PRODUCTS
        return any(each.weight_g for each in group)

    def _facts(self, resolved: ResolvedOrder, group: list[OrderDetails]) -> OrderFacts:
        recipient, _problems = clean_address(resolved.details.recipient.to_json())
        values = totals_by_currency(value for each in group if (value := _value_of(each)))
        return OrderFacts(
            source=resolved.order.source,
            shipping_method=resolved.details.shipping_method,
            recipient=recipient,
            is_international=recipient.country != self.sender.address.country,
            weight_g=resolved.weight_g,
            value=values[0] if len(values) == 1 else None,
            skus=tuple(item.sku for item in resolved.items),
            tags=tuple(tag for each in group for tag in each.tags),
        )

    def _choose_service(self, resolved: ResolvedOrder) -> None:
        if service := resolved.choose("service"):
            resolved.service = str(service)
            return
        method = resolved.details.shipping_method
        service = self.methods.service_for(resolved.provider, method)
        if service is None:
            message = _("No service is chosen for the shipping method “%(method)s” yet.")
            resolved.problems["service"] = message % {"method": method[:200]}
        elif service:
            resolved.origins["service"] = Origin.METHOD
        resolved.service = "" if service is None else service or self.defaults.service


def _choose_options(resolved: ResolvedOrder, group: list[OrderDetails]) -> None:
    """What another order in its box asks for holds too."""
    chosen: dict[str, Any] = {}
    for name, kind in (("signature", Signature), ("packaging", Packaging), ("duties_paid_by", DutyPayer)):
        asked = [resolved.choose(name)]
        if name not in resolved.order.edits:
            asked += [getattr(other, name) for other in group[1:]]
        if values := [kind(str(value)) for value in asked if value and value != NO_OPTION]:
            chosen[name] = Signature.ADULT if Signature.ADULT in values else values[0]
    chosen |= {"insurance": _insured_value(resolved, group), "ship_date": resolved.details.ship_date}
    resolved.options = ShipmentOptions(**chosen)


def _insured_value(resolved: ResolvedOrder, group: list[OrderDetails]) -> Money | None:
    """Of each box. Nothing says which item is in which, so the boxes share an order's value evenly."""
    details, is_edited = resolved.details, "insurance" in resolved.order.edits
    rule = next((rule for rule in reversed(resolved.rules) if rule.insures), None)
    if details.insurance:
        resolved.origins["insurance"] = Origin.PERSON if is_edited else Origin.SOURCE
    elif rule:
        resolved.origins["insurance"] = rule
    values = []
    for each in group[:1] if is_edited and details.insurance else group:
        if each.insurance:
            values.append(Money(each.insurance.amount, each.insurance.currency or resolved.insured_currency))
        elif rule and (value := _value_of(each)) and value.currency:
            values.append(
                Money((value.amount / (len(details.extra_boxes) + 1)).quantize(CENT, ROUND_UP), value.currency)
            )
        elif rule:
            message = _("A rule insures this order, but its value is not known. Give the insured value, or 0.")
            resolved.problems["options.insurance"] = message
    totals = totals_by_currency(value for value in values if value.amount)
    if len(totals) > 1:
        resolved.problems["options.insurance"] = _("These orders are in different currencies. Give the insured value.")
    return totals[0] if len(totals) == 1 else None


def _find(choices: Mapping[int, T], pk: object, resolved: ResolvedOrder, name: str) -> T | None:
    found = choices.get(pk) if isinstance(pk, int) else None
    if found is None:
        resolved.problems[name] = _("The one that was chosen has been removed. Choose another.")
    return found


def _value_of(details: OrderDetails) -> Money | None:
    if details.value or not details.items or any(item.value is None for item in details.items):
        return details.value
    total = sum(((item.value or Decimal()) * item.quantity for item in details.items), Decimal())
    return Money(total, details.items[0].currency)
