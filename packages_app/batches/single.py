"""Buying one order by itself. It is stored as a batch's order is, but belongs to no batch."""

from django.db import transaction

from packages_app.batches.actions import new_batch
from packages_app.batches.storing import make_packages
from packages_app.models import Order, OrderStatus, QueuedOrder
from packages_app.orders.updating import locked
from packages_app.packages.locking import lock_references
from packages_app.signals import before_buying


def buy_order(order: Order, actor: str) -> None:
    """Store its packages, unless it has changed since it was read, is not open or has a problem. Nothing waits.

    It is held to the price that the queue last showed for it, or else to the usual one.
    """
    before_buying.send(Order, order_ids=[order.pk])
    with transaction.atomic():
        lock_references(exclusive=True)
        still_open = Order.objects.filter(pk=order.pk, status=OrderStatus.OPEN, combined_into=None, erased_at=None)
        if found := locked(still_open):
            entry = QueuedOrder(order_id=order.pk, version=order.version, quoted=found[0].quote)
            make_packages(new_batch(actor), [entry], found)
