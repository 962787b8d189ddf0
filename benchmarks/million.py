"""Pages, start-up and the idle worker with many packages stored: python -m benchmarks.million [PACKAGES]"""

import os
import statistics
import sys
import time
import timeit
from pathlib import Path

import django

from benchmarks.support import Timer, memory_mb, p95_ms, package, scratch_product
from labelkeep.sandbox import Sandbox
from packages_app.packages.shipment_input import ShipmentInput
from tests.support.product import Process, Product, table_for

BATCH = 10_000
PAGES = """/ /register/ /scan/ /packages/ /packages/?status=ready /packages/?status=pending /packages/?status=to_print
/packages/?q=ada /packages/?q=SO-77123 /packages/?q=77123 /packages/?q=T77123 /packages/?q=10077
/packages/?q=so&status=ready /packages/?before=500 /packages/77/ /packages/unused/ /address-book/?name=ad /batches/
/reports/ /reports/?first_day=2000-01-01&by=service /reports/deliveries/
/batches/1/ /handovers/ /printers/ /ready-to-print/ /banner/ /status/ /admin/ /api/v1/packages
/api/v1/packages?status=ready /api/v1/packages?reference=SO-77123 /api/v1/packages?batch=1 /api/v1/batches/1
/admin/labels/label/?status__exact=pending /admin/labels/label/?q=T77123 /admin/labels/label/77/change/
/admin/access/activity/?did=voided /admin/access/activity/?q=nobody""".split()  # noqa: SIM905

# Copies of one real package, three a minute, all printed but the last 500.
AT = "datetime('now', printf('-%d seconds', ({count} - n) * 20))"
OLD = f"CASE WHEN n < {{count}} - 500 THEN {AT} END"
COPIES = {
    "labels_label": {
        "id": "n", "reference": "'SO-' || n", "tracking_number": "'T' || n", "created_at": AT, "bought_at": AT,
    },
    "labels_attempt": {"id": "n", "label_id": "n", "started_at": AT, "ended_at": AT},
    "labels_event": {"id": "n + 10", "label_id": "n", "kind": "'ready'", "at": AT},
    "labels_tracking": {"label_id": "n", "stage": "'delivered'", "due_at": "NULL", "created_at": AT, "moved_at": AT},
    "packages_app_package": {
        "id": "n", "label_id": "n", "reference": "'SO-' || n", "created_at": AT, "printed_at": OLD,
        "batch_id": f"CASE WHEN n <= {BATCH} THEN 1 END", "row": "n", "search_reference": "'so' || n",
        "search_number": "n", "search_name": "char(97 + n % 10) || 'da' || (n % 300000)",
        "search_surname": "'quill' || (n % 5000)", "search_postcode": "10000 + n % 40000",
    },
}  # fmt: skip


def fill(count: int) -> None:
    from django.db import connection, transaction

    from fallback_worker.models import CounterTotals
    from fallback_worker.monitoring import counters
    from packages_app.models import Batch
    from packages_app.packages.registration import default_provider, default_sender, register
    from packages_app.reports.postage import counting

    register(ShipmentInput.from_json(package("SO-1")))
    Batch.objects.create(provider=default_provider(), sender=default_sender())
    numbers = f"WITH RECURSIVE numbers(n) AS (SELECT 2 UNION ALL SELECT n + 1 FROM numbers WHERE n < {count})"
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("PRAGMA cache_size = -1000000")
        for table, changed in COPIES.items():
            columns = [column.name for column in connection.introspection.get_table_description(cursor, table)]
            values = ", ".join(changed.get(column, f'"{column}"') for column in columns).format(count=count)
            cursor.execute(
                f"{numbers} INSERT INTO {table} SELECT {values} FROM numbers, (SELECT * FROM {table} LIMIT 1)"
            )
    for _ in range(2):  # A real site has counted these as they came. Events are counted on the second pass.
        CounterTotals.objects.update(updated_at=None)
        counters.roll_up()
    counting.catch_up()
    connection.close()


def cpu_seconds(process: Process) -> float:
    fields = Path(f"/proc/{process.pid}/stat").read_text().split()
    return (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")


def at_rest(product: Product) -> None:
    from labels.purchase.dispatcher import dispatcher

    with Timer() as start:
        server = product.serve()
        product.http.get(f"{product.url}/sign-in/").raise_for_status()
    print(f"Start to first page: {start.seconds:.2f} s")
    time.sleep(10)
    before = cpu_seconds(server)
    time.sleep(60)
    print(f"At rest: {(cpu_seconds(server) - before) / 60:.2%} CPU, {memory_mb(server, 'VmRSS')} MB")
    print(f"An idle tick: {statistics.median(timeit.repeat(dispatcher.drain, number=1, repeat=50)) * 1000:.1f} ms")


def pages(product: Product) -> None:
    from django.contrib import admin
    from django.contrib.auth.models import User
    from django.db import connection
    from django.test import Client
    from django.test.utils import CaptureQueriesContext

    headers = {"Authorization": f"Bearer {product.token}"}
    client = Client(headers=headers, SERVER_NAME="localhost")
    client.force_login(User.objects.create_superuser("admin"))
    product.http.cookies.update({name: cookie.value for name, cookie in client.cookies.items()})
    lists = [f"/admin/{model._meta.app_label}/{model._meta.model_name}/" for model in admin.site._registry]
    found = []
    for path in PAGES + lists:
        took = []
        for _ in range(20):
            with Timer() as timer:
                product.http.get(product.url + path, headers=headers).raise_for_status()
            took.append(timer.seconds)
        with CaptureQueriesContext(connection) as queries:
            client.get(path, follow=True)
        found.append((p95_ms(took), len(queries), path))
    for milliseconds, query_count, path in sorted(found, reverse=True):
        print(f"p95 {milliseconds:4.0f} ms, {query_count:2} queries: {path}")


if __name__ == "__main__":
    with Sandbox(delivers="number") as carrier, scratch_product() as site:
        site.configure(table_for(carrier))
        os.environ |= {"LABELKEEP_DATA_DIR": str(site.data), "DJANGO_SETTINGS_MODULE": "labelkeep.settings"}
        django.setup()
        fill(int(sys.argv[1]) if sys.argv[1:] else 1_000_000)
        at_rest(site)
        pages(site)
