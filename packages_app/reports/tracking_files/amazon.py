"""Amazon's shipping confirmation: a tab-separated row for each order item in each box."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import IO

from labels.carriers import Carrier, recognize
from packages_app.common.spreadsheets import not_a_formula
from packages_app.reports.tracking_files.parcels import Parcel

HEADER = (
    *("order-id", "order-item-id", "quantity", "ship-date"),
    *("carrier-code", "carrier-name", "tracking-number", "ship-method"),
)
ORDER_ID = re.compile(r"[0-9A-Z]{3}-[0-9]{7}-[0-9]{7}")
# Amazon spells these as `Carrier` does.
LISTED = {
    *(Carrier.USPS, Carrier.UPS, Carrier.FEDEX, Carrier.DHL, Carrier.DHL_ECOMMERCE, Carrier.ONTRAC),
    *(Carrier.CANADA_POST, Carrier.ROYAL_MAIL, Carrier.PARCELFORCE, Carrier.LA_POSTE, Carrier.CORREIOS),
}


def rows(parcels: Iterable[Parcel]) -> Iterator[list[str]]:
    """Other shops' orders are left out, because Amazon rejects each as an error."""
    for parcel in parcels:
        if ORDER_ID.fullmatch(parcel.reference):
            known = recognize(parcel.carrier)
            carrier = [str(known), ""] if known in LISTED else ["Other", parcel.carrier or parcel.provider]
            shipping = [parcel.ship_date.isoformat(), *carrier, parcel.tracking_number, parcel.service]
            for line_id, quantity in _lines_in(parcel):
                yield [parcel.reference, line_id, quantity, *shipping]


def _lines_in(parcel: Parcel) -> list[tuple[str, str]]:
    """Each further box takes one unit and the first takes the rest, so every unit is confirmed exactly once.

    The share depends only on the box's number, so it also holds when an order's boxes are in different files.
    """
    if not parcel.items or not all(item.line_id and item.quantity > 0 for item in parcel.items):
        return [("", "")] if parcel.piece == 1 else []  # A row with no item confirms the whole order.
    left = Counter[str]()
    for item in parcel.items:
        left[item.line_id] += item.quantity
    for piece in range(2, min(parcel.pieces, left.total()) + 1):
        line_id = next(reversed(+left))
        if piece == parcel.piece:
            return [(line_id, "1")]
        left[line_id] -= 1
    return [(line_id, str(quantity)) for line_id, quantity in (+left).items()] if parcel.piece == 1 else []


def write(file: IO[bytes], table: Iterable[Iterable[str]]) -> None:
    """The format has no quoting, so a cell can hold no tab or line break, and no quote that a reader would pair."""
    for row in table:
        cells = (not_a_formula(" ".join(cell.replace('"', "'").split())) for cell in row)
        file.write(("\t".join(cells) + "\r\n").encode())
