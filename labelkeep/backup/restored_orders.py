"""An order that the backup has in its queue may have been bought, held or cancelled since."""

from django.db.models import Q

from labelkeep.backup.comparison import Comparison
from packages_app.models import Order, OrderReason, OrderStatus
from packages_app.models.order import IN_QUEUE, has_packages
from packages_app.orders.statuses import AUTOMATIC_HOLDS
from packages_app.orders.updating import copy_status_to_combined


def catch_up(old: Comparison | None) -> None:
    queue = Order.objects.filter(status__in=IN_QUEUE, combined_into=None)
    if old is None or old.orders is None or not old.is_complete:  # Nothing says which of them were bought.
        buyable = queue.filter(Q(status=OrderStatus.OPEN) | Q(reason__in=AUTOMATIC_HOLDS))
        buyable.update(status=OrderStatus.ON_HOLD, reason=OrderReason.LOST_IN_RESTORE, reason_note="")
        Order.objects.filter(status=OrderStatus.OPEN, combined_into__isnull=False).update(status=OrderStatus.ON_HOLD)
    for changed in (old and old.orders) or ():
        same = queue.filter(pk=changed.id)
        if has_packages(changed.status, changed.reason):
            # A member of its box that was taken out and bought alone holds the whole box.
            same = queue.filter(pk=changed.lead_id or changed.id)
            same.update(status=OrderStatus.ON_HOLD, reason=OrderReason.LOST_IN_RESTORE, reason_note=changed.number)
        elif old and old.is_complete:
            same.exclude(reason=OrderReason.LOST_IN_RESTORE).update(
                status=changed.status,
                reason=changed.reason,
                reason_note=changed.note,
                source_state=changed.source_state,
            )
        copy_status_to_combined([changed.lead_id or changed.id])
