"""Rows that batches had staged become queued orders. So that a file is still recognized when it comes again, orders
are also made for the packages that their reference alone cannot identify.
"""

import json
from collections import defaultdict
from datetime import timedelta
from typing import Any

from django.apps.registry import Apps
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.models import Q
from django.utils import timezone

from labels.shipment import Address
from packages_app.models.order import customer_key, reference_key, search_words
from packages_app.validation.text import clean_text

LIVE = ["pending", "ready", "needs_attention"]
MEASURES = ("weight_g", "length_mm", "width_mm", "height_mm")
DUPLICATE_WINDOW = timedelta(days=2)


def cleaned(value: Any) -> Any:
    """Staged rows may hold NUL and lone surrogates, which a JSON column refuses."""
    if isinstance(value, dict):
        return {clean_text(name): cleaned(each) for name, each in value.items() if each is not None}
    if isinstance(value, list):
        return [cleaned(each) for each in value]
    return clean_text(value) if isinstance(value, str) else value


def new_order(apps: Apps, details: dict[str, Any], **columns: Any) -> Any:
    address, reference = Address(**details.get("recipient", {})), details.get("reference", "")
    name, street, postcode = customer_key(address)
    texts = (reference, address.name, address.company, address.email, address.city, address.postal_code)
    return apps.get_model("packages_app", "Order")(
        source="file",
        source_state="to_ship",
        source_details=details,
        status="labelled",
        reference=reference[:100],
        match_reference=reference_key(reference),
        match_name=name,
        match_street=street,
        match_postcode=postcode,
        search_text=search_words((*texts, *(item.get("sku", "") for item in details["items"]))),
        ordered_at=columns["created_at"],
        **columns,
    )


def order_from_package(apps: Apps, package: Any, is_shipped: bool) -> Any:
    details = {name: getattr(package, name) for name in ("reference", "service", "shipping_method", "items", *MEASURES)}
    details |= {
        "recipient": package.recipient_fields,
        "customs": None if package.items else package.customs,  # With items, it is drafted from them.
        "problems": {name: text for name, text in package.problems.items() if name in package.raw_values},
        "raw_values": package.raw_values,
    }
    copied = ("weight_g", "service", "sender_id", "allow_duplicate", "created_at")
    order = new_order(apps, cleaned(details), **{name: getattr(package, name) for name in copied})
    order.provider_id = package.label.provider_id if package.label else package.batch.provider_id
    if is_shipped:
        order.status = "shipped"
    return order


def order_from_row(apps: Apps, row: dict[str, Any], batch: Any) -> Any:
    shipment = row["details"]
    details = {name: shipment.get(name) for name in ("reference", "recipient", "service", "customs", *MEASURES)}
    details |= {name: row.get(name) for name in ("provider_id", "shipping_method", "problems")}
    details |= {"items": row.get("items", []), "raw_values": row.get("typed")}
    return new_order(
        apps,
        cleaned(details),
        allow_duplicate=row.get("allow_duplicate", False),
        provider_id=batch.provider_id,
        sender_id=batch.sender_id,
        created_at=batch.created_at,
    )


class Repeats:
    """Staged rows were checked for duplicates only when they were stored, so that check is still owed."""

    def __init__(self) -> None:
        self.by_reference: dict[str, Any] = {}
        self.by_customer: dict[tuple[str, ...], list[tuple[int, int]]] = defaultdict(list)  # Batch and order.
        self.accounted_for: set[tuple[int, int]] = set()  # An earlier order explains one row of each batch.

    def remember(self, order: Any, batch_id: int) -> None:
        if order.match_reference:
            self.by_reference.setdefault(order.match_reference, order)
        else:
            self.by_customer[self.customer(order)].append((batch_id, order.pk))

    def hold_if_repeated(self, order: Any, batch_id: int) -> None:
        if earlier := self.by_reference.get(order.match_reference):
            if self.customer(earlier) == self.customer(order):
                order.reason, order.reason_note = "possible_duplicate", str(earlier.pk)
            else:
                order.reason = "reference_taken"
        for other_batch_id, order_id in () if order.match_reference else self.by_customer[self.customer(order)]:
            if other_batch_id != batch_id and (batch_id, order_id) not in self.accounted_for:
                self.accounted_for.add((batch_id, order_id))
                order.reason, order.reason_note = "possible_duplicate", str(order_id)
                return

    @staticmethod
    def customer(order: Any) -> tuple[str, ...]:
        return order.match_name, order.match_street, order.match_postcode


def make_orders(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    database, repeats = schema_editor.connection.alias, Repeats()

    def table(name: str) -> Any:
        return apps.get_model("packages_app", name).objects.using(database)

    live = table("Package").filter(status__in=LIVE, erased_at=None, is_return=False, pieces=1)
    invalid = Q(label=None, batch__isnull=False)
    unreferenced = Q(reference="", batch__isnull=False, created_at__gt=timezone.now() - DUPLICATE_WINDOW)
    # Without an order of its own, this one's row would be taken for another recipient of the invalid row's reference.
    sharing = Q(reference__in=live.filter(invalid).exclude(reference="").values("reference"))
    for pk in list(live.filter(invalid | unreferenced | sharing).order_by("pk").values_list("pk", flat=True)):
        package = live.select_related("label", "batch").get(pk=pk)
        is_shipped = table("LoadedBox").filter(package=pk, handover__closed_at__isnull=False).exists()
        order = order_from_package(apps, package, is_shipped)
        order.save(using=database)
        live.filter(pk=pk).update(order=order)
        if package.label:
            repeats.remember(order, package.batch_id)

    repeats.accounted_for.update(
        table("SkippedRow").filter(earlier__order__isnull=False).values_list("batch", "earlier__order")
    )
    for pk in list(table("UnstoredRows").order_by("pk").values_list("pk", flat=True)):
        staged = table("UnstoredRows").select_related("batch").get(pk=pk)
        chunk, batch = json.loads(staged.rows_json), staged.batch
        table("Batch").filter(pk=batch.pk).update(keeps_invalid_rows=True, language=chunk["language"] or "")
        for row in chunk["rows"]:
            order = order_from_row(apps, row, batch)
            if not order.allow_duplicate:
                repeats.hold_if_repeated(order, batch.pk)
            order.save(using=database)
            if not (order.reason or row.get("problems") or batch.cancelled_at):
                repeats.remember(order, batch.pk)
            quoted = row["details"].get("quoted")
            table("QueuedOrder").create(order=order, batch=batch, row=row["number"], quoted=quoted)
