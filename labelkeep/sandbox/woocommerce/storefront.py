"""The demo's shop: the practice shop with goods, buyers, a page of switches, and a file that outlasts a restart."""

import json
import threading
from collections import Counter
from dataclasses import astuple, dataclass
from datetime import timedelta
from html import escape
from pathlib import Path

from labelkeep.sandbox import panel
from labelkeep.sandbox.messages import Reply, Request
from labelkeep.sandbox.woocommerce.running import PracticeShop
from labelkeep.sandbox.woocommerce.store import Email, Json

ORDERS_SHOWN = 50
FIRST_NUMBER = 2001
# The name, the SKU, the weight in kilograms, and the price.
GOODS = [
    ("Stoneware mug", "MUG-01", "0.42", "18.00"),
    ("House blend, 250 g", "COF-250", "0.27", "14.50"),
    ("Paper filters", "FLT-100", "0.09", "6.00"),
    ("Pour-over kettle", "KTL-09", "1.1", "64.00"),
    ("Hand grinder", "GRD-02", "0.65", "79.00"),
]
# A made-up buyer, and how many of each of the goods they order.
BASKETS = [
    (("Nora", "Whitlock", "418 Alder St", "Portland", "OR", "97204"), (0, 2, 1, 0, 0)),
    (("Mateo", "Ibarra", "2250 Larkin Ave", "Denver", "CO", "80205"), (2, 0, 0, 0, 0)),
    (("June", "Okafor", "76 Mill Pond Rd", "Durham", "NC", "27705"), (0, 1, 1, 1, 0)),
    (("Theo", "Lindqvist", "903 Birch Ct", "Madison", "WI", "53703"), (0, 1, 0, 0, 0)),
    (("Anika", "Rao", "15 Foundry Way", "Cambridge", "MA", "02139"), (0, 0, 0, 0, 1)),
    (("Wes", "Calloway", "640 Pecan Dr", "Savannah", "GA", "31401"), (4, 2, 0, 0, 0)),
    (("Lucía", "Peña", "3317 Mesa Verde St", "Tucson", "AZ", "85716"), (0, 1, 2, 0, 0)),
    (("Hal", "Brennan", "28 Quarry Ln", "Burlington", "VT", "05401"), (1, 0, 0, 1, 1)),
]
STREETS = ("Juniper St", "Orchard Ave", "Lantern Way")


class DemoShop(PracticeShop):
    def __init__(self, path: Path, port: int = 0) -> None:
        super().__init__(port=port)
        self._path = path
        self._goods = [self.store.add_product(name, sku, kg, price=price) for name, sku, kg, price in GOODS]
        if path.exists():
            saved = json.loads(path.read_text(encoding="utf-8"))
            self.store.orders = {order["id"]: order for order in saved["orders"]}
            self.store.notes.update({int(pk): notes for pk, notes in saved["notes"].items()})
            self.store.emails = [Email(*each) for each in saved["emails"]]
        else:
            for waited in range(len(BASKETS), 0, -1):
                self.place_order(ago=timedelta(minutes=83 * waited))
            self._save()

    def place_order(self, ago: timedelta = timedelta()) -> None:
        """Once the buyers have all had their turn, each comes back under another's last name."""
        count = len(self.store.orders)
        (first_name, _, street, city, state, postcode), quantities = BASKETS[count % len(BASKETS)]
        last_name = BASKETS[(count + count // len(BASKETS)) % len(BASKETS)][0][1]
        address = {"first_name": first_name, "last_name": last_name, "address_1": street, "city": city}
        self.store.place(
            {pk: quantity for pk, quantity in zip(self._goods, quantities, strict=True) if quantity},
            address | {"state": state, "postcode": postcode, "country": "US"},
            email=f"buyer{count + 1}@example.com",
            at=self.store.now() - ago,
            id=FIRST_NUMBER + count,
            shipping_lines=[{"method_id": "flat_rate", "method_title": "Ground" if count % 3 else "Priority"}],
        )

    def answer(self, request: Request, stopping: threading.Event) -> Reply:
        try:
            if request.path.startswith("/wp-admin/"):
                return Reply(303, headers={"Location": "/"})
            if request.path in {*panel.PATHS, "/orders"}:
                with self.store.lock:
                    return ShopPanel(self.switches, "", self).answer(request)
            return super().answer(request, stopping)
        finally:
            if request.method != "GET":
                self._save()

    def _save(self) -> None:
        with self.store.lock:
            emails = [astuple(each) for each in self.store.emails]
            saved = {"orders": list(self.store.orders.values()), "notes": self.store.notes, "emails": emails}
            draft = self._path.with_suffix(".new")
            draft.write_text(json.dumps(saved), encoding="utf-8")
            draft.replace(self._path)


@dataclass(frozen=True)
class ShopPanel(panel.SwitchPanel):
    title = "Practice shop"
    introduction = "Buy its orders in Labelkeep, cancel one here, then print the labels and watch the tracking arrive."
    ledger_title = "The shop’s orders"
    switch_texts = {
        "down": ("Down", "Every call gets 503. Labels are still bought, and tracking waits."),
        **{name: panel.SWITCHES[name] for name in ("slow", "flaky", "throttling")},
        "lose_reply": ("Lose the reply", "E-mails the buyer, then hangs up. Are they told twice?"),
    }

    shop: DemoShop

    def submit(self, path: str, changes: dict[str, str]) -> Reply:
        if path != "/orders":
            return super().submit(path, changes)
        orders = {str(pk): order for pk, order in self.shop.store.orders.items() if order["status"] == "processing"}
        if "place" in changes:
            self.shop.place_order()
        elif order := orders.get(changes.get("cancel", "")):
            self.shop.store.set_status(order["id"], "cancelled")
        elif order := orders.get(changes.get("move", "")):
            number = int(order["shipping"]["address_1"].split()[0])
            order["shipping"]["address_1"] = f"{number + 1} {STREETS[number % len(STREETS)]}"
        return Reply(303, headers={"Location": "/"})

    def ledger_markup(self) -> str:
        orders = list(self.shop.store.orders.values())
        notes = [each for each in self.shop.store.emails if each.kind == "note"]
        return panel.fill(
            "orders.html",
            to_ship=str(sum(order["status"] == "processing" for order in orders)),
            told=str(len({each.order_id for each in notes})),
            twice=str(sum(count > 1 for count in Counter(notes).values())),
            rows="".join(_row(order, notes) for order in reversed(orders[-ORDERS_SHOWN:])),
        )


def _row(order: Json, notes: list[Email]) -> str:
    address, pk = order["shipping"], order["id"]
    cells = (
        order["number"],
        f"{address['first_name']} {address['last_name']}, {address['address_1']}",
        order["status"].capitalize(),
        " ".join(each.text for each in notes if each.order_id == pk),
    )
    buttons = " ".join(
        f'<button name="{name}" value="{pk}" aria-label="{title}: order {pk}">{title}</button>'
        for name, title in (("cancel", "Cancel"), ("move", "New address"))
        if order["status"] == "processing"
    )
    return f"<tr>{''.join(f'<td>{escape(cell)}</td>' for cell in cells)}<td>{buttons}</td></tr>"
