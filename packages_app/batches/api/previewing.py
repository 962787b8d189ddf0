"""What a file would buy. Nothing is stored."""

from packages_app.batches.api.schemas import Preview, PreviewedPackage, Problem, Skipped
from packages_app.batches.skipping import reason_without_order, reasons_for
from packages_app.batches.storing import REFERENCE_HOLDS, problems_of
from packages_app.models import OrderStatus
from packages_app.models.order import FILE
from packages_app.orders.api.order_input import FILE_RELEASES, SentFile
from packages_app.orders.explaining import explain
from packages_app.orders.intake.receiving import Received, receive
from packages_app.orders.resolving.resolver import Resolver


def preview(sent: SentFile) -> Preview:
    result = Preview(packages=[], problems=[], skipped=[])
    left_out: list[Received] = []
    for each in receive(sent.orders, FILE, resolver=Resolver(sent.defaults), release=FILE_RELEASES, save=False):
        order, row = each.order, each.incoming.row
        if order and each.checked and (order.status == OrderStatus.OPEN or order.reason in REFERENCE_HOLDS):
            result.packages += [PreviewedPackage.of(row, each.checked.resolved, box) for box in each.checked.shipments]
            problems = problems_of(each.checked).items()
            result.problems += [Problem(row=row, field=field, message=message) for field, message in problems]
        else:
            left_out.append(each)
    stored = reasons_for([each.order for each in left_out if each.order and each.order.pk])
    for each in left_out:
        skipped = Skipped(row=each.incoming.row, reference=each.incoming.details.reference, reason="")
        if each.order and each.order.pk:
            skipped.reason, skipped.package_id = stored[each.order.pk]
        else:
            skipped.reason = explain(each.order) if each.order else reason_without_order(each)
        result.skipped.append(skipped)
    result.skipped += [
        Skipped(row=each.row, reference=each.reference, reason=str(each.reason)) for each in sent.skipped
    ]
    result.skipped.sort(key=lambda each: each.row)
    return result
