"""Time a scan until its label's bytes reach a network printer: python -m benchmarks.scan_to_printer [SCANS]"""

import random
import statistics
import sys
import time

from benchmarks.support import HOUSE, call, p95_ms, package, scratch_product
from tests.support.printers import RawPrinter

WARM_UP = 3
TIMEOUT_S = 30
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


def measure(count: int, printer: RawPrinter) -> list[float]:
    seconds = []
    with scratch_product() as product:
        product.configure(HOUSE)
        bench, session = product.run_django(SET_UP.format(port=printer.port)).stdout.split()[-2:]
        product.serve()
        product.http.cookies.update({"bench": bench, "sessionid": session})
        url = f"{product.url}/scan/"
        token = product.http.get(url).cookies["csrftoken"]
        for number in range(WARM_UP + count):
            call(product, "POST", "/packages", json=package(f"SO-{number}"))
        for number in range(WARM_UP + count):
            time.sleep(random.uniform(0.2, 0.4))  # Scans do not keep time with any poll.
            began = time.perf_counter()
            product.http.post(url, {"code": f"SO-{number}", "csrfmiddlewaretoken": token}).raise_for_status()
            while len(printer.arrivals) <= number:
                if time.perf_counter() - began > TIMEOUT_S:
                    raise TimeoutError("The label did not reach the printer.")
                time.sleep(0.02)
            seconds.append(printer.arrivals[number] - began)
    return seconds[WARM_UP:]


if __name__ == "__main__":
    zebra = RawPrinter().on()
    times = measure(int(sys.argv[1]) if sys.argv[1:] else 40, zebra)
    zebra.off()
    print(f"Scan to printer: median {statistics.median(times) * 1000:.0f} ms, p95 {p95_ms(times):.0f} ms")
