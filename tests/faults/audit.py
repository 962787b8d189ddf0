"""Compare what Labelkeep has stored with what the carriers say that they sold."""

from collections import defaultdict
from enum import Enum

RECORDS = """
    SELECT package.reference, package.status, label.status, label.reason_code, label.tracking_number,
           label.drawn OR EXISTS (SELECT FROM labels_labelfile WHERE label_id = label.id)
    FROM packages_app_package package JOIN labels_label label ON label.id = package.label_id
"""


class AuditResult(Enum):
    READY = "ready, with the one number that was sold"
    REFUSED = "refused, and not sold"
    IN_DOUBT_SOLD = "left to a person, and sold once"
    IN_DOUBT_UNSOLD = "left to a person, and not sold"
    LOST = "lost"
    BOUGHT_TWICE = "bought twice"


def audit(stack, references):
    """Each reference's result. Whatever is missing, stuck or at odds with the ledgers counts as lost."""
    sold, stored = defaultdict(list), defaultdict(list)
    for carrier in stack.carriers.values():
        for sale in carrier.ledger.sales:  # A voided sale counts too.
            sold[sale.reference].append(sale.tracking_number)
    for reference, *record in stack.sql(RECORDS):
        stored[reference].append(record)
    return {reference: audit_result(stored[reference], sold[reference]) for reference in references}


def audit_result(records, numbers_sold):
    if len(numbers_sold) > 1:
        return AuditResult.BOUGHT_TWICE
    match records:
        case [["ready", "ready", _, number, True]] if numbers_sold == [number]:
            return AuditResult.READY
        case [["needs_attention", "needs_attention", "refused", *_]] if not numbers_sold:
            return AuditResult.REFUSED
        case [["needs_attention", "needs_attention", "in_doubt", *_]]:
            return AuditResult.IN_DOUBT_SOLD if numbers_sold else AuditResult.IN_DOUBT_UNSOLD
    return AuditResult.LOST
