"""Time a scan until its label's bytes reach a network printer: python -m benchmarks.scan_to_printer [SCANS]

It scans packages whose label is ready, orders from a file, and orders from a shop. The carrier and the shop take
`DELAY_S` to answer, and the time that they spend on a scan's calls is measured at their end.
"""

import random
import re
import statistics
import sys
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial

from benchmarks.shop import connect, place_orders
from benchmarks.support import HOUSE, call, p95_ms, package, scratch_product
from labelkeep.sandbox import Sandbox
from labelkeep.sandbox.messages import Reply, Request
from labelkeep.sandbox.server import Answer, Server
from labelkeep.sandbox.woocommerce.running import PracticeShop
from tests.support.printers import RawPrinter
from tests.support.product import Product, table_for, wait_until

WARM_UP = 3
DELAY_S = 0.05
SET_UP = """
from django.contrib.auth.models import User
from django.test import Client
from labels.models import Printer
from packages_app.models import Bench
printer = Printer.objects.create(name="Zebra", address="127.0.0.1", port={port})
client = Client()
client.force_login(User.objects.create_superuser("packer"))
print(Bench.objects.create(name="Dock", printer=printer).pk, client.cookies["sessionid"].value)
"""


class Stopwatch:
    """Times the calls that a server answers."""

    def __init__(self, server: Server) -> None:
        self._calls: list[tuple[float, float]] = []
        server.answer = partial(self._timed, server.answer)

    def _timed(self, answer: Answer, request: Request, stopping: threading.Event) -> Reply:
        began = time.perf_counter()
        try:
            return answer(request, stopping)
        finally:
            self._calls.append((began, time.perf_counter()))

    def seconds_between(self, start: float, end: float) -> float:
        return sum(ended - began for began, ended in self._calls.copy() if start <= began and ended <= end)


@dataclass(frozen=True, slots=True)
class Scan:
    total_s: float
    provider_s: float
    shop_s: float

    @property
    def own_s(self) -> float:
        return self.total_s - self.provider_s - self.shop_s


def scanner(product: Product, printer: RawPrinter, provider: Stopwatch, shop: Stopwatch) -> Callable[[str], Scan]:
    url = f"{product.url}/scan/"
    token = product.http.get(url).cookies["csrftoken"]

    def scan(code: str) -> Scan:
        time.sleep(random.uniform(0.4, 0.6))  # Scans do not keep time with any poll.
        earlier, began = len(printer.arrivals), time.perf_counter()
        page = product.http.post(url, {"code": code, "csrfmiddlewaretoken": token}).text
        assert "Printing 1 label" in page, re.findall("<h2>(.*?)</h2>", page)
        [arrived] = wait_until(lambda: printer.arrivals[earlier:])
        return Scan(arrived - began, provider.seconds_between(began, arrived), shop.seconds_between(began, arrived))

    return scan


def report(name: str, scans: Sequence[Scan]) -> None:
    total, provider, shop, own = (
        statistics.median(getattr(scan, part) for scan in scans) * 1000
        for part in ("total_s", "provider_s", "shop_s", "own_s")
    )
    print(f"{name:<22}{total:>7.0f}{provider:>10.0f}{shop:>6.0f}{own:>11.0f}{p95_ms([s.own_s for s in scans]):>9.0f}")


def main(count: int) -> None:
    with ExitStack() as running:
        carrier, shop = running.enter_context(Sandbox()), running.enter_context(PracticeShop())
        printer = RawPrinter().on()
        running.callback(printer.off)
        product = running.enter_context(scratch_product())
        product.configure(table_for(carrier), HOUSE)
        bench, session = product.run_django(SET_UP.format(port=printer.port)).stdout.split()[-2:]
        from_shop = place_orders(shop, count)
        connect(product, shop, notify_on="printed")
        product.serve()
        product.http.cookies.update({"bench": bench, "sessionid": session})

        ready, from_file = ([f"{prefix}-{number}" for number in range(count)] for prefix in ("READY", "FILE"))
        for reference in ready:
            call(product, "POST", "/packages", json=package(reference) | {"provider": HOUSE["name"]})
        call(product, "POST", "/orders", json={"orders": [package(each) | {"weight_g": 900} for each in from_file]})
        wait_until(lambda: call(product, "GET", "/orders?status=open&limit=1").json()["count"] == 2 * count)
        parcel = {name: value for name, value in package("").items() if name != "reference"}
        call(product, "POST", "/rates", json=parcel)  # Now it is known to give rates, so each scan checks the price.

        carrier.switches.latency_s = shop.switches.latency_s = DELAY_S
        assert carrier._server
        scan = scanner(product, printer, Stopwatch(carrier._server), Stopwatch(shop._server))
        print(f"{'Medians, in ms':<22}{'In all':>7}{'Provider':>10}{'Shop':>6}{'Labelkeep':>11}{'Its p95':>9}")
        for name, codes in (
            ("A ready label", ready),
            ("An order from a file", from_file),
            ("An order from a shop", from_shop),
        ):
            report(name, list(map(scan, codes))[WARM_UP:])


if __name__ == "__main__":
    main(WARM_UP + (int(sys.argv[1]) if sys.argv[1:] else 30))
