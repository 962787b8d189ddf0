"""Group a table's rows into orders. Every row ends up in an order or in the list of skipped ones."""

from dataclasses import dataclass

from django.utils.translation import gettext as _

from packages_app.imports.amounts import AmountParser
from packages_app.imports.contents import ITEM_TARGETS, fill_contents, has_item, needs_shipping
from packages_app.imports.mapped_rows import CLOSED_STATUSES, LOCATION_PARTS, MappedRow, map_rows
from packages_app.imports.recipients import complete_recipient, country_from_headers, recipient_of
from packages_app.imports.result import ImportedOrder, ImportResult, SkippedOrder
from packages_app.imports.table import Table
from packages_app.validation.text import SHORTENED_NUMBER, folded, shortened_number_problem

IDENTIFYING_PARTS = ("name", "company", "street1", "number", "street2", "city", "postal_code")
MAX_COMPARED = 20  # A row is compared with this many recipients of its reference, which keeps the time linear.


@dataclass(slots=True)
class _OrderRows:
    order: ImportedOrder
    rows: list[MappedRow]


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
    rows = list(map_rows(table, mapping))
    amounts = AmountParser(table, mapping, rows, weight_unit, length_unit)
    country = country_from_headers(table, mapping) or default_country
    result = ImportResult()
    for group in _group_rows(rows, result.skipped, has_items=not ITEM_TARGETS.isdisjoint(mapping.values())):
        order = group.order
        if reason := _skip_reason(group):
            result.skipped.append(SkippedOrder(order.row, order.reference, reason))
            continue
        for row in group.rows:
            order.service = order.service or row.cells.get("service", "")
            order.shipping_method = order.shipping_method or row.cells.get("shipping_method", "")
            if row.misalignment:
                order.add_problem("recipient.street1", row.misalignment)
        complete_recipient(order, country)
        fill_contents(order, group.rows, amounts)
        result.orders.append(order)
    result.skipped.sort(key=lambda entry: entry.row)
    result.needs_weight_unit = amounts.needs_weight_unit
    return result


def _group_rows(rows: list[MappedRow], skipped: list[SkippedOrder], *, has_items: bool) -> list[_OrderRows]:
    groups: list[_OrderRows] = []
    by_reference: dict[str, list[_OrderRows]] = {}
    previous = None
    for row in rows:
        reference, recipient = row.cells.get("reference", ""), recipient_of(row.cells)
        same_reference = by_reference.setdefault(reference, []) if reference else []
        group = next(
            (
                each
                for each in reversed(same_reference[-MAX_COMPARED:])
                if _same_recipient(each.order.recipient, recipient)
            ),
            None,
        )
        if not reference and has_item(row.cells) and recipient.keys().isdisjoint(IDENTIFYING_PARTS):
            group = previous  # Merged cells: the order's number and address are on its first row only.
        if group and not has_items and not recipient.keys().isdisjoint(LOCATION_PARTS):
            # In a file without item columns, a second row is either another box or an accidental copy.
            if row.cells == group.rows[0].cells and row.status == group.rows[0].status:
                skipped.append(
                    SkippedOrder(row.number, reference, _("Repeats row %(row)s.") % {"row": group.order.row})
                )
                continue
            group = None
        if group:
            group.rows.append(row)
            group.order.recipient = recipient | group.order.recipient
        else:
            group = _OrderRows(ImportedOrder(row.number, reference, recipient), [row])
            if SHORTENED_NUMBER.fullmatch(reference) and "+" in reference:
                group.order.add_problem("reference", shortened_number_problem(reference), reference)
            elif same_reference and not _same_recipient(same_reference[0].order.recipient, recipient):
                message = _("Row %(row)s has the same reference and another recipient. Check both.")
                group.order.add_problem("reference", message % {"row": same_reference[0].order.row})
                same_reference[0].order.add_problem("reference", message % {"row": row.number})
            groups.append(group)
            same_reference.append(group)
        previous = group
    return groups


def _same_recipient(one: dict[str, str], other: dict[str, str]) -> bool:
    return all(
        one[part] == other[part] or folded(one[part]) == folded(other[part])
        for part in IDENTIFYING_PARTS
        if part in one and part in other
    )


def _skip_reason(group: _OrderRows) -> str:
    rows = group.rows
    statuses = [row.status for row in rows if row.status]
    # A status on the first row alone applies to the order. If each row has one, all of them must be closed.
    if statuses and all(status in CLOSED_STATUSES for status in statuses):
        return {"shipped": _("Already shipped."), "cancelled": _("Cancelled."), "refunded": _("Refunded.")}[statuses[0]]
    if not any(map(needs_shipping, [row for row in rows if has_item(row.cells)] or rows)):
        return _("Nothing to ship.")
    if len(rows) == 1 and len(rows[0].cells) <= 1 and group.order.recipient.keys().isdisjoint(LOCATION_PARTS):
        text = next(iter(rows[0].cells.values()), "")
        return _("Has no address, only “%(text)s”.") % {"text": text[:80]} if text else _("Has no address.")
    return ""
