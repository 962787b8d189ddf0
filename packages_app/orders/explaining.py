"""Why an order cannot be bought, in the reader's language."""

from django.utils.translation import gettext as _

from packages_app.models import Order, OrderReason, OrderStatus


def explain(order: Order) -> str:
    """Empty for an open order."""
    if order.combined_into_id:
        return _("It goes in the box of order %(order)s.") % {"order": order.combined_into}
    if order.erased_at and not order.has_packages:
        return _("Its address was erased.")
    if order.status == OrderStatus.OPEN:
        return ""
    if order.has_packages:
        return _("It already has a label.")
    if order.reason == OrderReason.PERSON:
        by_hand = _("It was cancelled.") if order.status == OrderStatus.CANCELLED else _("It is on hold.")
        return f"{by_hand} {order.reason_note}".strip()
    if order.reason == OrderReason.LOST_IN_RESTORE and order.reason_note:
        return _("It already has the label %(note)s, which a restore from a backup left out.") % {
            "note": order.reason_note
        }
    messages = {
        OrderReason.RULE: _("The rule “%(note)s” holds it."),
        OrderReason.UNPAID: _("It is not paid yet."),
        OrderReason.HIGH_RISK: _("The shop marks it as high risk."),
        OrderReason.HELD_AT_SOURCE: _("The shop holds it, has scheduled it for later, or no longer shows it."),
        OrderReason.POSSIBLE_DUPLICATE: _("It may repeat a recent order for the same customer."),
        OrderReason.REFERENCE_TAKEN: _("This reference is already registered, for another recipient."),
        OrderReason.LOST_IN_RESTORE: _("It may already have a label, which a restore from a backup left out."),
        OrderReason.LABEL_VOIDED: _("Its label was voided. Release it to buy another."),
        OrderReason.LABEL_CANCELLED: _("Its label was cancelled. Release it to buy another."),
        OrderReason.REINSTATED: _("An earlier import called it cancelled or shipped. Release it if it is to ship."),
        OrderReason.CANCELLED_AT_SOURCE: _("It was cancelled or refunded in the shop."),
        OrderReason.SHIPPED_AT_SOURCE: _("It was shipped in the shop."),
        OrderReason.NOTHING_TO_SHIP: _("It has nothing to ship."),
    }
    return messages[OrderReason(order.reason)] % {"note": order.reason_note}
