"""A plug-in written to the manual of the first release. It must keep working, so never update it to match the code."""

from dataclasses import replace

from labels.providers import translate
from labels.providers.base import Adapter, Draft, Purchase
from labels.providers.errors import AccountTrouble, InDoubt, NotOffered, NotProcessed, Queued, Refused, Throttled
from labels.providers.statuses import error_for
from labels.rates import Rate

ERRORS = (AccountTrouble, InDoubt, NotOffered, NotProcessed, Queued, Refused, Throttled)


class AcmeAdapter(Adapter):
    title = "Acme Parcels"
    default_url = "https://api.acme.example"
    own_settings = ("free",)
    refund_days = 14

    @classmethod
    def traits(cls, provider):
        return replace(super().traits(provider), repeatable=False, askable=False, no_is_final=False)

    @classmethod
    def needs_draft(cls, provider, shipment):
        return True

    @classmethod
    def check_shipment(cls, shipment):
        return translate.street_problems(shipment, 35)

    def credentials(self):
        return {"X-Key": self.provider.api_key}

    def probe(self):
        self._call("GET", "/account")

    def draft(self, shipment):
        rate = Rate(carrier="Acme", service="Ground", amount=translate.amount("4.50"), currency="USD", id="rate-1")
        return Draft(rates=[rate], remember={"cart": "cart-1"})

    def buy(self, order):
        extra = {
            "cart": order.draft["cart"],
            "rate": [order.rate.id, str(order.rate.amount), order.rate.currency],
            "ounces": str(translate.ounces(order.shipment.weight_g)),
            "lines": translate.street_lines(order.shipment.recipient, 35),
        }
        sale = self._call("POST", "/parcels", order.shipment.to_json() | extra)
        return Purchase(tracking_number=sale["barcode"], file_url=sale.get("pdf", ""))

    def _call(self, method, path, body=None):
        reply = self.transport.request(method, self.url + path, headers=self.credentials(), body=body)
        if not reply.ok:
            raise error_for(reply, "")
        if not isinstance(reply.json(), dict):
            raise InDoubt("The reply could not be read.")
        return reply.json()
