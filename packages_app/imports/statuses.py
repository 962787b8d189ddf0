"""Whether a row is still to ship, by its statuses and by marks such as a date shipped or a tracking number."""

import re
from collections.abc import Mapping

from packages_app.imports.cells import clean_cell
from packages_app.imports.vocabulary import FINAL_STATUSES, keyword_in, says_not_yet, status_in

CLOSED_STATUSES = (*FINAL_STATUSES, "tracked", "nothing")
HELD_STATUSES = ("high_risk", "unpaid", "held")
# What a word means depends on whose status it is: a completed order has left, but a completed payment has only arrived.
ORDER_STATUSES = {"completed": "shipped", "failed": "cancelled", "no_label": "nothing"}
PAYMENT_STATUSES = {"shipped": "open", "failed": "cancelled", "pending": "unpaid"}
STATUS_BY_MARK = {"shipped_on": "shipped", "cancelled_on": "cancelled", "hold": "held"}
TRACKING_NUMBER = re.compile(r"(?:\D*\d){6}")
ZEROS = re.compile(r"\D*0[^1-9]*")  # Databases write a date or an amount of zeros where there is none.


def line_status(cell: str) -> str:
    status = status_in(cell)
    return ORDER_STATUSES.get(status, status)


def has_tracking_number(cells: Mapping[str, str]) -> bool:
    return "tracking_number" in cells and bool(TRACKING_NUMBER.match(cells["tracking_number"]))


def row_status(statuses: list[str], cells: Mapping[str, str], *, needs_paid_mark: bool) -> str:
    """`statuses` are the cells of its status columns."""
    found = {line_status(status) for status in map(clean_cell, statuses) if status}
    has_status = bool(found)
    if payment := cells.get("payment_status"):
        status = "unpaid" if keyword_in(payment) == "no" else status_in(payment)
        found.add(PAYMENT_STATUSES.get(status, status))
    if (status := status_in(cells.get("transaction_status", ""))) not in ("", "pending"):
        found.add(PAYMENT_STATUSES.get(status, status))
    if needs_paid_mark and (status := _paid_mark(cells.get("paid_on", ""), has_status=has_status)):
        found.add(status)
    if "risk" in cells and keyword_in(cells["risk"]) in ("high_risk", "yes"):
        found.add("high_risk")
    if "shipping_method" in cells and keyword_in(cells["shipping_method"]) == "no_label":
        found.add("nothing")
    marks = {_mark(cells[target], status) for target, status in STATUS_BY_MARK.items() if target in cells} - {""}
    if has_tracking_number(cells) and not has_status:
        marks.add("tracked")
    if "partial" in found:
        marks.discard("shipped")  # The date is that of the part that has left.
    found |= marks
    return next((status for status in (*CLOSED_STATUSES, *HELD_STATUSES) if status in found), "open") if found else ""


def _mark(cell: str, status: str) -> str:
    """What a cell says under a header such as "Shipped". Other words, such as initials, are for a person to judge."""
    if re.search("[1-9]", cell) or keyword_in(cell) == "yes" or status_in(cell) == "completed":
        return status
    if said := line_status(cell):
        return said if said in (*CLOSED_STATUSES, *HELD_STATUSES) else ""
    is_no = ZEROS.fullmatch(cell) or keyword_in(cell) == "no" or says_not_yet(cell)
    return "" if is_no else "held"


def _paid_mark(cell: str, *, has_status: bool) -> str:
    """An order that is paid on delivery or by invoice has no date or amount either, but its status releases it."""
    if (said := status_in(cell)) in ("cancelled", "refunded"):
        return said
    if said in ("unpaid", "pending") or keyword_in(cell) == "no":
        return "unpaid"
    return "unpaid" if not has_status and (not cell or ZEROS.fullmatch(cell)) else ""
