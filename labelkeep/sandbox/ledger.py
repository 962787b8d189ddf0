"""The carrier's record of its sales and calls, against which tests check a client's own records."""

import json
import secrets
import sqlite3
import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from decimal import Decimal
from pathlib import Path
from typing import Any, NamedTuple

CALLS_KEPT = 20_000


@dataclass(slots=True, kw_only=True)
class Sale:
    key: str
    reference: str
    tracking_number: str
    at: datetime
    shipment: dict[str, Any]
    price: Decimal | None = None  # What was charged, in US dollars.
    voided: bool = False

    @property
    def service(self) -> str:
        return str(self.shipment.get("service") or "Ground")


class Call(NamedTuple):
    method: str
    path: str
    at: float  # time.monotonic()


class Ledger:
    def __init__(self, path: Path | str | None = None) -> None:
        self.most_at_once = 0
        self._at_once = 0
        self._lock = threading.Lock()
        self._calls: deque[Call] = deque(maxlen=CALLS_KEPT)
        self._by_number: dict[str, Sale] = {}
        self._by_key: dict[str, list[Sale]] = {}
        self._path = Path(path) if path else None
        self._load()

    @property
    def sales(self) -> list[Sale]:
        with self._lock:
            return list(self._by_number.values())

    @property
    def calls(self) -> list[Call]:
        with self._lock:
            return list(self._calls)

    def numbers_for(self, reference: str) -> list[str]:
        """Every number sold for this reference, voided or not, oldest first."""
        return [sale.tracking_number for sale in self.sales if sale.reference == reference]

    def with_key(self, key: str) -> Sale | None:
        with self._lock:
            return self._by_key[key][0] if key in self._by_key else None

    def with_number(self, tracking_number: str) -> Sale | None:
        return self._by_number.get(tracking_number)

    def sell(self, key: str, shipment: dict[str, Any], *, once: bool, price: Decimal | None = None) -> Sale:
        with self._lock:
            if once and key in self._by_key:
                return self._by_key[key][0]
            sale = Sale(
                key=key,
                reference=str(shipment.get("reference", "")),
                tracking_number=self._unused_number(),
                at=datetime.now(UTC),
                shipment=shipment,
                price=price,
            )
            self._save(sale)
            self._index(sale)
            return sale

    def void(self, key: str) -> bool:
        with self._lock:
            for sale in self._by_key.get(key, []):
                sale.voided = True
                self._save(sale)
            return key in self._by_key

    @contextmanager
    def serving(self, method: str, path: str) -> Iterator[None]:
        with self._lock:
            self._calls.append(Call(method, path, time.monotonic()))
            self._at_once += 1
            self.most_at_once = max(self.most_at_once, self._at_once)
        try:
            yield
        finally:
            with self._lock:
                self._at_once -= 1

    def _unused_number(self) -> str:
        while (number := f"SBX{secrets.randbelow(10**12):012}") in self._by_number:
            pass
        return number

    def _index(self, sale: Sale) -> None:
        self._by_number[sale.tracking_number] = sale
        self._by_key.setdefault(sale.key, []).append(sale)

    def _load(self) -> None:
        if self._path is None:
            return
        self._path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(self._path)) as database:
            database.execute("CREATE TABLE IF NOT EXISTS sale (number TEXT PRIMARY KEY, record TEXT)")
            for (record,) in database.execute("SELECT record FROM sale ORDER BY rowid"):
                fields = json.loads(record)
                price = Decimal(fields["price"]) if fields.get("price") else None
                self._index(Sale(**fields | {"at": datetime.fromisoformat(fields["at"]), "price": price}))

    def _save(self, sale: Sale) -> None:
        if self._path is None:
            return
        with closing(sqlite3.connect(self._path)) as database, database:
            database.execute(
                "INSERT INTO sale VALUES (?, ?) ON CONFLICT (number) DO UPDATE SET record = excluded.record",
                (sale.tracking_number, json.dumps(asdict(sale), default=str)),
            )
