"""What is in an order's box: its items, weight and sizes."""

from collections.abc import Callable

from django.utils.translation import gettext as _

from labels.items import Item
from packages_app.imports.amounts import SIDES, Amounts, quantity_of
from packages_app.imports.lines import ENDED, Cells, Line
from packages_app.imports.order import Order
from packages_app.imports.vocabulary import said_by
from packages_app.validation import MAX_WEIGHT_G, country_code

ITEM = frozenset({"sku", "description", "hs_code", "item_weight"})


def has_item(cells: Cells) -> bool:
    return not ITEM.isdisjoint(cells)


def is_to_ship(line: Line) -> bool:
    cells = line.cells
    return not (
        line.ended in ENDED
        or ("item_status" in cells and said_by(cells["item_status"]) in ENDED)
        or ("requires_shipping" in cells and said_by(cells["requires_shipping"]) == "no")
        or quantity_of(cells.get("quantity", "1")) == 0
    )


def fill_contents(order: Order, lines: list[Line], amounts: Amounts) -> None:
    order.weight_g = _agreed(order, "weight_g", "weight", lines, amounts.weight)
    if amounts.units.keys() & {*SIDES, "dimensions"}:
        order.length_mm, order.width_mm, order.height_mm = (
            _agreed(order, f"{side}_mm", side, lines, amounts.side) for side in SIDES
        )
    currency = next((line.cells["currency"].upper() for line in lines if "currency" in line.cells), "")
    order.items = [_item(order, ln.cells, currency, amounts) for ln in lines if has_item(ln.cells) and is_to_ship(ln)]
    if order.weight_g is None and not order.problems.keys() & {"weight_g", "items"}:
        weights = [(item.weight_g or 0) * item.quantity for item in order.items]
        if sum(weights) > MAX_WEIGHT_G:
            order.flag("weight_g", _("The items weigh more than a package may. Check their unit and quantity."))
        elif weights and all(weights):
            order.weight_g = sum(weights)


def _agreed(
    order: Order, name: str, target: str, lines: list[Line], read: Callable[[Cells, str], int | None]
) -> int | None:
    """A measure of the whole package. Shops repeat it on each item's row, so it is never added up."""
    found: dict[int, Line] = {}
    for line in lines:
        try:
            if value := read(line.cells, target):
                found.setdefault(value, line)
        except ValueError as error:
            order.flag(name, str(error), line.cells.get(target) or line.cells.get("dimensions", ""))
            return None
    if len(found) > 1:
        first, second, *_others = found.values()
        words = _("Rows %(first)s and %(second)s of this order disagree. Give the value for the whole package.")
        order.flag(name, words % {"first": first.row, "second": second.row}, first.cells.get(target, ""))
        return None
    return next(iter(found), None)


def _item(order: Order, cells: Cells, currency: str, amounts: Amounts) -> Item:
    quantity = quantity_of(cells.get("quantity", "1"))
    if quantity is None:
        problem = _("The quantity “%(value)s” is not a whole number.") % {"value": cells["quantity"]}
        order.flag("items", problem, cells["quantity"])
    unit_value, item_currency, weight_g = None, "", None
    if priced := next((target for target in ("value", "line_value") if target in cells), ""):
        try:
            value, sign = amounts.price(cells[priced], priced)
        except ValueError as error:
            order.flag("items", str(error), cells[priced])
        else:
            unit_value = value if priced == "value" else round(value / (quantity or 1), 2)
            item_currency = cells.get("currency", "").upper() or sign or currency
    # Beside a weight for the package, the items' own are not worth stopping for.
    if "item_weight" in cells:
        needed_unit = amounts.needs_weight_unit
        try:
            weight_g = amounts.weight(cells, "item_weight") or None
        except ValueError as error:
            if order.weight_g is None:
                order.flag("weight_g", str(error), cells["item_weight"])
            else:
                amounts.needs_weight_unit = needed_unit
    origin = cells.get("origin_country", "")
    return Item(
        sku=cells.get("sku", ""),
        description=cells.get("description", ""),
        quantity=quantity or 1,
        value=unit_value,
        currency=item_currency,
        weight_g=weight_g,
        hs_code=cells.get("hs_code", ""),
        origin_country=origin and (country_code(origin) or origin),
    )
