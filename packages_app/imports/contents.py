"""What is in an order's box: its items, weight and sizes."""

import math
from collections.abc import Callable

from django.utils.translation import gettext as _

from labels.items import Item
from packages_app.imports.amounts import SIDES, AmountParser, parse_quantity
from packages_app.imports.cells import whole_code
from packages_app.imports.mapped_rows import Cells, MappedRow
from packages_app.imports.result import ImportedBox, ImportedOrder
from packages_app.imports.statuses import CLOSED_STATUSES, line_status
from packages_app.imports.vocabulary import keyword_in
from packages_app.validation import MAX_WEIGHT_G, country_code

ITEM_TARGETS = frozenset({"sku", "description", "hs_code", "item_weight", "line_weight"})
ITEM_WEIGHTS = ("item_weight", "item_weight_ounces", "line_weight")
BOX_TARGETS = frozenset({"weight", "weight_ounces", *SIDES, "dimensions"})


def has_item(cells: Cells) -> bool:
    return not ITEM_TARGETS.isdisjoint(cells)


def needs_shipping(row: MappedRow) -> bool:
    cells = row.cells
    return not (
        row.status in CLOSED_STATUSES
        or ("item_status" in cells and line_status(cells["item_status"]) in CLOSED_STATUSES)
        or ("requires_shipping" in cells and keyword_in(cells["requires_shipping"]) in ("no", "no_label"))
        or parse_quantity(cells.get("quantity", "1")) == 0
    )


def fill_contents(order: ImportedOrder, boxes: list[list[MappedRow]], amounts: AmountParser) -> None:
    """`boxes` has the rows of each box. Of an order with something left to ship, only that is kept."""
    boxes = [rows for rows in boxes if any(map(needs_shipping, rows))] or boxes
    first, *order.extra_boxes = (_box(order, rows, amounts) for rows in boxes)
    order.weight_g = first.weight_g
    order.length_mm, order.width_mm, order.height_mm = first.length_mm, first.width_mm, first.height_mm
    rows = [row for rows in boxes for row in rows]
    # The file does not show whether its weight is that of one box or of them all.
    if (count := parse_quantity(rows[0].cells.get("box_count", "1")) or 1) > len(boxes):
        message = _("The file gives %(count)s boxes. Enter the weight of each.")
        order.add_problem("weight_g", message % {"count": count})
    currency = next((row.cells["currency"].upper() for row in rows if "currency" in row.cells), "")
    item_rows = [row for row in rows if has_item(row.cells)]
    item_rows = list(filter(needs_shipping, item_rows)) or item_rows
    order.items = [_item(order, row.cells, currency, amounts) for row in item_rows]
    if order.weight_g is None and not order.problems.keys() & {"weight_g", "items"}:
        weights = [(item.weight_g or 0) * item.quantity for item in order.items]
        if sum(weights) > MAX_WEIGHT_G:
            order.add_problem("weight_g", _("The items weigh more than a package may. Check their unit and quantity."))
        elif weights and all(weights):
            order.weight_g, order.weight_is_from_items = sum(weights), True


def _box(order: ImportedOrder, rows: list[MappedRow], amounts: AmountParser) -> ImportedBox:
    weight_g = _package_measure(order, "weight_g", "weight", rows, amounts.weight)
    if amounts.units.keys().isdisjoint({*SIDES, "dimensions"}):
        return ImportedBox(weight_g)
    return ImportedBox(weight_g, *(_package_measure(order, f"{side}_mm", side, rows, amounts.side) for side in SIDES))


def _package_measure(
    order: ImportedOrder, name: str, target: str, rows: list[MappedRow], parse: Callable[[Cells, str], int | None]
) -> int | None:
    """The package's weight or one side. Shops repeat it on each item's row, so the rows must agree."""
    rows_by_value: dict[int, MappedRow] = {}
    for row in rows:
        try:
            if value := parse(row.cells, target):
                rows_by_value.setdefault(value, row)
        except ValueError as error:
            order.add_problem(name, str(error), row.cells.get(target) or row.cells.get("dimensions", ""))
            return None
    if len(rows_by_value) > 1:
        first, second, *_others = rows_by_value.values()
        message = _("Rows %(first)s and %(second)s of this order disagree. Give the value for the whole package.")
        order.add_problem(name, message % {"first": first.number, "second": second.number}, first.cells.get(target, ""))
        return None
    return next(iter(rows_by_value), None)


def _item(order: ImportedOrder, cells: Cells, currency: str, amounts: AmountParser) -> Item:
    quantity = parse_quantity(cells.get("quantity", "1"))
    if quantity is None:
        problem = _("The quantity “%(value)s” is not a whole number.") % {"value": cells["quantity"]}
        order.add_problem("items", problem, cells["quantity"])
    unit_value, item_currency, weight_g = None, "", None
    if price_target := next((target for target in ("value", "line_value") if target in cells), ""):
        try:
            value, cell_currency = amounts.price(cells[price_target], price_target)
        except ValueError as error:
            order.add_problem("items", str(error), cells[price_target])
        else:
            unit_value = value if price_target == "value" else round(value / (quantity or 1), 2)
            item_currency = cells.get("currency", "").upper() or cell_currency or currency
    # An unreadable item weight is a problem only when the package has no weight of its own.
    if given := next((target for target in ITEM_WEIGHTS if target in cells), ""):
        needed_unit = amounts.needs_weight_unit
        try:
            weight_g = amounts.weight(cells, given.removesuffix("_ounces"))
            if weight_g and given == "line_weight":
                weight_g = math.ceil(weight_g / (quantity or 1))
        except ValueError as error:
            if order.weight_g is None:
                order.add_problem("weight_g", str(error), cells[given])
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
        hs_code=whole_code(cells.get("hs_code", "")),
        origin_country=origin and (country_code(origin) or origin),
        options=cells.get("options", ""),
        line_id=cells.get("line_id", ""),
    )
