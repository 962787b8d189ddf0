"""Drain a backlog with 32 calls of 200 ms at once: python -m benchmarks.drain [OPTIONS] [LABELS]"""

import argparse
import contextlib
import itertools
import json
import random
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import requests

from benchmarks.shop import connect, emails_by_order, place_orders
from benchmarks.support import Timer, call, cpu_s, memory_mb, p95_ms, package, scratch_product
from labelkeep.sandbox import Sandbox
from labelkeep.sandbox.messages import Reply, Request
from labelkeep.sandbox.server import Server
from labelkeep.sandbox.woocommerce.running import PracticeShop
from tests.support.product import Product, table_for, wait_until
from tests.support.servers import PostgreSQLServer, RedisServer

SLOTS, LATENCY_S = 32, 0.2
OPERATORS, BOX_EVERY_S = 20, 1  # Far quicker than anyone packs.
ADD_ENDPOINT = "endpoint = Endpoint(name='erp', url='http://127.0.0.1:{port}/'); endpoint.new_secret(); endpoint.save()"


def operators_p95_ms(product: Product, prefix: str, seconds: float, wait: float) -> float:
    """With `wait=0` the time is Labelkeep's own; otherwise the carrier's is in it too."""
    until = time.monotonic() + seconds

    def work(operator: int) -> list[float]:
        took = []
        with requests.Session() as http:
            http.trust_env, http.headers["Authorization"] = False, f"Bearer {product.token}"
            for box in itertools.takewhile(lambda _: time.monotonic() < until, itertools.count()):
                time.sleep(random.uniform(0, 2 * BOX_EVERY_S))
                with Timer() as timer:
                    body = package(f"{prefix}-{operator}-{box}")
                    http.post(f"{product.url}/api/v1/packages?wait={wait}", json=body).raise_for_status()
                took.append(timer.seconds)
        return took

    with ThreadPoolExecutor(OPERATORS) as pool:
        return p95_ms([each for took in pool.map(work, range(OPERATORS)) for each in took])


@contextlib.contextmanager
def webhook_receiver(product: Product) -> Iterator[set[int]]:
    """Yields the ids of the packages that it has heard are ready."""
    heard = set()

    def answer(request: Request, _stopping: threading.Event) -> Reply:
        if (event := json.loads(request.body))["type"] == "package.ready":
            heard.add(event["data"]["id"])
        return Reply.json(200, {})

    server = Server("127.0.0.1", 0, answer)
    server.start()
    try:
        done = product.run_django(ADD_ENDPOINT.format(port=server.server_address[1]))
        assert done.returncode == 0, done.stderr
        yield heard
    finally:
        server.stop()


def register_packages(product: Product, count: int) -> None:
    for start in range(0, count, 10_000):
        rows = [package(f"LOG-{number}") for number in range(start, min(count, start + 10_000))]
        call(product, "POST", "/batches?wait=0", json={"packages": rows})


def buy_orders(product: Product, shop: PracticeShop, count: int) -> None:
    place_orders(shop, count)
    connect(product, shop)
    wait_until(lambda: call(product, "GET", "/orders?status=open&limit=1").json()["count"] == count, 600)
    while orders := call(product, "GET", "/orders?status=open&limit=1000").json()["items"]:
        batch = call(product, "POST", "/batches?wait=0", json={"orders": [order["id"] for order in orders]}).json()
        assert not batch["skipped"], batch["skipped"]


def run(count: int, *, scaled: bool, operators: bool, webhook: bool, shop: bool) -> None:
    with contextlib.ExitStack() as running:
        carrier = running.enter_context(Sandbox())
        carrier.switches.latency_s, carrier.switches.down = LATENCY_S, True
        servers = [running.enter_context(server()) for server in (PostgreSQLServer, RedisServer) if scaled]
        product = running.enter_context(scratch_product())
        product.env |= dict(zip(("DATABASE_URL", "REDIS_URL"), (server.url for server in servers), strict=False))
        product.configure(table_for(carrier, max_concurrency=SLOTS))
        processes = [product.serve(*["--no-worker"] * scaled)]
        processes += [product.spawn(role) for role in ("worker", "worker", "beat") if scaled]

        def used_s() -> float:
            return sum(cpu_s(process.pid) for process in processes)

        told = {}
        if webhook:
            heard = running.enter_context(webhook_receiver(product))
            told["webhook"] = lambda: len(heard)
        if shop:
            practice_shop = running.enter_context(PracticeShop())
            told["shop"] = lambda: len(emails_by_order(practice_shop, "completed"))
            buy_orders(product, practice_shop, count)
        else:
            register_packages(product, count)
        if operators:
            print(f"Registering with the circuit open: p95 {operators_p95_ms(product, 'OPEN', 15, 5):.0f} ms")
        wait_until(lambda: carrier.ledger.calls, 60)
        time.sleep(2)  # If only some of the first calls failed, the circuit would open in the middle of the drain.
        carrier.switches.down = False
        wait_until(lambda: carrier.ledger.sales, 60)
        used_before_s = used_s()
        if operators:
            print(f"Registering during the drain: p95 {operators_p95_ms(product, 'STORED', 10, 0):.0f} ms")
            print(f"The same, until its label is ready: p95 {operators_p95_ms(product, 'READY', 10, 5):.0f} ms")
        memory = []
        while len(carrier.ledger.sales) < count or call(product, "GET", "/packages?status=pending").json()["count"]:
            memory.append(sum(memory_mb(process, "VmRSS") for process in processes))
            time.sleep(0.25)

        sales = carrier.ledger.sales
        assert len({sale.reference for sale in sales}) == len(sales) >= count
        rate = len(sales) / ((sales[-1].at - sales[0].at).total_seconds() + LATENCY_S)
        print(f"{len(sales)} labels: {rate:.0f} a second, {rate * LATENCY_S / SLOTS:.0%} of the ceiling")
        print(f"Processor time for a label: {(used_s() - used_before_s) / len(sales) * 1000:.2f} ms")
        if memory:
            print(f"Memory: {memory[len(memory) // 10]} MB early on, {memory[-1]} MB at the end")
        if told:
            print("Told by then:", ", ".join(f"the {name} of {so_far()}" for name, so_far in told.items()))
            with Timer() as timer:
                wait_until(lambda: all(so_far() >= count for so_far in told.values()), 60 + count / 5)
            each_ms = (used_s() - used_before_s) / len(sales) * 1000
            print(f"The rest were told in {timer.seconds:.0f} s more, which makes {each_ms:.2f} ms for a label")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("count", nargs="?", type=int, default=4000)
    parser.add_argument("--scaled", action="store_true", help="PostgreSQL, Redis, two workers and beat")
    parser.add_argument("--operators", action="store_true", help="20 operators register meanwhile")
    parser.add_argument("--webhook", action="store_true", help="an endpoint hears of each label")
    parser.add_argument("--shop", action="store_true", help="the orders come from a shop, which is told the tracking")
    run(**vars(parser.parse_args()))
