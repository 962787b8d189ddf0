"""From a file to the queue, or to one PDF of house labels: python -m benchmarks.batches [upload|import|pdf] [ROWS...]

Each is timed on a new site, while another operator works.
"""

import itertools
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import pypdfium2
import requests

from benchmarks.support import HOUSE, Timer, call, cpu_s, memory_mb, order_file, p95_ms, package, scratch_product
from tests.support.product import Process, Product

ADD_OPERATOR = "User.objects.create_user('olga', password='a long password')"
Step = Callable[[], object]


def submit(browser: requests.Session, url: str, fields: dict[str, str], **options: Any) -> requests.Response:
    [token] = [cookie.value for cookie in browser.cookies if "csrf" in cookie.name]
    reply = browser.post(url, {"csrfmiddlewaretoken": token, **fields}, timeout=600, **options)
    reply.raise_for_status()
    return reply


def upload_on_page(product: Product, file: bytes, rows: int) -> Step:
    """The file's layout is known, as it is after a shop's first day."""
    assert product.run_django(ADD_OPERATOR).returncode == 0
    browser, address = requests.Session(), f"{product.url}/batches/new/"
    browser.trust_env = False
    submit(browser, browser.get(address).url, {"username": "olga", "password": "a long password"})
    first_day = order_file(1).replace(b"SO-", b"FIRST-")
    submit(browser, submit(browser, address, {}, files={"file": ("first.csv", first_day)}).url, {})

    def upload() -> None:
        assert "SO-000000" in submit(browser, address, {}, files={"file": ("orders.csv", file)}).text

    return upload


def import_through_api(product: Product, file: bytes, rows: int) -> Step:
    return partial(call, product, "POST", "/orders", files={"file": ("orders.csv", file)})


def buy_through_api(product: Product, file: bytes, rows: int) -> Step:
    def to_pdf() -> None:
        batch = call(product, "POST", "/batches", files={"file": ("orders.csv", file)}).json()
        assert len(pypdfium2.PdfDocument(call(product, "GET", f"/batches/{batch['id']}/labels.pdf").content)) == rows

    return to_pdf


def measure(product: Product, server: Process, step: Step) -> str:
    def timed() -> float:
        with Timer() as timer:
            step()
        return timer.seconds

    at_start, waits = cpu_s(server.pid), []
    with ThreadPoolExecutor(1) as pool:
        work = pool.submit(timed)
        for number in itertools.count():
            with Timer() as other:
                call(product, "POST", "/packages", json=package(f"OTHER-{number}"))
            waits.append(other.seconds)
            if work.done() and number:
                break
            time.sleep(0.2)
    return (
        f"{work.result():.1f} s (CPU {cpu_s(server.pid) - at_start:.1f} s); peak {memory_mb(server)} MB; "
        f"another operator's label p95 {p95_ms(waits):.0f} ms, worst {max(waits):.2f} s"
    )


WAYS = {
    "upload": ("from the upload page to the queue", upload_on_page),
    "import": ("through the API to the queue", import_through_api),
    "pdf": ("through the API to one PDF", buy_through_api),
}


def run(rows: int, way: str) -> None:
    with scratch_product() as product:
        product.configure(HOUSE)
        server = product.serve()
        name, prepare = WAYS[way]
        print(f"{rows} rows, {name}: {measure(product, server, prepare(product, order_file(rows), rows))}", flush=True)


if __name__ == "__main__":
    sizes = [int(word) for word in sys.argv[1:] if word.isdigit()] or [10_000, 50_000]
    for size, chosen in itertools.product(sizes, [word for word in sys.argv[1:] if not word.isdigit()] or WAYS):
        run(size, chosen)
