"""The status of an order that has no packages, from what its source, the rules and people have said."""

from collections.abc import Sequence

from packages_app.imports import SourceState
from packages_app.models import Order, OrderReason, OrderStatus, Rule

ENDED_STATES = {
    SourceState.CANCELLED: OrderStatus.CANCELLED,
    SourceState.NOTHING_TO_SHIP: OrderStatus.CANCELLED,
    SourceState.SHIPPED: OrderStatus.SHIPPED,
}
# These holds end by themselves when their cause does. Any other waits for a person.
AUTOMATIC_HOLDS = (OrderReason.UNPAID, OrderReason.HIGH_RISK, OrderReason.HELD_AT_SOURCE, OrderReason.RULE)
DUPLICATE_HOLDS = (OrderReason.POSSIBLE_DUPLICATE, OrderReason.REFERENCE_TAKEN, OrderReason.LOST_IN_RESTORE)


def source_state(order: Order) -> SourceState:
    """What the source says, unless a person has overruled it."""
    return SourceState.TO_SHIP if order.source_state in order.overridden else SourceState(order.source_state)


def rule_hold(rule: Rule) -> str:
    """How `Order.overridden` names this rule's hold."""
    return f"rule:{rule.pk}"


def update_status(order: Order, holding_rules: Sequence[Rule]) -> None:
    state = source_state(order)
    if state in ENDED_STATES:
        order.set_status(ENDED_STATES[state], OrderReason(state.value))
    elif order.reason in ENDED_STATES:  # Perhaps only an older export, so it is not bought unasked.
        order.set_status(OrderStatus.ON_HOLD, OrderReason.REINSTATED)
    elif order.reason and order.reason not in AUTOMATIC_HOLDS:
        return
    elif state != SourceState.TO_SHIP:
        order.set_status(OrderStatus.ON_HOLD, OrderReason(state.value))
    elif rule := next((rule for rule in holding_rules if rule_hold(rule) not in order.overridden), None):
        order.set_status(OrderStatus.ON_HOLD, OrderReason.RULE, rule.name)
    else:
        order.set_status(OrderStatus.OPEN)
