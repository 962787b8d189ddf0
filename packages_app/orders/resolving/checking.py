"""Turning a resolved order into the shipments that would be bought, with what stands in their way."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from django.utils.translation import gettext as _

from labels.shipment import Shipment
from packages_app.models import Order
from packages_app.orders.resolving.resolver import ResolvedOrder, Resolver
from packages_app.packages import customs
from packages_app.packages.shipment_input import BoxInput, ShipmentInput
from packages_app.packages.shipments import SIZES, validate_boxes
from packages_app.validation.customs import CustomsInput


@dataclass(slots=True)
class CheckedOrder:
    resolved: ResolvedOrder
    shipments: list[Shipment]  # One for each box. Fit to buy only where there are no problems.
    problems: dict[str, str]  # By path, in the active language.


def check(orders: Sequence[Order], resolver: Resolver | None = None) -> list[CheckedOrder]:
    """For showing a page of orders. It saves nothing."""
    return list(map(validate, (resolver or Resolver()).resolve(orders, combined_with(orders))))


def combined_with(orders: Iterable[Order]) -> dict[int, list[Order]]:
    found = defaultdict(list)
    for other in Order.objects.filter(combined_into__in=[order.pk for order in orders if order.pk]).order_by("pk"):
        found[other.combined_into_id or 0].append(other)
    return found


def validate(resolved: ResolvedOrder) -> CheckedOrder:
    shipments, problems = validate_boxes(shipment_input(resolved), resolved.sender, resolved.provider)
    problems |= resolved.problems | resolved.details.problems
    for path in resolved.order.conflicts:
        problems[path] = _("This was changed both here and in the shop. Choose which is right.")
    return CheckedOrder(resolved, shipments, problems)


def shipment_input(resolved: ResolvedOrder) -> ShipmentInput:
    details, box = resolved.details, resolved.box
    sizes = {name: getattr(details, name) for name in SIZES}
    is_typed = any(name in resolved.order.edits for name in SIZES)
    if box and not (any(sizes.values()) and (is_typed or "box_id" not in resolved.order.edits)):
        sizes = box.sizes
    # Nothing says which item is in which box, so an order in several boxes gets no drafted declaration.
    items = [] if details.extra_boxes else resolved.items

    def declared(path: str, given: CustomsInput | None, weight_g: int | None) -> CustomsInput | None:
        """A person may leave the items' weights to follow the box's."""
        return customs.share_weight(given, weight_g) if path in resolved.order.edits else given

    answer = resolved.order.current_address_check
    return ShipmentInput(
        reference=details.reference,
        recipient=details.recipient,
        service=resolved.service,
        options=resolved.options,
        residential=answer.residential if answer and answer.residential is not None else details.residential,
        invoice_number=details.invoice_key,
        weight_g=resolved.weight_g,
        customs=declared("customs", details.customs, resolved.weight_g)
        or customs.draft_from_items(items, weight_g=resolved.weight_g, sender=resolved.sender),
        more_boxes=tuple(
            BoxInput(
                weight_g=extra.weight_g,
                customs=declared("extra_boxes", extra.customs, extra.weight_g),
                **{name: getattr(extra, name) for name in SIZES},
            )
            for extra in details.extra_boxes
        ),
        **sizes,
    )
