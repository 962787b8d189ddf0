"""What an order's lines do not say: each product's weight, whether it is shipped, and how many were refunded.

Each process remembers these. One request tells which products were edited lately, and those are read again. Stamps can
miss an edit, so nothing is remembered for longer than `KEEP_S`.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from django.utils.translation import gettext as _

from labels import real_time
from labels.chunking import chunked
from labels.providers.errors import AccountTrouble
from labels.providers.json_values import Json, as_dicts, as_int, as_text
from packages_app.shops.connectors.woocommerce.client import PER_PAGE, Client, Deleted
from packages_app.validation import parse_weight
from packages_app.validation.measures import is_weight_unit

KEEP_S = 900
TRUST_S = 5  # Between rounds, the shop is asked for its edits at most this often.
STAMP_FIELDS = "id,date_modified,date_modified_gmt"
FIELDS = f"{STAMP_FIELDS},weight,virtual,shipping_required"

ProductKey = tuple[int, int]  # The product's id, and the variation's or 0.


@dataclass(frozen=True, slots=True)
class Product:
    weight_g: int | None = None
    is_shipped: bool = True


@dataclass(slots=True)
class _Memory:
    """Threads share it. Nothing is removed from it: a new one takes its place."""

    unit: str
    started_at: float
    checked_at: float
    products: dict[ProductKey, tuple[str, Product]] = field(default_factory=dict)  # With the stamp it was read under.
    stamps: dict[int, str] = field(default_factory=dict)
    refunded: dict[tuple[str, ...], Counter[str]] = field(default_factory=dict)


_memories: dict[tuple[int | None, str], _Memory] = {}


def key_of(line: Json) -> ProductKey:
    return as_int(line.get("product_id")) or 0, as_int(line.get("variation_id")) or 0


class Catalog:
    def __init__(self, client: Client, shop_id: int | None, url: str) -> None:
        self._client = client
        self._shop = shop_id, url
        self._memory: _Memory | None = None

    def weight_unit(self) -> str:
        unit = as_text(self._client.get("settings/products/woocommerce_weight_unit").get("value"))
        if not is_weight_unit(unit):
            raise AccountTrouble(_("The shop’s weight unit, “%(unit)s”, is not known.") % {"unit": unit})
        return unit

    def products(self, keys: Collection[ProductKey], *, trust_s: float) -> dict[ProductKey, Product]:
        memory = self._recall(trust_s)
        stamps, known = memory.stamps, memory.products
        stale = {key for key in keys if key not in known or known[key][0] != stamps.get(key[0], "")}
        for key, body in self._read(stale):
            known[key] = stamps.get(key[0], ""), _product(body, memory.unit)
        return {key: known[key][1] for key in keys}

    def refunded(self, order: Json) -> Counter[str]:
        """Quantities by line id. A refund cannot be edited, so the same refunds are not read again."""
        ids = tuple(as_text(refund.get("id")) for refund in as_dicts(order.get("refunds")))
        if not ids:
            return Counter()
        known = self._recall(TRUST_S).refunded
        if ids not in known:
            known[ids] = _refunded_quantities(self._client.get_list(f"orders/{order['id']}/refunds"))
        return known[ids]

    def _recall(self, trust_s: float) -> _Memory:
        if self._memory:
            return self._memory
        now, memory = real_time.reading(), _memories.get(self._shop)
        if memory is None or now - memory.checked_at >= trust_s:
            if memory:
                memory.checked_at = now  # Other threads need not ask too.
            unit = self.weight_unit()
            if memory is None or memory.unit != unit or now - memory.started_at > KEEP_S:
                memory = _Memory(unit, now, now)
            # Saving a variation saves its product too.
            edited = self._client.get_list("products", orderby="modified", order="desc", _fields=STAMP_FIELDS)
            memory.stamps = memory.stamps | {
                as_int(each.get("id")) or 0: as_text(each.get("date_modified_gmt")) for each in edited
            }
            _memories[self._shop] = memory
        self._memory = memory
        return memory

    def _read(self, keys: Collection[ProductKey]) -> Iterable[tuple[ProductKey, Json]]:
        by_path = defaultdict[str, dict[int, ProductKey]](dict)
        for key in sorted(keys):
            product_id, variation_id = key
            if product_id:
                path = f"products/{product_id}/variations" if variation_id else "products"
                by_path[path][variation_id or product_id] = key
            else:  # The product was deleted.
                yield key, {}
        for path, wanted in by_path.items():
            for ids in chunked(list(wanted), PER_PAGE):
                listed = self._client.get_list(path, include=",".join(map(str, ids)), _fields=FIELDS)
                found = {as_int(each.get("id")): each for each in listed}
                for pk in ids:
                    yield wanted[pk], found.get(pk) or self._read_unlisted(pk)

    def _read_unlisted(self, pk: int) -> Json:
        """Lists leave out what is in the trash."""
        try:
            return self._client.get(f"products/{pk}", _fields=FIELDS)
        except Deleted:
            return {}


def _product(body: Json, unit: str) -> Product:
    try:
        weight_g = parse_weight(as_text(body.get("weight")), unit, ".")
    except ValueError:
        weight_g = None
    return Product(weight_g, is_shipped=not body.get("virtual") and body.get("shipping_required") is not False)


def _refunded_quantities(refunds: Iterable[Json]) -> Counter[str]:
    quantities = Counter[str]()
    for line in (line for refund in refunds for line in as_dicts(refund.get("line_items"))):
        for meta in as_dicts(line.get("meta_data")):
            if meta.get("key") == "_refunded_item_id":
                quantities[as_text(meta.get("value"))] += as_int(as_text(line.get("quantity")).lstrip("-")) or 0
    return quantities
