"""Shipments with options, returns and manifests, for the Karrio and ShipEngine tests."""

from dataclasses import replace
from datetime import date
from decimal import Decimal

from labels.money import Money
from labels.options import DutyPayer, Packaging, ShipmentOptions, Signature
from labels.providers.base import ManifestLabel, ManifestRequest, PurchaseRequest
from labels.rates import choose
from labels.shipment import Address, Customs, CustomsLine
from tests.support.labels import RECIPIENT, SENDER

BOX = {"length_mm": 254, "width_mm": 200, "height_mm": 100}
SHOP = replace(SENDER, phone="5125550100")
RETURN = {"sender": RECIPIENT, "recipient": SHOP, "is_return": True}
VASES = CustomsLine(description="Vase", quantity=2, unit_value=Decimal(85), unit_weight_g=200, origin_country="US")
EXPORT = {
    "sender": SHOP,
    "recipient": Address(name="Jo Weiß", street1="Hauptstraße 1", city="Berlin", postal_code="10115", country="DE"),
    "customs": Customs(lines=(VASES,), currency="EUR"),
}
EVERY_OPTION = ShipmentOptions(
    signature=Signature.ADULT,
    insurance=Money(Decimal(150), "EUR"),
    packaging=Packaging.FEDEX_PAK,
    ship_date=date(2099, 1, 5),
    duties_paid_by=DutyPayer.SENDER,
    ioss_number="IM3720000001",
    vat_number="EL123456789",
    eori_number="GB123456789000",
)


def purchase_of(adapter, shipment):
    draft = adapter.draft(shipment)
    rate = choose(draft.rates, shipment.service)
    return PurchaseRequest(key="k", shipment=shipment, draft=draft.remember | {"rate": rate.to_json()})


def manifest_request(*purchase_ids, key="handover:1"):
    labels = tuple(ManifestLabel(purchase_id=each, tracking_number=f"N-{each}", rate=None) for each in purchase_ids)
    return ManifestRequest(key=key, carrier="USPS", sender=SHOP, ship_date=date(2099, 1, 5), labels=labels)
