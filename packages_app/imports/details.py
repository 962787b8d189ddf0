"""What an order's rows say of it besides its address and contents: notes, tags, dates, options, value and ids."""

import re
from collections.abc import Mapping
from contextlib import suppress

from labels.money import Money
from packages_app.imports.amounts import AmountParser, currency_code
from packages_app.imports.dates import DateReader
from packages_app.imports.mapped_rows import MappedRow
from packages_app.imports.options import OPTION_TARGETS, OptionReader
from packages_app.imports.result import ImportedOrder
from packages_app.validation.text import SHORTENED_NUMBER, shortened_number_problem

DATE_TARGETS = ("ordered_at", "ship_by", "ship_date")


class DetailReader:
    def __init__(self, values: Mapping[str, set[str]], amounts: AmountParser, headers: dict[str, str]) -> None:
        self.amounts = amounts
        self.ordered_at, self.ship_by, ship_dates = (
            DateReader(values.get(target, set()), headers.get(target, "")) for target in DATE_TARGETS
        )
        self.options = OptionReader(amounts, ship_dates, headers.get("signature", ""))

    def fill(self, order: ImportedOrder, rows: list[MappedRow]) -> None:
        cells = rows[0].cells
        if len(rows) > 1:
            cells = {target: cell for row in reversed(rows) for target, cell in row.cells.items()}
        order.service, order.shipping_method = cells.get("service", ""), cells.get("shipping_method", "")
        if not cells.keys().isdisjoint(OPTION_TARGETS):
            self.options.fill(order, rows, cells.get("currency", ""))
        if "note" in cells:
            order.note = "\n".join(_distinct(rows, "note"))
        if "gift_message" in cells:
            order.gift_message = "\n".join(_distinct(rows, "gift_message"))
        if "tags" in cells:
            order.tags = tuple(dict.fromkeys(filter(None, map(str.strip, re.split("[,;|]", cells["tags"])))))
        if "ordered_at" in cells:
            order.ordered_at = self.ordered_at.read(cells["ordered_at"])
        if "ship_by" in cells:
            deadlines = filter(None, map(self.ship_by.read, _distinct(rows, "ship_by")))
            order.ship_by = min((each.astimezone(self.ship_by.zone).date() for each in deadlines), default=None)
        # An id or a total that changes from row to row is the line's, not the order's.
        if (source_id := _only(rows, "source_id")) != order.reference and not SHORTENED_NUMBER.fullmatch(source_id):
            order.source_id = source_id
        if total := _only(rows, "order_value"):
            with suppress(ValueError):
                amount, currency = self.amounts.price(total, "order_value")
                order.value = Money(amount, currency_code(cells.get("currency", "")) or currency)
        if key := cells.get("invoice_key"):
            if SHORTENED_NUMBER.fullmatch(key):
                order.add_problem("invoice_key", shortened_number_problem(key), key)
            else:
                order.invoice_key = re.sub(r"^NFE|[ .-]", "", key.upper())


def _distinct(rows: list[MappedRow], target: str) -> list[str]:
    return list(dict.fromkeys(row.cells[target] for row in rows if target in row.cells))


def _only(rows: list[MappedRow], target: str) -> str:
    found = _distinct(rows, target)
    return found[0] if len(found) == 1 else ""
