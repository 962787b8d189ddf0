"""Finding the packages for a scanned code. Only whole codes match."""

import re

from packages_app.models import Order, Package
from packages_app.models.order import ORDER_CODE
from packages_app.models.package import LIVE, search_key
from packages_app.packages import search
from packages_app.packages.reshipping import replaced_ids
from packages_app.validation import clean_text

MAX_LENGTH = 200
MAX_FOUND = 200
SYMBOLOGY = re.compile(r"^\][A-Za-z][0-9A-Za-z]")  # Such as ]C1, which some scanners put before every code.
PUNCTUATION = re.compile(r"[\s()]")
# What a barcode may hold before the number: GS1's mark of an SSCC, and USPS's routing by a ZIP of 5 or 9 digits.
PREFIXES = [re.compile(pattern) for pattern in (r"00(\d{18})", r"420\d{5}(\d{20,})", r"420\d{9}(\d{20,})")]
FEDEX = re.compile(r"\d{22}(\d{12})")  # Its barcode has 34 digits and ends in the number.


def find(code: str) -> list[Package]:
    """A ticket or tracking number gives its box, and a reference all the order's boxes, oldest first.

    An order's voided and cancelled boxes are returned only when it has no live ones, and its returns only when
    it has no outbound boxes. A replacement stands for the box that it makes up for.
    """
    if not (text := bare_code(code)):
        return []
    if order := order_with_code(text):
        return boxes_of(order)
    packages = Package.objects.with_label().order_by("-pk")
    by_ticket = search.find_by_ticket(text)
    found = list(
        (packages.filter(pk=by_ticket.pk) if by_ticket else None)
        or packages.filter(label__tracking_number__in=_tracking_numbers(text))[:MAX_FOUND]
    ) or _find_by_reference(text)
    return _current(found)


def is_its_label(code: str, package: Package) -> bool:
    """Whether the code is the package's tracking number, and not its ticket or its order."""
    return bool(code and package.label and package.label.tracking_number in _tracking_numbers(bare_code(code)))


def bare_code(code: str) -> str:
    return SYMBOLOGY.sub("", clean_text(code[:MAX_LENGTH]))


def order_with_code(text: str) -> Order | None:
    """The order whose box a packing slip's barcode stands for."""
    code = ORDER_CODE.fullmatch(text.upper())
    order = Order.objects.filter(pk=int(code[1])).first() if code else None
    return order.lead if order else None


def boxes_of(order: Order) -> list[Package]:
    return _current(list(Package.objects.with_label().filter(order=order).order_by("-pk")))


def _current(found: list[Package]) -> list[Package]:
    found = [each for each in found if not each.is_return] or found
    live = [each for each in found if each.status in LIVE]
    replaced = replaced_ids(live)
    return ([each for each in live if each.pk not in replaced] or found)[::-1]


def _tracking_numbers(text: str) -> set[str]:
    compact = PUNCTUATION.sub("", text).upper()
    inner = (match[1] for pattern in (*PREFIXES, FEDEX) if (match := pattern.fullmatch(compact)))
    return {text, compact, text.swapcase(), *inner} - {""}


def _find_by_reference(text: str) -> list[Package]:
    """Without an exact match, ignore case and `#`: Caps Lock affects scanners, and `#1042` is printed as `1042`."""
    if not (key := search_key(text)):
        return []
    candidates = list(Package.objects.with_label().filter(search_reference=key).order_by("-pk")[:MAX_FOUND])
    if exact := [each for each in candidates if each.reference == text]:
        return exact
    loose = [each for each in candidates if each.reference.lstrip("#").casefold() == text.lstrip("#").casefold()]
    return loose if len({each.reference for each in loose}) == 1 else []
