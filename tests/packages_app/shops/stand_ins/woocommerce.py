from datetime import timedelta

from labelkeep.sandbox import Fault
from labelkeep.sandbox.woocommerce import PracticeShop
from packages_app.shops.connectors.woocommerce.client import PER_PAGE
from tests.packages_app.shops.stand_ins.base import Call, StandIn

ADDRESS = {
    "first_name": "Ada",
    "last_name": "Quill",
    "address_1": "90 Church St",
    "city": "New York",
    "state": "NY",
    "postcode": "10007",
    "country": "US",
}


class WooCommerceStandIn(StandIn):
    page_size = PER_PAGE

    def __init__(self):
        super().__init__()
        self.server = PracticeShop()
        self.server.fault_for = self._fault_for
        self.store = self.server.store
        self.requests = []
        self.mug = self.store.add_product("Mug", "MUG", "0.4")
        self.shirt = self.store.add_product("Shirt", "SHIRT", "0.9")
        size = [{"name": "Size", "option": "S"}]
        self.small = self.store.add_product("Shirt - S", "SHIRT-S", "0.2", parent_id=self.shirt, attributes=size)

    def __enter__(self):
        self.server.__enter__()
        return self

    def __exit__(self, *error):
        self.server.__exit__()

    def _fault_for(self, request):
        self.requests.append(request)
        if (fault := self.on_call(_call(request))) is not Fault.HANG:
            return fault
        self.late.append(lambda: self.server.carry_out(request))
        return Fault.DROP

    def settings(self):
        api_key = self.server.api_key
        return {"kind": "woocommerce", "url": self.server.url, "key": api_key.key, "secret": api_key.secret}

    def place(self, *, street="90 Church St", paid=True, at=None):
        quantities, status = {self.mug: 2, self.small: 1}, "processing" if paid else "on-hold"
        return self.store.place(quantities, ADDRESS | {"address_1": street}, at=at, status=status)["number"]

    def order(self, reference):
        return self.store.orders[int(reference)]

    def set_clock(self, *, error_s=0, utc_offset_h=0):
        self.store.clock_error, self.store.utc_offset = timedelta(seconds=error_s), timedelta(hours=utc_offset_h)

    def pay(self, reference):
        self.order(reference)["status"] = "processing"

    def hold(self, reference):
        self.order(reference)["status"] = "on-hold"

    def move(self, reference, street):
        self.order(reference)["shipping"]["address_1"] = street

    def add_item(self, reference):
        self.order(reference)["line_items"].append(self.store.line(self.mug, 1))

    def cancel(self, reference):
        self.order(reference)["status"] = "cancelled"

    def delete(self, reference):
        del self.store.orders[int(reference)]

    def ship_by_hand(self, reference):
        self.store.set_status(int(reference), "completed")

    def told(self, reference):
        return [each.text for each in self.store.emails if (each.order_id, each.kind) == (int(reference), "note")]

    def shows(self, reference, number):
        return {note["customer_note"] for note in self.store.notes[int(reference)] if number in note["note"]} == {True}

    def is_shipped(self, reference):
        return self.order(reference)["status"] == "completed"


def _call(request):
    if request.method == "GET" and "/orders" in request.path:
        return Call.LIST if "status=" in request.query else Call.READ
    return Call.TELL if b'"customer_note": true' in request.body else Call.OTHER
