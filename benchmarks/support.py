"""What the benchmarks share: a real `labelkeep` on a scratch folder, and made-up orders."""

import contextlib
import csv
import io
import os
import random
import statistics
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import requests

from tests.support.product import Process, Product

HOUSE = {"name": "own", "kind": "house"}
NAMES = ["Ada Quill", "Bo Marsh", "Jörg Müller", "João D'Ávila", "Nguyễn Thị Hường", "Dara Oakhollow"]
PLACES = [("New York", "NY", "100"), ("Portland", "ME", "041"), ("Austin", "TX", "787"), ("Denver", "CO", "802")]


@contextlib.contextmanager
def scratch_product() -> Iterator[Product]:
    with tempfile.TemporaryDirectory() as folder:
        product = Product(Path(folder))
        product.data.mkdir(mode=0o700)  # So that it migrates its own database, and does not get the tests' copy.
        try:
            yield product
        finally:
            with contextlib.redirect_stdout(io.StringIO()):
                product.close()


def call(product: Product, method: str, path: str, **options: Any) -> requests.Response:
    headers = {"Authorization": f"Bearer {product.token}"}
    reply = product.http.request(method, f"{product.url}/api/v1{path}", headers=headers, timeout=600, **options)
    reply.raise_for_status()
    return reply


def package(reference: str) -> dict[str, Any]:
    city, state, zip_start = random.choice(PLACES)
    recipient = {
        "name": random.choice(NAMES),
        "street1": f"{random.randint(1, 9999)} Church St",
        "city": city,
        "state": state,
        "postal_code": f"{zip_start}{random.randrange(100):02}",
        "country": "US",
    }
    return {"reference": reference, "recipient": recipient, "weight_g": random.randint(50, 9000)}


def order_file(count: int) -> bytes:
    """A shop's export: the columns that matter among thirty that do not."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(
        ["Order Number", "Ship To Name", "Address", "City", "State", "Zip", "Country", "Weight (kg)", "SKU"]
        + [f"Custom Field {number}" for number in range(30)]
    )
    for number in range(count):
        one = package(f"SO-{number:06}")
        filler = [f"note {random.randrange(1000)}"] * 30
        writer.writerow([one["reference"], *one["recipient"].values(), f"{one['weight_g'] / 1000:.2f}", "MUG", *filler])
    return text.getvalue().encode()


class Timer(contextlib.AbstractContextManager):
    def __enter__(self) -> "Timer":
        self._began = time.perf_counter()
        return self

    def __exit__(self, *exception: object) -> None:
        self.seconds = time.perf_counter() - self._began


def p95_ms(seconds: Sequence[float]) -> float:
    return statistics.quantiles(seconds, n=20, method="inclusive")[-1] * 1000


def memory_mb(process: Process, which: str = "VmHWM") -> int:
    """The peak by default; `VmRSS` is the present. Linux only."""
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(status.split(f"{which}:")[1].split()[0]) // 1024


def cpu_s(pid: int) -> float:
    """The processor time of a process and its children so far. Linux only."""
    stats = {}
    for path in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):
            stats[int(path.parent.name)] = path.read_text().rpartition(")")[2].split()
    family = [fields for each, fields in stats.items() if pid in (each, int(fields[1]))]
    return sum(int(ticks) for fields in family for ticks in fields[11:15]) / os.sysconf("SC_CLK_TCK")


def ports_called(pid: int) -> list[int]:
    """The far port of each IPv4 connection that a process has open. Linux only."""
    files = set()
    for path in Path(f"/proc/{pid}/fd").iterdir():
        with contextlib.suppress(OSError):
            files.add(str(path.readlink()))
    rows = (line.split() for line in Path(f"/proc/{pid}/net/tcp").read_text().splitlines()[1:])
    return [int(row[2].partition(":")[2], 16) for row in rows if f"socket:[{row[9]}]" in files]
