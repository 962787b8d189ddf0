"""Void the labels of an order that changed, and buy it as it is now."""

from django.db import transaction
from django.utils.translation import gettext as _

from labels.purchase.actions import NotPossible
from packages_app.batches import actions
from packages_app.batches.queueing import OrderToBuy
from packages_app.common.idempotency import IdempotencyKey
from packages_app.models import Batch, Order, OrderReason, Package
from packages_app.orders import actions as order_actions
from packages_app.orders.following import follow_ups, package_warnings
from packages_app.orders.resolving.checking import check
from packages_app.orders.resolving.resolver import Defaults, Resolver
from packages_app.packages import actions as package_actions
from packages_app.packages.locking import lock_packages, lock_references
from packages_app.packages.reshipping import AlreadyReshipped, reshipped_as


def void_and_rebuy(package: Package, actor: str, seen: str, idempotency_key: IdempotencyKey) -> Batch:
    """All of its boxes are voided. Where the order names no provider, sender or service, the package's are kept."""
    if earlier := idempotency_key.find_existing(Batch):
        return earlier
    order = Order.objects.get(packages=package)
    with transaction.atomic():
        lock_references(exclusive=True)
        boxes = lock_packages(list(package.boxes.values_list("pk", flat=True)))
        if replacement := reshipped_as(next(box for box in boxes if box.pk == package.pk)):
            raise AlreadyReshipped(replacement)
        package_warnings.require_as_shown(package, seen)
        if not package_warnings.difference_of(package).can_rebuy:
            raise NotPossible(_("Open the order to decide what to ship."))
        first = boxes[0]
        provider = first.label.provider if first.label and not first.label.provider.archived else None
        as_bought = Defaults(provider=provider, sender=first.sender, service=first.service, weight_g=first.weight_g)
        if problems := check([order], Resolver(as_bought))[0].problems:
            raise NotPossible(
                " ".join([_("The order cannot be bought as it is, so nothing was changed."), *problems.values()])
            )
        for box in boxes:
            if box.is_live:
                package_actions.cancel_or_void(box, actor)
        follow_ups.follow_up(order.pk, Resolver())
        order.refresh_from_db()
    if order.reason in (OrderReason.LABEL_VOIDED, OrderReason.LABEL_CANCELLED):
        order_actions.release([order.pk])
    batch = actions.new_batch(actor, title=order.reference, defaults=as_bought)
    return actions.buy(batch, [OrderToBuy(order.pk, 1)], idempotency_key=idempotency_key)
