"""Group a table's rows into orders. Every row ends up in an order or in the list of skipped ones."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from django.utils.translation import gettext as _

from packages_app.imports.amounts import NUMERIC_TARGETS, AmountParser
from packages_app.imports.cells import SPREADSHEET_ERROR, clean_cell, spreadsheet_error_problem
from packages_app.imports.contents import BOX_TARGETS, fill_contents, has_item, needs_shipping
from packages_app.imports.details import DATE_TARGETS, DetailReader
from packages_app.imports.mapped_rows import LOCATION_PARTS, MappedRow, map_rows
from packages_app.imports.mapping import open_questions, unused_columns
from packages_app.imports.recipients import complete_recipient, country_from_headers, recipient_of
from packages_app.imports.result import ColumnQuestion, ImportedOrder, ImportResult, SkippedOrder, SourceState, Unsaid
from packages_app.imports.statuses import CLOSED_STATUSES, HELD_STATUSES, has_tracking_number
from packages_app.imports.table import Table
from packages_app.imports.targets import ADDRESS_TARGETS, BILLING_PREFIX
from packages_app.imports.vocabulary import status_in
from packages_app.validation.text import SHORTENED_NUMBER, folded, shortened_number_problem

IDENTIFYING_PARTS = ("name", "company", "street1", "number", "street2", "city", "postal_code")
MAX_COMPARED = 20  # A row is compared with this many recipients of its reference, which keeps the time linear.

STATES = {
    "shipped": SourceState.SHIPPED,
    "tracked": SourceState.SHIPPED,
    "cancelled": SourceState.CANCELLED,
    "refunded": SourceState.CANCELLED,
    "unpaid": SourceState.UNPAID,
    "high_risk": SourceState.HIGH_RISK,
    "held": SourceState.HELD,
    "nothing": SourceState.NOTHING_TO_SHIP,
    "": SourceState.TO_SHIP,
}
TARGETS_BY_HOLD = {
    SourceState.UNPAID: ("status", "payment_status", "transaction_status", "paid_on"),
    SourceState.HELD: ("status", "payment_status", "hold", "shipped_on", "cancelled_on"),
    SourceState.HIGH_RISK: ("risk",),
}
SURVEYED_TARGETS = frozenset({*NUMERIC_TARGETS, *DATE_TARGETS})
OPTIONAL_PARTS = frozenset({"company", "street2", "district", "state", "country"})


@dataclass(slots=True)
class _OrderRows:
    order: ImportedOrder
    boxes: list[list[MappedRow]]  # The rows of each box.

    @property
    def rows(self) -> list[MappedRow]:
        return [row for rows in self.boxes for row in rows]


def read_orders(
    table: Table,
    mapping: dict[int, str],
    *,
    default_country: str = "",
    weight_unit: str = "",
    length_unit: str = "",
    confirmed: bool = False,
) -> ImportResult:
    """`confirmed` says that a person has checked the mapping, so no question is asked about it."""
    result = ImportResult(unused_columns=unused_columns(table, mapping), unsaid=_unsaid(mapping))
    last_rows, values = _survey(map_rows(table, mapping))
    amounts = AmountParser(table, mapping, values, weight_unit, length_unit)
    country = country_from_headers(table, mapping) or default_country
    headers = {mapping[column]: header for column, header in enumerate(table.headers) if column in mapping}
    details, reasons = DetailReader(values, amounts, headers), _reasons()
    result.questions = [] if confirmed else open_questions(table, mapping)
    rows_in_doubt = [(question, _rows_with_any(table, question.columns)) for question in result.questions]
    for group in _group_rows(map_rows(table, mapping), last_rows, result.skipped):
        order, own_rows = group.order, group.rows
        status = _status(own_rows, order)
        if not status and (reason := _why_no_order(own_rows, order)):
            result.skipped.append(SkippedOrder(order.row, order.reference, reason))
            continue
        order.state = STATES[status]
        _add_row_problems(order, own_rows)
        complete_recipient(order, country)
        details.fill(order, own_rows)
        amounts.needs_weight_unit = amounts.needs_length_unit = False
        fill_contents(order, group.boxes, amounts)
        if status in ("", *HELD_STATUSES):
            result.needs_weight_unit |= amounts.needs_weight_unit
            result.needs_length_unit |= amounts.needs_length_unit
        for question, numbers in rows_in_doubt:
            if any(row.number in numbers for row in own_rows):
                _add_question(order, question)
        if status:
            result.not_to_ship.add(order)
            result.skipped.append(SkippedOrder(order.row, order.reference, reasons[status]))
        else:
            result.orders.add(order)
            if any(item.value is not None and not item.currency for item in order.items):
                result.countries_without_currency.add(order.recipient["country"])
    result.skipped.sort(key=lambda entry: entry.row)
    return result


def _survey(rows: Iterable[MappedRow]) -> tuple[dict[str, int], dict[str, set[str]]]:
    """The last row of each reference, and by target, the values that show how a column writes numbers or dates."""
    last_rows, values = {}, defaultdict(set)
    for row in rows:
        last_rows[row.order_key] = row.number
        for target in SURVEYED_TARGETS.intersection(row.cells):
            values[target].add(row.cells[target])
    return last_rows, values


def _unsaid(mapping: dict[int, str]) -> Unsaid:
    mapped = set(mapping.values())
    prefix = "" if mapped & {"street1", "whole_address"} else BILLING_PREFIX
    return Unsaid(
        address_parts=frozenset(part for part in OPTIONAL_PARTS if prefix + part not in mapped),
        states=frozenset(state for state, targets in TARGETS_BY_HOLD.items() if mapped.isdisjoint(targets)),
        quantities="quantity" not in mapped,
    )


def _rows_with_any(table: Table, columns: tuple[int, ...]) -> set[int]:
    return {number for number, cells in table.rows for c in columns if c < len(cells) and clean_cell(cells[c])}


def _add_question(order: ImportedOrder, question: ColumnQuestion) -> None:
    if question.target == "signature":
        order.add_problem("options.signature", question.message)
    elif question.target in ("reference", "shipped_on"):
        order.add_problem("reference", question.message)
    elif not question.target.endswith(("weight", "quantity")):
        part = question.target.removeprefix(BILLING_PREFIX).removeprefix("first_")
        order.add_problem(f"recipient.{part}", question.message)
    elif sum(item.quantity for item in order.items) > 1:
        order.add_problem("weight_g", question.message)


def _add_row_problems(order: ImportedOrder, rows: list[MappedRow]) -> None:
    for row in rows:
        if row.misalignment:
            order.add_problem("recipient.street1", row.misalignment)
        # It may be a payment that has not cleared, or one that the shop only captures when it ships.
        if "transaction_status" in row.cells and status_in(row.cells["transaction_status"]) == "pending":
            order.add_problem("reference", _("The payment is still pending. Check it before you ship."))
        # Its status says that it has not left, but a label may have been bought elsewhere.
        if has_tracking_number(row.cells) and needs_shipping(row):
            order.add_problem("reference", _("It has a tracking number already. Check it before you ship."))


def _group_rows(
    rows: Iterable[MappedRow], last_rows: Mapping[str, int], skipped: list[SkippedOrder]
) -> Iterator[_OrderRows]:
    """Yields each order as soon as no further row can join it, so that few are in memory at a time."""
    by_reference: dict[str, list[_OrderRows]] = {}
    complete: list[_OrderRows] = []
    previous = None
    for row in rows:
        key = row.order_key
        same_reference = by_reference.setdefault(key, [])
        previous = _place_row(row, same_reference, previous, skipped) or previous
        if not key or row.number == last_rows[key]:
            complete += by_reference.pop(key)
        # A row without a reference may still join the order above it.
        yield from (group for group in complete if group is not previous)
        complete = [group for group in complete if group is previous]
    yield from complete


def _place_row(
    row: MappedRow, same_reference: list[_OrderRows], previous: _OrderRows | None, skipped: list[SkippedOrder]
) -> _OrderRows | None:
    """Add the row to its order, or start one in `same_reference`. Returns that order, or None for a copy of a row."""
    reference, recipient = row.cells.get("reference", ""), recipient_of(row.cells)
    has_address = not recipient.keys().isdisjoint(LOCATION_PARTS)
    if has_address:  # The recipient holds these cells now.
        row.cells = {target: cell for target, cell in row.cells.items() if target not in ADDRESS_TARGETS}
    latest_first = reversed(same_reference[-MAX_COMPARED:])
    group = next((each for each in latest_first if _same_recipient(each.order.recipient, recipient)), None)
    if not reference and has_item(row.cells) and recipient.keys().isdisjoint(IDENTIFYING_PARTS):
        group = previous  # Merged cells: the order's number and address are on its first row only.
    if group is None:
        order = ImportedOrder(row.number, reference, recipient)
        _check_reference(order, same_reference[0].order if same_reference else None)
        same_reference.append(_OrderRows(order, [[row]]))
        return same_reference[-1]
    if _is_another_box(row, group, has_address=has_address):
        earlier = (rows[0] for rows in group.boxes[-MAX_COMPARED:])
        if copied := next((each for each in earlier if (each.cells, each.status) == (row.cells, row.status)), None):
            skipped.append(SkippedOrder(row.number, reference, _("Repeats row %(row)s.") % {"row": copied.number}))
            return None
        group.boxes.append([])
    group.boxes[-1].append(row)
    group.order.recipient = recipient | group.order.recipient
    return group


def _check_reference(order: ImportedOrder, first: ImportedOrder | None) -> None:
    """`first` is the file's first order with the same reference."""
    reference = order.reference
    if SHORTENED_NUMBER.fullmatch(reference) and "+" in reference:
        order.add_problem("reference", shortened_number_problem(reference), reference)
    elif SPREADSHEET_ERROR.fullmatch(reference):
        order.add_problem("reference", spreadsheet_error_problem(reference), reference)
    elif first and not _same_recipient(first.recipient, order.recipient):
        message = _("Row %(row)s has the same reference and another recipient. Check both.")
        order.add_problem("reference", message % {"row": first.row})
        first.add_problem("reference", message % {"row": order.row})


def _is_another_box(row: MappedRow, group: _OrderRows, *, has_address: bool) -> bool:
    """In an order without items, a further row is either another box or an accidental copy."""
    last_box = group.boxes[-1]
    if has_item(row.cells) or has_item(last_box[0].cells) or has_item(last_box[-1].cells):
        return False
    return has_address or not BOX_TARGETS.isdisjoint(row.cells)


def _same_recipient(one: dict[str, str], other: dict[str, str]) -> bool:
    return all(
        one[part] == other[part] or folded(one[part]) == folded(other[part])
        for part in IDENTIFYING_PARTS
        if part in one and part in other
    )


def _status(rows: list[MappedRow], order: ImportedOrder) -> str:
    """A key of STATES."""
    statuses = [row.status for row in rows if row.status]
    # A status on the first row alone applies to the order. If each row has one, all of them must be closed.
    if statuses and all(status in CLOSED_STATUSES for status in statuses):
        return statuses[0]
    if not any(map(needs_shipping, [row for row in rows if has_item(row.cells)] or rows)):
        return "nothing"
    # A list of payments also has fees, transfers and the shop's own purchases.
    if "transaction_status" in rows[0].cells and (
        order.recipient.keys().isdisjoint(LOCATION_PARTS) or rows[0].cells.get("order_value", "").startswith("-")
    ):
        return "nothing"
    return next((status for status in HELD_STATUSES if status in statuses), "")


def _reasons() -> dict[str, str]:
    return {
        "shipped": _("Already shipped."),
        "tracked": _("It has a tracking number already."),
        "cancelled": _("Cancelled."),
        "refunded": _("Refunded."),
        "unpaid": _("Not paid yet."),
        "high_risk": _("The shop rates it as a high risk."),
        "held": _("The file says to hold it."),
        "nothing": _("Nothing to ship."),
    }


def _why_no_order(rows: list[MappedRow], order: ImportedOrder) -> str:
    if len(rows) == 1 and len(rows[0].cells) <= 1 and order.recipient.keys().isdisjoint(LOCATION_PARTS):
        text = next(iter(rows[0].cells.values()), "")
        return _("Has no address, only “%(text)s”.") % {"text": text[:80]} if text else _("Has no address.")
    return ""
