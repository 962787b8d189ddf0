"""What batches had stored before there were orders is bought once, and is recognized when its file comes again."""

import json
from datetime import timedelta

import pytest
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone

from packages_app.batches import actions, queueing
from packages_app.models import Batch, Order, Package, Upload
from tests.packages_app.orders.samples import rows
from tests.packages_app.samples import RECIPIENT, details

pytestmark = pytest.mark.django_db(transaction=True)
QUOTE = {"amount": "6.25", "currency": "USD"}


def to(name):
    return RECIPIENT | {"name": name}


def staged(number, reference, name="Ada Quill", quoted=None, weight_g=1500, **row):
    shipment = {"reference": reference, "recipient": to(name), "weight_g": weight_g, "customs": None, "quoted": quoted}
    return {"number": number, "details": shipment, "provider_id": None, "items": [], "problems": {}, "typed": {}} | row


def open_preview(provider):
    """A file with headers that nobody knows, and all that an operator could have typed in its preview."""
    lines = ["Zzz,Yyy,Address,City,State,Zip,SKU"]
    lines += [f"P-{n},Pat Number{n},{n} Pier Rd,Portland,ME,04101,{sku}" for n, sku in enumerate("ABC", 1)]
    targets = ("reference", "name", "street1", "city", "state", "postal_code", "sku")
    choices = {
        "settings": {"provider": str(provider.pk), "sender": "", "country": "US", "weight_unit": "kg", "weight": "3"},
        "mapping": {str(column): target for column, target in enumerate(targets)},
        "no_header": False,
        "row_weights": {"2": "1.5"},
        "sku_weights": {"B": "200 g"},
        "service": {str(provider.pk): "Van"},
        "methods": {},
        "ship_again": [],
    }
    return {"title": "open.csv", "created_by": "olga", "content": "\n".join(lines).encode(), "choices": choices}


def test_an_upgrade_keeps_staged_rows_and_open_previews_and_knows_recent_rows(house, sender, operator):
    recent = [details("") | {"recipient": to("Rita Recent")}, details("BAD") | {"weight_g": None}]
    first = actions.import_and_buy(
        actions.new_batch("olga"), rows(*recent, details("") | {"recipient": to("Old")}), "api"
    )
    first.packages.filter(row=3).update(created_at=timezone.now() - timedelta(days=3))
    batch = Batch.objects.create(provider=house, sender=sender)
    Package.objects.update(order=None)
    Order.objects.all().delete()
    latest = MigrationExecutor(connection).loader.graph.leaf_nodes()
    before = [("packages_app", "0014_orders_and_shops")]
    old = MigrationExecutor(connection).migrate(before).apps
    try:
        old.get_model("packages_app", "Upload").objects.create(**open_preview(house))
        chunk = [
            staged(1, "OLD", quoted=QUOTE, items=[{"sku": "MUG\x00", "quantity": 2, "value": "4.50"}]),
            staged(2, "OLD"),
            staged(3, "OLD", name="Bo Other"),
            staged(4, "HEAVY", weight_g=None, problems={"weight_g": "Peso?"}, typed={"weight_g": "heavy\ud800"}),
            staged(5, "", name="Rita Recent"),
            staged(6, "", name="Rita Recent"),
        ]
        rows_json = json.dumps({"language": "pt-br", "rows": chunk})
        old.get_model("packages_app", "UnstoredRows").objects.create(batch_id=batch.pk, count=6, rows_json=rows_json)
    finally:
        MigrationExecutor(connection).migrate(latest)

    assert [bool(package.order_id) for package in first.packages.order_by("row")] == [True, True, False]
    assert queueing.store_due() == 1
    stored = {package.row: package for package in batch.packages.all()}
    assert {row: package.status for row, package in stored.items()} == {
        1: "ready",
        3: "needs_attention",
        4: "needs_attention",
        6: "ready",
    }
    assert (stored[1].label.shipment.quoted.to_json(), stored[1].items[0].sku) == (QUOTE, "MUG")
    assert (stored[4].problems, stored[4].raw_values) == ({"weight_g": "Peso?"}, {"weight_g": "heavy"})
    assert Batch.objects.get(pk=batch.pk).language == "pt-br"
    assert [(row.row, row.order.reason) for row in batch.skipped.all()] == [(n, "possible_duplicate") for n in (2, 5)]

    counts = Package.objects.count(), Order.objects.count()
    again = actions.import_and_buy(actions.new_batch("olga"), rows(*recent), "api")
    assert (again.skipped.count(), Package.objects.count(), Order.objects.count()) == (2, *counts)

    preview = operator.get(Upload.objects.get().get_absolute_url())
    assert [(row.order.reference, row.order.weight_g, row.order.service) for row in preview.context["rows"]] == [
        ("P-1", 1500, "Van"),
        ("P-2", 200, "Van"),
        ("P-3", 3000, "Van"),
    ]
