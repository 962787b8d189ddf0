"""A tariff code is typed once for each SKU, and then comes from its product."""

from collections.abc import Iterable
from dataclasses import replace

from labels.shipment import Shipment
from packages_app.models import Product
from packages_app.packages.shipment_input import ShipmentInput
from packages_app.validation import clean_text
from packages_app.validation.customs import HS_CODE, MAX_TEXT, CustomsInput


def with_known_codes(given: ShipmentInput) -> ShipmentInput:
    boxes = tuple(replace(box, customs=completed(box.customs)) for box in given.more_boxes)
    return replace(given, customs=completed(given.customs), more_boxes=boxes)


def completed(customs: CustomsInput | None) -> CustomsInput | None:
    if customs is None:
        return None
    skus = [clean_text(line.sku or "") for line in customs.lines]
    codes = dict(Product.objects.filter(sku__in=set(skus) - {""}).exclude(hs_code="").values_list("sku", "hs_code"))
    lines = zip(customs.lines, skus, strict=True)
    return replace(customs, lines=tuple(replace(line, hs_code=line.hs_code or codes.get(sku)) for line, sku in lines))


def remember_codes(shipments: Iterable[Shipment]) -> None:
    """A product that has a code keeps it."""
    lines = (line for shipment in shipments if shipment.customs for line in shipment.customs.lines)
    codes = {
        line.sku: line.hs_code for line in lines if 0 < len(line.sku) <= MAX_TEXT and HS_CODE.fullmatch(line.hs_code)
    }
    for sku, code in sorted(codes.items()):
        product, _is_new = Product.objects.get_or_create(sku=sku, defaults={"hs_code": code})
        if not product.hs_code:
            product.hs_code = code
            product.save(update_fields=["hs_code"])
