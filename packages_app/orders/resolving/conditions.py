"""Whether a rule's conditions hold for an order."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from labels.money import Money
from labels.shipment import Address
from packages_app.models.rule import Conditions
from packages_app.validation.text import folded

PO_BOX = re.compile(
    r"\b(p\.? ?o\.? ?b(ox)?\.?|post(al)?( office)? box|caixa postal|cx\.? postal|postfach|apartado|bo[iî]te postale)"
    r"\W*(n[oº°.]*\W*)?\d|^box\W*\d",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True, kw_only=True)
class OrderFacts:
    source: str
    shipping_method: str
    recipient: Address
    is_international: bool
    weight_g: int | None
    value: Money | None
    skus: tuple[str, ...]
    tags: tuple[str, ...]


def is_po_box(address: Address) -> bool:
    return any(PO_BOX.search(line) for line in (f"{address.street1} {address.number}", address.street2))


def hold_for(conditions: Conditions, order: OrderFacts) -> bool:
    """A condition on a weight or a value does not hold for an order that has none."""
    address, method = order.recipient, folded(order.shipping_method)
    prefixes = tuple(map(folded, conditions.postcode_prefixes))
    return (
        (not conditions.sources or order.source in conditions.sources)
        and (not conditions.shipping_methods or any(folded(part) in method for part in conditions.shipping_methods))
        and _any_among(conditions.countries, [address.country])
        and _any_among(conditions.states, [address.state])
        and (not prefixes or folded(address.postal_code).startswith(prefixes))
        and conditions.international in (None, order.is_international)
        and (conditions.po_box is None or conditions.po_box == is_po_box(address))
        and _weight_fits(conditions, order.weight_g)
        and _value_fits(conditions, order.value)
        and _any_among(conditions.skus, order.skus)
        and _any_among(conditions.tags, order.tags)
    )


def _any_among(wanted: tuple[str, ...], present: Iterable[str]) -> bool:
    return not wanted or not set(map(folded, wanted)).isdisjoint(map(folded, present))


def _weight_fits(conditions: Conditions, weight_g: int | None) -> bool:
    lowest, limit = conditions.weight_from_g, conditions.weight_under_g
    if weight_g is None:
        return lowest is None and limit is None
    return (lowest is None or weight_g >= lowest) and (limit is None or weight_g < limit)


def _value_fits(conditions: Conditions, value: Money | None) -> bool:
    over, up_to = conditions.value_over, conditions.value_up_to
    if value is None:
        return over is None and up_to is None
    if conditions.currency and value.currency and conditions.currency != value.currency:
        return False
    return (over is None or value.amount > over) and (up_to is None or value.amount <= up_to)
