"""Put labels through carrier faults, kills and server crashes, then audit them against the carriers' ledgers.

The orders come from a shop, which is told the tracking. Run `python -m benchmarks.drill`. It exits with 1 if a label
was lost or bought twice, or a buyer was told twice, wrongly or not at all. It also does if no kill cut a purchase
short, since it then proves little. The seed fixes the faults; where exactly each blow lands depends on timing.
"""

import contextlib
import io
import random
import sys
import tempfile
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import click
import requests

from benchmarks.shop import connect, emails_by_order, place_orders
from benchmarks.support import Timer, ports_called
from labelkeep.sandbox import Fault, Sandbox
from labelkeep.sandbox.woocommerce.running import PracticeShop
from tests.faults.audit import AuditResult, audit
from tests.faults.stack import TERMS, Stack, running_stack
from tests.support.product import table_for, wait_until

ROLES = ["web", "web", "worker", "worker", "beat"]
DELIVERIES = {"keyed": "number", "askable": "pdf", "mute": "url"}
SHARES = {"keyed": 5, "askable": 4, "mute": 1}
SETTINGS = {"timeout_s": 5, "settle_s": 2, "max_concurrency": 24}
FAULTS_IN_1000 = {
    Fault.NONE: 936,
    Fault.UNAVAILABLE: 20,
    Fault.ERROR: 10,
    Fault.DROP: 10,
    Fault.LOSE_REPLY: 15,
    Fault.GARBLED: 5,
    Fault.HANG: 2,
    Fault.REFUSED: 1,
    Fault.THROTTLED: 1,
}
SHOP_FAULTS_IN_1000 = {Fault.NONE: 980, Fault.UNAVAILABLE: 3, Fault.DROP: 3, Fault.LOSE_REPLY: 10, Fault.GARBLED: 4}
CUT_SHORT = "of those, at a carrier when their process was killed"
LEFT_TO_A_PERSON = """
    SELECT name, calls, count(*) FROM labels_label label JOIN labels_provider provider ON provider.id = provider_id,
    LATERAL (
        SELECT string_agg(call || ' ' || coalesce(nullif(outcome, ''), 'unanswered'), ', ' ORDER BY id) AS calls
        FROM labels_attempt WHERE label_id = label.id AND outcome NOT IN ('not_processed', 'throttled')
    ) history
    WHERE status = 'needs_attention' AND reason_code = 'in_doubt' GROUP BY 1, 2
"""
BROKEN_TO_BUYERS = ("told twice", "told a wrong number", "never told")
SINGLES_A_ROUND = 5  # Packages with no order, beside the shop's.
CRASH_EVERY = 10  # Rounds between crashes of Redis, of PostgreSQL and of a carrier.
OUTAGE_S = 2
LATENCY_S = 0.2
AIM_S = 30  # The longest wait for purchases to reach the carriers.


class Drill:
    def __init__(self, stack: Stack, seed: int) -> None:
        self.stack = stack
        self.random = random.Random(seed)
        self.shop = PracticeShop()
        self.references: list[str] = []
        self.blows: Counter[str] = Counter()
        self.processes: list[Any] = []
        self.keys_at_kills: set[str] = set()

    def set_up(self, labels: int, closing: contextlib.ExitStack) -> None:
        for name, terms in TERMS.items():
            carrier = self.stack.carriers[name] = closing.enter_context(Sandbox(delivers=DELIVERIES[name], **terms))
            carrier.switches.latency_s, carrier.switches.retry_after_s = LATENCY_S, 1
            carrier.script(*self.random.choices(list(FAULTS_IN_1000), list(FAULTS_IN_1000.values()), k=2 * labels))
        tables = [table_for(self.stack.carriers[name], name=name, **TERMS[name], **SETTINGS) for name in TERMS]
        self.stack.product.configure(*tables)
        odds = random.Random(self.random.random())
        faults, weights = list(SHOP_FAULTS_IN_1000), list(SHOP_FAULTS_IN_1000.values())
        # Only writes: those can tell a buyer twice, and a round that reads hundreds of pages would seldom end well.
        self.shop.fault_for = lambda call: Fault.NONE if call.method == "GET" else odds.choices(faults, weights)[0]
        connect(self.stack.product, closing.enter_context(self.shop), poll_s=2, settle_s=SETTINGS["settle_s"])
        self.processes = [self.stack.start(role) for role in ROLES]

    def play_round(self, number: int, labels: int) -> None:
        """The blows fall while this round's packages are being sent, stored and bought."""
        providers = self.random.choices(list(SHARES), list(SHARES.values()), k=labels)
        singles = [self.stack.package(provider) for provider in providers[:SINGLES_A_ROUND]]
        self.references += [package["reference"] for package in singles]
        orders = defaultdict(list)
        for provider, order_id in zip(providers[len(singles) :], self._new_orders(labels - len(singles)), strict=True):
            orders[provider].append(order_id)
        with ThreadPoolExecutor(SINGLES_A_ROUND + len(SHARES)) as clients:
            sent = [clients.submit(self._send, "/packages", one, one["reference"]) for one in singles]
            sent += [
                clients.submit(self._send, "/batches", {"orders": ids, "provider": provider}, f"{provider}-{number}")
                for provider, ids in orders.items()
            ]
            self._wait_for_purchases(min(self.random.randint(1, 12), 1 + labels // 20))
            carrier = self.random.choice(list(self.stack.carriers.values()))
            crashes = {2: ("Redis", self.stack.redis), 5: ("PostgreSQL", self.stack.database), 8: ("carrier", carrier)}
            if crash := crashes.get(number % CRASH_EVERY):
                self._crash(*crash)
                self._kill(self.random.randrange(len(ROLES)))
            else:
                self._kill(self._busiest_buyer())
            for each in sent:
                each.result()

    def _new_orders(self, count: int) -> list[int]:
        """Place orders in the shop, and return their ids once Labelkeep has read them."""
        numbers = place_orders(self.shop, count)
        self.references += numbers
        query = "SELECT order_id FROM packages_app_syncedorder WHERE external_id = ANY(%s) AND order_id IS NOT NULL"
        wait_until(lambda: len(self.stack.sql(query, numbers)) == count, 300)
        return sorted(order_id for (order_id,) in self.stack.sql(query, numbers))

    def _send(self, path: str, body: dict[str, Any], key: str) -> None:
        """As a careful client does: the same key again, at any web process, until it is accepted."""

        def accepted() -> bool:
            web = random.choice(self.processes[: ROLES.count("web")])
            with contextlib.suppress(requests.ConnectionError, requests.exceptions.ChunkedEncodingError):
                reply = self.stack.post(web, path, body, key=key)
                if reply.status_code not in (201, 409, 503):
                    raise click.ClickException(f"{path} answered {reply.status_code}: {reply.text}")
                return reply.status_code == 201
            return False

        wait_until(accepted, 180)

    def _keys_at_carriers(self) -> list[str]:
        return [key for carrier in self.stack.carriers.values() for key in carrier.keys_in_progress]

    def _wait_for_purchases(self, count: int) -> None:
        """Until the carriers are working on that many. If they never are, the blow falls all the same."""
        give_up_at = time.monotonic() + AIM_S
        while len(self._keys_at_carriers()) < count and time.monotonic() < give_up_at:
            time.sleep(0.005)

    def _busiest_buyer(self) -> int:
        """The place of the process with the most connections to the carriers that are working on a purchase."""
        ports = {urlsplit(each.url).port for each in self.stack.carriers.values() if each.keys_in_progress}
        calls = [sum(port in ports for port in ports_called(process.pid)) for process in self.processes]
        return calls.index(max(calls))

    def _crash(self, name: str, server: Any) -> None:
        server.stop()
        time.sleep(OUTAGE_S)
        server.start()
        self.blows[f"{name} crashes"] += 1

    def _kill(self, place: int) -> None:
        if dead := [process for process in self.processes if process.poll() is not None]:
            raise click.ClickException(f"A process ended by itself:\n{dead[0].output}")
        self.processes[place].kill()
        self.keys_at_kills.update(self._keys_at_carriers())
        self.processes[place].wait()
        self.blows[f"{ROLES[place]} kills"] += 1
        self.processes[place] = self.stack.start(ROLES[place])

    def settle(self, seconds: float) -> None:
        self.stack.settle(seconds)
        waiting = "SELECT 1 FROM packages_app_trackingnotice WHERE due_at IS NOT NULL LIMIT 1"
        wait_until(lambda: not self.stack.sql(waiting), seconds)

    def _audit_buyers(self, results: dict[str, AuditResult]) -> Counter[str]:
        """Compare the e-mails that the shop sent with what the carriers sold."""
        sales = (sale for carrier in self.stack.carriers.values() for sale in carrier.ledger.sales)
        sold = {sale.reference: sale.tracking_number for sale in sales}
        notes, completions = emails_by_order(self.shop, "note"), emails_by_order(self.shop, "completed")
        counts = Counter(dict.fromkeys(("told once", *BROKEN_TO_BUYERS), 0))
        for number in map(str, self.shop.store.orders):
            is_ready = results[number] == AuditResult.READY
            if len(notes[number]) > 1 or len(completions[number]) > 1:
                counts["told twice"] += 1
            elif notes[number] and not (is_ready and sold[number] in notes[number][0]):
                counts["told a wrong number"] += 1
            elif is_ready:
                counts["told once" if notes[number] and completions[number] else "never told"] += 1
        return counts

    def report(self) -> tuple[dict[str, int], bool]:
        audit_results = audit(self.stack, self.references)
        counts, buyers = Counter(audit_results.values()), self._audit_buyers(audit_results)
        unanswered = self.stack.sql("SELECT key::text FROM labels_attempt WHERE call = 'buy' AND ended_at IS NULL")
        cut_short = sum(key in self.keys_at_kills for (key,) in unanswered)
        outcomes = self.stack.sql("SELECT outcome, count(*) FROM labels_attempt WHERE outcome <> '' GROUP BY 1")
        asked = self.stack.sql(LEFT_TO_A_PERSON)
        figures = {
            "labels": len(audit_results),
            **dict(sorted(self.blows.items())),
            "purchases left in doubt by a blow": len(unanswered),
            CUT_SHORT: cut_short,
            **{f"calls {outcome}": count for outcome, count in sorted(outcomes)},
            **{f"left to a person at {name}, after: {calls}": count for name, calls, count in sorted(asked)},
            **{result.value: counts[result] for result in AuditResult},
            **buyers,
        }
        broken = (
            counts[AuditResult.LOST],
            counts[AuditResult.BOUGHT_TWICE],
            *(buyers[name] for name in BROKEN_TO_BUYERS),
        )
        return figures, not any(broken)


@click.command(help=__doc__)
@click.option("--labels", default=20_000, show_default=True, type=click.IntRange(1))
@click.option("--kills", default=50, show_default=True, type=click.IntRange(1))
@click.option("--seed", default=1, show_default=True)
def main(labels: int, kills: int, seed: int) -> None:
    with Timer() as timer, contextlib.ExitStack() as closing:
        folder = Path(closing.enter_context(tempfile.TemporaryDirectory(prefix="labelkeep-drill-")))
        logs = closing.enter_context(contextlib.redirect_stdout(io.StringIO()))
        drill = Drill(closing.enter_context(running_stack(folder)), seed)
        drill.set_up(labels, closing)
        for number in range(kills):
            drill.play_round(number, len(range(number, labels, kills)))
            click.echo(f"round {number + 1} of {kills}: {drill.stack.unfinished()} labels to go", err=True)
        with contextlib.suppress(AssertionError):  # What is still stuck then is counted as lost or never told.
            drill.settle(900)
        figures, kept_promise = drill.report()
    if not kept_promise:
        click.echo(logs.getvalue(), err=True)
    for name, figure in ({"seed": seed, "seconds": round(timer.seconds)} | figures).items():
        click.echo(f"{figure:>8,}  {name}")
    if not figures[CUT_SHORT]:
        raise click.ClickException("No kill cut a purchase short, so this run proves little.")
    sys.exit(0 if kept_promise else 1)


if __name__ == "__main__":
    main()
