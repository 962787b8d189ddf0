"""An adapter that uses both optional purchase steps, on top of the practice carrier."""

import uuid
from dataclasses import replace
from decimal import Decimal

from labels.providers.base import Draft, Purchase, Reservation
from labels.providers.errors import StillWorking
from labels.providers.http.adapter import HttpAdapter
from labels.rates import Rate


class CartAdapter(HttpAdapter):
    """The carrier sells once for each cart, so paying a second cart for a label shows in its ledger."""

    pays_first = True

    @classmethod
    def needs_draft(cls, provider, shipment):
        return True

    @classmethod
    def purchase_id(cls, request):
        return request.draft["cart"]

    def draft(self, shipment):
        return Draft(rates=[Rate(carrier="", service="Ground", amount=Decimal(5), currency="USD")])

    def reserve(self, request, earlier):
        return Reservation(rate=replace(request.rate, amount=Decimal(6)), remember={"cart": str(uuid.uuid4())})

    def buy(self, request):
        return self._paid(super().buy(self._by_cart(request)))

    def look_up(self, request):
        found = super().look_up(self._by_cart(request))
        return found and self._paid(found)

    def complete(self, request, purchase_id):
        if found := super().look_up(self._by_cart(request)):
            return replace(found, price=None)
        raise StillWorking("It is not made yet.")

    def _by_cart(self, request):
        return replace(request, key=self.purchase_id(request))

    def _paid(self, purchase):
        return Purchase(tracking_number="", purchase_id=purchase.purchase_id)
