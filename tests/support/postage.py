"""Shipments for the EasyPost and Shippo tests, and the replay of their recordings."""

import json
from dataclasses import replace
from datetime import date
from decimal import Decimal

from labels.models import Provider
from labels.money import Money
from labels.options import DutyPayer, ShipmentOptions, Signature
from labels.providers.base import ManifestLabel, ManifestRequest, PurchaseRequest
from labels.providers.connection import connect
from labels.shipment import Customs, CustomsLine
from tests.support.labels import RECIPIENT, SENDER, fresh, new_label, run_for, shipment
from tests.support.raw_server import RawServer

BOX = {"length_mm": 254, "width_mm": 200, "height_mm": 100}
MUGS = CustomsLine(
    description="Mug", quantity=3, unit_value=Decimal("4.10"), unit_weight_g=100, origin_country="US", hs_code="691200"
)
ABROAD = BOX | {
    "sender": replace(SENDER, phone="5125550100", email="dock@example.com"),
    "recipient": replace(RECIPIENT, city="Toronto", state="ON", postal_code="M5H 2N2", country="CA"),
    "customs": Customs(lines=(MUGS,), currency="USD", contents="returned_goods"),
}
EVERY_OPTION = ShipmentOptions(
    signature=Signature.ADULT,
    insurance=Money(Decimal(250), "USD"),
    ship_date=date(2099, 1, 5),
    duties_paid_by=DutyPayer.SENDER,
    ioss_number="IM3720000001",
    vat_number="GB123456789",
    eori_number="XI123456789000",
)


def manifest_request(*labels, **fields):
    listed = [
        ManifestLabel(purchase_id=each.purchase_id, tracking_number=each.tracking_number, rate=None) for each in labels
    ]
    return ManifestRequest(
        key="key", carrier="USPS", sender=SENDER, ship_date=date(2027, 1, 4), labels=tuple(listed), **fields
    )


def bought(provider, clock, seconds=1, **fields):
    label = new_label(provider, **fields)
    run_for(clock, seconds, provider, tick_s=max(1, seconds / 20))
    return fresh(label)


def bodies_sent(carrier, ending):
    return [
        json.loads(each.body or "null")
        for each in carrier.requests
        if each.command == "POST" and each.path.endswith(ending)
    ]


class Replay(RawServer):
    """Answers each request with the next of the recorded replies that were queued by `play`."""

    def __init__(self, kind, folder):
        self.kind, self.folder, self.replies = kind, folder, []
        super().__init__(lambda request: request.reply(*self.replies.pop(0)))

    def play(self, name, *steps):
        recorded = json.loads((self.folder / f"{name}.json").read_text())["interactions"]
        self.replies = [
            (recorded[step]["response"]["status"], recorded[step]["response"]["body"].encode()) for step in steps
        ]
        return connect(Provider(test=True, kind=self.kind, url=self.url, api_key=self.api_key), self.url)


def purchase_request(rate_id="rate", key="key", **remembered):
    return PurchaseRequest(key=key, shipment=shipment(), draft={"rate": {"id": rate_id}} | remembered)
