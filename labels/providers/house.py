"""Labelkeep's own numbers, for a company's own trucks. They are not postage, and need no network."""

from django.db.models import F
from django.utils.translation import gettext_noop
from stdnum import ean

from labels.models import Provider, Serial
from labels.providers.base import Adapter, Purchase
from labels.providers.errors import AccountTrouble

PLAIN_PREFIX = "LK"
PLAIN_DIGITS = 11
SSCC_DIGITS = 17  # Before the check digit: an extension digit, the company's prefix and a serial.
UNKNOWN_SERIES = "*"  # After a restore, this row holds the starting serial for series that are not in the backup.
MAX_SKIP_DIVISOR = 10  # Skipping ahead on an estimate may use at most a tenth of a series' remaining serials.


class HouseAdapter(Adapter):
    title = gettext_noop("House labels (not postage)")
    offline = True
    may_draw = True

    @classmethod
    def issue(cls, provider: Provider, count: int) -> list[Purchase]:
        prefix = provider.gs1_prefix
        return [
            Purchase(
                tracking_number=make_sscc(prefix, serial) if prefix else _plain_number(serial),
                carrier=provider.name,
                sscc=bool(prefix),
            )
            for serial in _reserve_serials(prefix or PLAIN_PREFIX, count, series_capacity(prefix))
        ]

    def probe(self) -> None:
        """House labels need no connection."""


def series_capacity(prefix: str) -> int:
    return 10 ** (SSCC_DIGITS - len(prefix) if prefix else PLAIN_DIGITS) - 1


def series_start(series: str) -> int:
    skipped = Serial.objects.filter(series=UNKNOWN_SERIES).values_list("last", flat=True).first() or 0
    return min(skipped, series_capacity(series) // MAX_SKIP_DIVISOR)


def _reserve_serials(series: str, count: int, capacity: int) -> range:
    """The update locks the row until the caller commits, so no two processes get the same number."""
    row = Serial.objects.filter(series=series)
    with_room = row.filter(last__lte=capacity - count)
    if not with_room.update(last=F("last") + count):
        Serial.objects.get_or_create(series=series, defaults={"last": series_start(series)})
        if not with_room.update(last=F("last") + count):
            raise AccountTrouble(f"The numbers of the series {series} are used up.")
    last = row.values_list("last", flat=True).get()
    return range(last - count + 1, last + 1)


def _plain_number(serial: int) -> str:
    digits = f"{serial:0{PLAIN_DIGITS}}"
    return PLAIN_PREFIX + digits + ean.calc_check_digit(digits)


def make_sscc(prefix: str, serial: int) -> str:
    """When the serial's own digits run out, it carries into the extension digit."""
    padded = f"{serial:0{SSCC_DIGITS - len(prefix)}}"
    digits = padded[0] + prefix + padded[1:]
    return digits + ean.calc_check_digit(digits)
