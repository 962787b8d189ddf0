"""A site with a long history, made in SQL from copies of one order that was really received and bought.

Three packages a minute, all printed but the last 500. Four orders in five came from two shops. The queue is one upload.
"""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

from django.apps import apps
from django.conf import settings
from django.core.management.color import no_style
from django.db import connection, transaction
from django.db.models import Model
from django.utils import timezone

from fallback_worker.models import CounterTotals
from fallback_worker.monitoring import counters
from labels.items import Item
from labels.models import Attempt, Event, Label, Provider, Tracking
from labels.purchase import waiting
from labels.shipment import Address
from packages_app import models
from packages_app.batches.single import buy_order
from packages_app.models.order_details import OrderDetails
from packages_app.orders.intake.incoming import IncomingOrder
from packages_app.orders.intake.receiving import receive
from packages_app.packages.registration import default_provider, default_sender
from packages_app.privacy.models import Policy
from packages_app.reports.postage import counting

UPLOAD = uuid.UUID(int=1)
BATCH = 10_000
PRODUCTS = 5000
IS_SQLITE = connection.vendor == "sqlite"
Columns = dict[str, str]  # SQL for the columns that differ from the first row's, over those of `numbers`.


def fill(packages: int) -> None:
    """Each package has an order, and a twentieth as many orders are open."""
    _first_rows()
    with connection.cursor() as cursor, _bulk_loading(cursor):
        _numbers(cursor, packages)
        for model, parts in _copies(packages).items():
            _replace_rows(cursor, model, parts)
        _daily_totals(cursor)
        for statement in connection.ops.sequence_reset_sql(no_style(), apps.get_models()):
            cursor.execute(statement)
    for _ in range(2):  # A real site has counted these as they came. Events are counted on the second pass.
        CounterTotals.objects.update(updated_at=None)
        counters.roll_up()
    models.PostageProgress.objects.update(counted_until=timezone.now(), time_zone=settings.TIME_ZONE)
    models.Upload.objects.update(is_imported=True)


def is_filled() -> bool:
    return models.Upload.objects.filter(pk=UPLOAD, is_imported=True).exists()


def _first_rows() -> None:
    recipient = Address(
        name="Ada Quill", street1="42 Harbor Lane", city="Portland", state="ME", postal_code="04101", country="US"
    )
    items = (Item(sku="MUG-1", description="Mug", quantity=1),)
    details = OrderDetails(reference="SO-1", recipient=recipient, items=items, weight_g=500)
    list(receive([IncomingOrder(details=details)], "file"))
    order = models.Order.objects.get()
    buy_order(order, "ana")
    waiting.start_and_wait(Label.objects.all(), 30)
    label = Label.objects.get(status="ready")
    Tracking.objects.get_or_create(label=label, defaults={"provider": label.provider})
    counting.catch_up()

    Policy.objects.update_or_create(pk=1, defaults={"erase_after_days": None, "attempt_days": 3650})
    models.Batch.objects.create(provider=default_provider(), sender=default_sender())
    for number in (1, 2):
        shop = models.Shop.objects.create(name=f"shop{number}", kind="woocommerce", url="http://127.0.0.1", paused=True)
        models.ShopSync.objects.get_or_create(shop=shop)
    synced = models.SyncedOrder.objects.create(shop=shop, order=order, digest="0" * 32, is_watched=False)
    models.TrackingNotice.objects.create(synced=synced, shop=shop, state="sent", due_at=None)
    models.Upload.objects.create(pk=UPLOAD, title="orders.csv", created_by="ana").rows.create(row=1, outcome="new")
    models.Product.objects.bulk_create(
        models.Product(sku=f"MUG-{number}", name=f"Mug {number}", weight_g=300) for number in range(PRODUCTS)
    )
    models.Rule.objects.bulk_create(models.Rule(name=f"Rule {number}", position=number) for number in range(20))
    for table in (models.PackageWord, models.OrderWord):
        table.objects.create(owner_id=1, word="ada")


@contextmanager
def _bulk_loading(cursor: Any) -> Iterator[None]:
    if IS_SQLITE:
        cursor.execute("PRAGMA cache_size = -1000000")
    else:
        cursor.execute("SET maintenance_work_mem = '1GB'; SET session_replication_role = replica; SET jit = off")
    with connection.constraint_checks_disabled(), transaction.atomic():
        yield
    if not IS_SQLITE:
        cursor.execute("RESET ALL")
        cursor.execute("VACUUM ANALYZE")  # As autovacuum would have. Nothing gathers statistics on SQLite.


def _numbers(cursor: Any, packages: int) -> None:
    """One row for each order. Those up to `packages` have one. Of the others, one in 50 has a wrong postcode."""
    age = f"(CASE WHEN n < {packages} THEN {packages} - n ELSE 0 END * 20 + 60)"
    at = f"datetime('now', '-' || {age} || ' seconds')" if IS_SQLITE else f"now() - {age} * interval '1 second'"
    cursor.execute(f"""
        CREATE TEMPORARY TABLE numbers AS
        WITH RECURSIVE up(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM up WHERE n < {packages + packages // 20})
        SELECT n, {at} AS at_time, 'so' || n AS code, substr('abcdefghij', 1 + n % 10, 1) || 'da' AS given,
            'quill' || (n % 300007) AS surname, 'mug' || (n % {PRODUCTS}) AS sku,
            CASE WHEN n > {packages} AND n % 50 <> 1 THEN '0' || (4000 + n % 900)
                ELSE '' || (10000 + n % 40000) END AS zip,
            CASE n % 3 WHEN 0 THEN 'USPS' WHEN 1 THEN 'UPS' ELSE 'FedEx' END AS carrier_name,
            CASE WHEN n > {packages} OR n % 5 = 0 THEN 'file' ELSE 'shop:' || (1 + n % 2) END AS origin,
            CASE n % 4 WHEN 0 THEN 'ana' WHEN 1 THEN 'bo' WHEN 2 THEN 'cy' ELSE 'dara' END AS who
        FROM up
    """)


def _personalized(column: str) -> str:
    text = f"CAST({column} AS text)"
    for old, new in (
        ("SO-1", "'SO-' || n"),
        ("Ada Quill", "given || ' ' || surname"),
        ('"04101"', """'"' || zip || '"'"""),
        ("MUG-1", f"'MUG-' || (n % {PRODUCTS})"),
    ):
        text = f"replace({text}, '{old}', {new})"
    return text if IS_SQLITE else f"CAST({text} AS jsonb)"


def _copies(packages: int) -> dict[type[Model], list[tuple[str, Columns]]]:
    """For each table: which numbers get a row, and what is in it."""
    bought, from_shop = f"n <= {packages}", "origin <> 'file'"
    printed, day = f"n < {packages} - 500", "date(at_time)"
    # What `words_of` gives: the reference's endings, the name, the surname, the postcode and the SKU.
    words = ["code", *(f"substr(code, {start})" for start in range(2, 7)), "given || surname", "surname", "zip", "sku"]
    indexed = [
        (bought, {"id": f"n + {place * packages}", "owner_id": "n", "word": word}) for place, word in enumerate(words)
    ]
    event = {"label_id": "n", "at": "at_time", "actor": "who"}
    # fmt: off
    return {
        Label: [(bought, {
            "id": "n", "reference": "'SO-' || n", "tracking_number": "'T' || n", "created_at": "at_time",
            "bought_at": "at_time", "carrier": "carrier_name", "price": "5 + n % 20", "currency": "'USD'",
            "spent_on": day,
        })],
        Attempt: [(bought, {"id": "n", "label_id": "n", "started_at": "at_time", "ended_at": "at_time"})],
        Event: [(bought, event | {"id": "2 * n", "kind": "'ready'"}),
                (printed, event | {"id": "2 * n + 1", "kind": "'printed'"})],
        Tracking: [(bought, {
            "label_id": "n", "due_at": "NULL", "created_at": "at_time", "moved_at": "at_time",
            "stage": f"""CASE WHEN n % 499 = 0 THEN 'problem' WHEN n > {packages} - 4000 OR n % 401 = 0
                THEN 'pre_transit' WHEN n > {packages} - 15000 THEN 'in_transit' ELSE 'delivered' END""",
        })],
        models.Order: [("TRUE", {
            "id": "n", "source": "origin", "source_key": f"CASE WHEN {from_shop} THEN origin || ':' || n ELSE '' END",
            "source_details": _personalized("source_details"), "reference": "'SO-' || n",
            "match_reference": "'so-' || n", "match_name": "given || surname", "match_postcode": "zip",
            "status": f"""CASE WHEN {printed} THEN 'shipped' WHEN {bought} THEN 'labelled'
                WHEN n % 100 = 0 THEN 'on_hold' ELSE 'open' END""",
            "reason": f"CASE WHEN NOT {bought} AND n % 100 = 0 THEN 'person' ELSE '' END",
            "problem_fields": f"CASE WHEN NOT {bought} AND n % 50 = 1 THEN 'recipient.postal_code' ELSE '' END",
            "weight_g": "50 + n * 37 % 9000", "ordered_at": "at_time", "created_at": "at_time", "follow_up_at": "NULL",
            "ship_by": f"CASE WHEN n % 3 = 0 THEN {day} END", "is_indexed": bought,
            "search_text": "code || ' ' || given || surname || ' portland ' || zip || ' ' || sku",
        })],
        models.Package: [(bought, {
            "id": "n", "label_id": "n", "order_id": "n", "reference": "'SO-' || n", "created_at": "at_time",
            "updated_at": "at_time", "printed_at": f"CASE WHEN {printed} THEN at_time END", "created_by": "who",
            "recipient_fields": _personalized("recipient_fields"), "weight_g": "50 + n * 37 % 9000",
            "batch_id": f"CASE WHEN n <= {BATCH} THEN 1 END", "row": "n", "search_reference": "code",
            "search_number": "n", "search_name": "given || surname", "search_surname": "surname",
            "search_postcode": "zip", "search_text": " || ".join(f"' ' || {word}" for word in words),
            "is_indexed": "TRUE",
        })],
        models.PackageWord: indexed,
        models.OrderWord: indexed,
        models.SyncedOrder: [(from_shop, {"id": "n", "shop_id": "1 + n % 2", "external_id": "n", "order_id": "n"})],
        models.TrackingNotice: [(from_shop, {
            "id": "n", "synced_id": "n", "shop_id": "1 + n % 2", "created_at": "at_time", "sent_at": "at_time",
        })],
        models.UploadRow: [(f"NOT {bought}", {"id": "n", "row": f"n - {packages}", "order_id": "n"})],
        models.PostageEntry: [(bought, {
            "label_id": "n", "day": day, "test": "FALSE", "kind": "'postage'", "cents": "500 + n % 20 * 100",
            "currency": "'USD'", "carrier": "carrier_name", "service": "carrier_name || ' ' || (n % 4)",
            "shop": "origin", "person": "who",
        })],
    }
    # fmt: on


def _replace_rows(cursor: Any, model: type[Model], parts: list[tuple[str, Columns]]) -> None:
    """Indexes are built afterwards, which is several times quicker."""
    table = model._meta.db_table
    cursor.execute(
        "SELECT name, sql FROM sqlite_master WHERE type = 'index' AND tbl_name = %s AND sql IS NOT NULL"
        if IS_SQLITE
        else "SELECT indexname, indexdef FROM pg_indexes WHERE tablename = %s"
        " AND indexname NOT IN (SELECT conname FROM pg_constraint)",
        [table],
    )
    indexes = cursor.fetchall()
    cursor.execute(f"CREATE TEMPORARY TABLE first_{table} AS SELECT * FROM {table} LIMIT 1")
    cursor.execute(f"DELETE FROM {table}")
    for name, _definition in indexes:
        cursor.execute(f'DROP INDEX "{name}"')
    columns = [column.name for column in connection.introspection.get_table_description(cursor, table)]
    for which, changed in parts:
        values = ", ".join(changed.get(column, f'first."{column}"') for column in columns)
        cursor.execute(f"INSERT INTO {table} SELECT {values} FROM first_{table} first, numbers WHERE {which}")
    for _name, definition in indexes:
        cursor.execute(definition)
    print(f"Filled {table}", flush=True)


def _daily_totals(cursor: Any) -> None:
    models.PostageTotal.objects.all().delete()
    for by in models.PostageTotal.By.values:
        cursor.execute(f"""
            INSERT INTO packages_app_postagetotal ("by", test, day, name, currency, labels, charged_cents,
                voided, rescued, unpriced, unused_returns, not_postage, refunded_cents, refund_due_cents)
            SELECT '{by}', test, day, {by}, currency, count(*), sum(cents), 0, 0, 0, 0, 0, 0, 0
            FROM packages_app_postageentry GROUP BY day, {by}, test, currency
        """)


def move_provider(url: str) -> None:
    """The sandbox has a new port each time. Saving that would have the worker go over every open order meanwhile."""
    Provider.objects.filter(name="acme").update(url=url)


def keep_upload() -> None:
    """A kept site may be older than an upload lasts."""
    models.Upload.objects.update(changed_at=timezone.now() - timedelta(minutes=1))
