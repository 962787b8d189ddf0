"""Asking a filled site for each of its lists, searches, reports and admin pages."""

import os
import re
import statistics
import time
import timeit
from datetime import timedelta
from pathlib import Path

from django.contrib import admin
from django.contrib.auth.models import User
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from benchmarks.million.filling import UPLOAD
from benchmarks.support import Timer, memory_mb, p95_ms
from labels.models import Provider
from labels.purchase.dispatcher import dispatcher
from packages_app.models import Order, Package
from packages_app.orders.queue import filters, listing
from packages_app.packages import list_query
from packages_app.reports.deliveries import Group
from tests.packages_app.orders.queue.pages import form_of
from tests.support.product import Process, Product

TARGET_MS = 200


def paths() -> list[str]:
    latest = Package.objects.latest("pk").created_at
    month = f"first_day={latest.date() - timedelta(days=90)}&last_day={latest.date() - timedelta(days=60)}"
    hour_ago = f"{latest - timedelta(hours=1):%Y-%m-%dT%H:%M:%SZ}"
    used, unused = (Provider.objects.get(name=name).pk for name in ("acme", "spare"))
    searches = ["q=ada", "q=quill", "q=quill7712", "q=ada+quill", "q=SO-77123", "q=77123", "q=nobody"]
    # fmt: off
    queries = {
        "/orders/": [
            *(f"status={tab}" for tab in listing.TITLES), *(f"only={only}" for only in filters.ONLY),
            *(f"sort={column}" for column in filters.SORT_COLUMNS), *(f"status=all&{each}" for each in searches),
            "q=ada", "source=file", "page=900", "sort=-number&page=900", "status=all&sort=recipient",
            "status=shipped&source=shop:1",
        ],
        f"/batches/preview/{UPLOAD}/": ["status=problems", "sort=weight", "q=ada", "page=900", "sort=-number&page=900"],
        f"/batches/preview/{UPLOAD}/rows/": ["show=held"],
        "/orders/products/": ["q=mug", "show=unweighed"],
        "/packages/": [
            *searches, *(f"sort={column}" for column in list_query.SORT_COLUMNS), "status=ready", "status=pending",
            "status=to_print", "q=T77123", "q=10077", "q=so&status=ready", "before=500", "carrier=UPS", "shop=shop:1",
            month, f"{month}&sort=cost", f"{month}&q=quill", f"{month}&q=ada", "q=quill&sort=cost", "q=ada&sort=date",
            "carrier=DHL", "shop=api", "shop=file&sort=cost", "shop=shop:1&carrier=UPS&status=ready",
            f"{month}&carrier=UPS", f"{month}&shop=shop:1", "carrier=DHL&q=quill",
            "first_day=2000-01-01&carrier=DHL&shop=shop:1",
        ],
        "/reports/": ["first_day=2000-01-01&by=service", f"{month}&by=shop"],
        "/reports/deliveries/": [f"show={group}" for group in Group.values],
        "/api/v1/orders": [
            "status=open", "status=shipped", "shop=shop1", "shop=shop1&status=open", "shop=shop1&status=shipped",
            "reference=SO-77123", "shop=shop2&reference=SO-77123",
        ],
        "/api/v1/packages": ["status=ready", "reference=SO-77123", "batch=1", f"updated_since={hour_ago}"],
        "/admin/labels/label/": ["status__exact=pending", "status__exact=ready", "q=T77123"],
        "/admin/labels/attempt/": [
            *("outcome__exact=done", "outcome__exact=refused", "call__exact=look_up"),
            *("unsettled__exact=1", "q=T77123", f"provider__id__exact={unused}"),
            *(f"provider__id__exact={used}&{each}" for each in ("outcome__exact=refused", "unsettled__exact=1")),
        ],
        "/admin/packages_app/trackingnotice/": ["state__exact=sent", "shop__id__exact=1", "q=SO-77123"],
        "/admin/packages_app/package/": ["status__exact=ready", "q=ada", "q=SO-77123"],
        "/admin/access/activity/": [
            "did=registered", "did=edited", "did=printed", "did=voided", "q=ana", "q=nobody", "q=T77123",
            f"at__gte={latest.date()}+00:00Z", f"at__gte={latest.date() + timedelta(days=1)}+00:00Z",
        ],
    }
    plain = [
        "/", "/register/", "/scan/", "/packages/77/", "/packages/unused/", "/address-book/?name=ad", "/batches/",
        "/batches/1/", "/handovers/", "/printers/", "/ready-to-print/", "/banner/", "/status/", "/shops/",
        "/orders/77/", f"/orders/{Order.objects.latest('pk').pk}/", "/orders/rules/", "/api/v1/batches/1", "/admin/",
        "/admin/labels/label/77/change/",
    ]
    # fmt: on
    admin_lists = [f"/admin/{model._meta.app_label}/{model._meta.model_name}/" for model in admin.site._registry]
    with_queries = [f"{path}?{query}" for path, each in queries.items() for query in each]
    return list(dict.fromkeys([*plain, *queries, *with_queries, *admin_lists]))


def requests_to_time(client: Client, only: str) -> list[tuple[str, dict[str, list[str]] | None]]:
    """Each path, with the form to post to it. The Orders list posts its own for its counts and its total."""
    form = form_of(client.get("/orders/"))
    totals = [(f"/orders/selected/{name}/", form) for name in ("counts", "prices")]
    return [each for each in (*((path, None) for path in paths()), *totals) if re.search(only, each[0])]


def cpu_seconds(process: Process) -> float:
    fields = Path(f"/proc/{process.pid}/stat").read_text().split()
    return (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")


def start(product: Product, *, at_rest: bool) -> None:
    with Timer() as timer:
        server = product.serve()
        product.http.get(f"{product.url}/sign-in/").raise_for_status()
    print(f"Start to first page: {timer.seconds:.2f} s")
    if at_rest:
        time.sleep(10)
        before = cpu_seconds(server)
        time.sleep(60)
        print(f"At rest: {(cpu_seconds(server) - before) / 60:.2%} CPU, {memory_mb(server, 'VmRSS')} MB")
        print(f"An idle tick: {statistics.median(timeit.repeat(dispatcher.drain, number=1, repeat=50)) * 1000:.1f} ms")


def pages(product: Product, repeat: int, only: str) -> None:
    """A page's first request compiles its templates and may read the disk, so it is shown apart from the p95."""
    headers = {"Authorization": f"Bearer {product.token}"}
    client = Client(headers=headers, SERVER_NAME="localhost")
    client.force_login(User.objects.get_or_create(username="admin", is_staff=True, is_superuser=True)[0])
    to_time = requests_to_time(client, only)
    product.http.cookies.clear()
    product.http.cookies.update({name: cookie.value for name, cookie in client.cookies.items()})
    found = []
    for path, form in to_time:
        took = []
        for _ in range(1 + max(repeat, 2)):
            with Timer() as timer:
                send = product.http.post if form else product.http.get
                send(product.url + path, data=form, headers=headers).raise_for_status()
            took.append(timer.seconds)
        with CaptureQueriesContext(connection) as queries:
            client.post(path, form) if form else client.get(path, follow=True)
        found.append((p95_ms(took[1:]), statistics.median(took[1:]) * 1000, took[0] * 1000, len(queries), path))
    for p95, median, first, query_count, path in sorted(found, reverse=True):
        print(f"p95 {p95:4.0f} ms, median {median:4.0f} ms, first {first:4.0f} ms, {query_count:2} queries: {path}")
    print(f"{sum(p95 >= TARGET_MS for p95, *_rest in found)} of {len(found)} pages miss {TARGET_MS} ms")
