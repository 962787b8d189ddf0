"""What a fulfillment says: which lines were in the boxes, and their tracking."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from django.utils.translation import gettext as _

from labels.carriers import carrier_key, recognize
from labels.items import Item
from labels.providers.errors import NotProcessed
from packages_app.shops.connectors.base import Parcel
from packages_app.shops.connectors.shopify.orders import item_of
from packages_app.shops.connectors.shopify.parts import Part, lines_to_ship
from packages_app.shops.connectors.shopify.replies import Line, Tracking

# Shopify follows a parcel only if its carrier is spelled exactly so. Any other name is shown as it is.
COMPANIES = (
    "4PX", "An Post", "APC", "Asendia USA", "Australia Post", "BPost", "Canada Post", "Canpar", "Chronopost",
    "Colissimo", "Correios", "Correos", "CTT", "Deutsche Post", "DHL", "DHL eCommerce", "DHL eCommerce Asia",
    "DHL Express", "DHL Parcel", "DPD", "DPD Local", "DPD UK", "Evri", "FedEx", "GLS", "Inpost", "Lasership", "LSO",
    "Mondial Relay", "New Zealand Post", "OnTrac", "Parcelforce", "Poste Italiane", "PostNL", "Purolator", "Royal Mail",
    "Sendle", "SEUR", "SF Express", "StarTrack", "Swiss Post", "TNT", "UPS", "USPS", "Yodel",
)  # fmt: skip
_COMPANY_BY_KEY = {carrier_key(name): name for name in COMPANIES}


def tracking_of(parcel: Parcel) -> Tracking:
    company = _COMPANY_BY_KEY.get(carrier_key(parcel.carrier)) or str(recognize(parcel.carrier) or parcel.carrier)
    return Tracking(company=company, number=parcel.tracking_number, url=parcel.tracking_url)


def tracking_input(boxes: Sequence[Tracking]) -> dict[str, Any]:
    """A fulfillment has one carrier, and its links are matched to its numbers by position."""
    companies, urls = {box.company for box in boxes}, [box.url for box in boxes]
    tracking: dict[str, Any] = {"numbers": [box.number for box in boxes]}
    if len(companies) == 1 and all(companies):
        tracking["company"] = companies.pop()
    if all(urls):
        tracking["urls"] = urls
    return tracking


def packed_lines(part: Part, parcels: Sequence[Parcel]) -> list[dict[str, Any]]:
    """The unfulfilled lines that are in the boxes. They are always named, or Shopify would fulfill later ones too."""
    items = next((parcel.items for parcel in parcels if parcel.items), None)
    if items is None:  # It was bought from a file that listed no items, as the whole order.
        work = part.ready or part.held
        items = tuple(item_of(line, line.remaining_quantity) for each in work for line in lines_to_ship(each))
    packed = Counter[str]()
    for item in items:
        packed[_name_of(item)] += item.quantity
    chosen = []
    for each in part.ready:
        lines = [{"id": line.id, "quantity": count} for line in lines_to_ship(each) if (count := _take(packed, line))]
        if lines:
            chosen.append({"fulfillmentOrderId": each.id, "fulfillmentOrderLineItems": lines})
    if any(_take(packed, line) for each in part.held for line in lines_to_ship(each)):
        raise NotProcessed(_("Shopify takes no tracking while the order is on hold there."))
    return chosen


def _name_of(item: Item) -> str:
    """Items that came from a file, or were typed, have no line id."""
    return f"line {item.line_id}" if item.line_id else item.sku or item.description


def _take(packed: Counter[str], line: Line) -> int:
    item, taken = item_of(line, 1), 0
    for name in filter(None, (_name_of(item), item.sku, f"{item.description} - {item.options}", item.description)):
        count = min(packed[name], line.remaining_quantity - taken)
        packed[name] -= count
        taken += count
    return taken
