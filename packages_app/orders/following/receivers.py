"""What an order does when something happens to a package. These run inside the package's transaction."""

from collections.abc import Iterable, Sequence
from typing import Any

from django.utils.translation import gettext as _

from labels import clock
from labels.chunking import chunked
from labels.compiled_queries import compiled
from labels.jobs.wake_up import wake_worker
from labels.models import Label, Status
from labels.options import NO_OPTION, NO_OPTIONS, DutyPayer, ShipmentOptions
from labels.purchase.actions import NotPossible
from packages_app.imports import SourceState
from packages_app.models import Order, OrderStatus, Package, QueuedOrder
from packages_app.models.order import IN_QUEUE, reference_key
from packages_app.models.order_details import Edits
from packages_app.orders.explaining import explain
from packages_app.orders.following.follow_ups import ACTOR
from packages_app.orders.following.package_warnings import difference_of, is_accepted
from packages_app.orders.statuses import source_state
from packages_app.orders.updating import copy_status_to_combined, locked
from packages_app.packages.options import clean_options
from packages_app.packages.shipments import SIZES

_orders_numbered = compiled(lambda key: Order.objects.filter(match_reference=key).only("status"))


def on_status_changed(labels: Iterable[Label], **signal: Any) -> None:
    ended = [label.pk for label in labels if label.status in (Status.CANCELLED, Status.VOIDED)]
    for ids in chunked(ended):
        packages = list(Package.objects.filter(label__in=ids).values_list("pk", "order", "warning"))
        Package.objects.filter(pk__in=[pk for pk, _order, warning in packages if warning]).update(warning="")
        _follow_up_soon(order_id for _pk, order_id, _warning in packages)


def on_rows_cancelled(package_ids: Sequence[int], **signal: Any) -> None:
    _follow_up_soon(Package.objects.filter(pk__in=package_ids).values_list("order", flat=True))


def on_package_registered(package: Package, **signal: Any) -> None:
    """A package that was shipped again stays with its order. One that was typed in may be for an order in the queue."""
    if package.order_id and package.replacement_for_id:
        _check_replacing(package)
        on_package_edited(package, actor="")
    elif package.order_id:
        _check_reshipping(package)
        Order.objects.filter(pk=package.order_id).update(status=OrderStatus.LABELLED, reason="", reason_note="")
        copy_status_to_combined([package.order_id])
        on_package_edited(package, actor="")
    elif package.reference and not package.is_return:
        same = _orders_numbered(reference_key(package.reference))
        _follow_up_soon([order.pk for order in same if order.status in IN_QUEUE])


def _check_replacing(package: Package) -> None:
    """The order keeps its status, and its shop may well call it shipped."""
    [order] = locked(Order.objects.filter(packages=package))
    members = [order, *order.combined.all()]
    if all(source_state(each) == SourceState.CANCELLED for each in members):
        raise NotPossible(_("The order was cancelled in the shop."))
    if not order.has_packages or QueuedOrder.objects.filter(order=order).exists():
        raise NotPossible(_("Open the order to decide what to ship."))


def _check_reshipping(package: Package) -> None:
    """The form starts from the old package, so it must not ship what the order no longer asks for."""
    [order] = locked(Order.objects.filter(packages=package))
    if QueuedOrder.objects.filter(order=order).exists():
        raise NotPossible(_("A batch is already buying its order."))
    if order.combined_into_id or order.status == OrderStatus.CANCELLED:
        raise NotPossible(explain(order))
    if order.erased_at or not package.replaces or is_accepted(package.replaces):
        return
    change = difference_of(package)
    if change.stops:
        raise NotPossible(f"{change.stops[0][1].label}. {_('Open the order to decide what to ship.')}")
    if change.new_items or (change.new_address and difference_of(package.replaces).new_address):
        raise NotPossible(_("The order has a new address or other items. Open the order to buy it as it is now."))


def on_package_edited(package: Package, actor: str, **signal: Any) -> None:
    """What a person corrects on a package is kept on its order too, so that a later import does not undo it."""
    if not package.order_id or actor == ACTOR or package.label is None:
        return
    [order] = locked(Order.objects.filter(pk=package.order_id))
    typed: dict[str, Any] = {f"recipient.{name}": value for name, value in package.recipient_fields.items()}
    known = order.details.by_path() | {"weight_g": order.weight_g, "service": order.service}
    known |= {"provider_id": order.provider_id, "sender_id": order.sender_id}
    if package.piece == 1:
        typed |= {name: getattr(package, name) for name in ("weight_g", "service", "sender_id", *SIZES)}
        typed["provider_id"] = package.label.provider_id
        typed |= _changed_options(package.options or NO_OPTIONS, order, package)
    elif package.piece - 2 < len(boxes := order.details.to_json()["extra_boxes"]):
        boxes[package.piece - 2] |= {name: getattr(package, name) for name in ("weight_g", *SIZES)}
        typed["extra_boxes"] = boxes
    unread = order.details.problems
    order.edits |= {path: value for path, value in typed.items() if value != known[path] or path in unread}
    order.conflicts = [path for path in order.conflicts if path not in typed]
    order.save(update_fields=["edits", "conflicts"])


def _changed_options(now: ShipmentOptions, order: Order, package: Package) -> Edits:
    """An option that was taken off becomes an edit too, or a rule would put it back."""
    before, _problems = clean_options(order.options or NO_OPTIONS, package.sender.address, package.recipient)
    taken_off: Edits = {
        "signature": NO_OPTION,
        "insurance": {"amount": "0", "currency": ""},
        "packaging": NO_OPTION,
        "ship_date": None,
        "duties_paid_by": DutyPayer.RECIPIENT.value,
    }
    values = taken_off | now.to_json()
    return {name: values[name] for name in taken_off if getattr(now, name) != getattr(before, name)}


def _follow_up_soon(order_ids: Iterable[int | None]) -> None:
    if ids := [pk for pk in order_ids if pk]:
        Order.objects.filter(pk__in=ids).update(follow_up_at=clock.now())
        wake_worker()
