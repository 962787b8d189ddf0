"""Labelkeep's own numbers, for a company's own trucks. They are not postage, and need no network."""

import secrets

from django.db.models import F
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop
from pydantic import Field
from stdnum import ean

from labels.compiled_queries import compiled
from labels.models import Provider, Serial
from labels.providers.base import Adapter, Purchase
from labels.providers.errors import AccountTrouble
from labels.providers.settings import AdapterSettings

PLAIN_PREFIX = "LK"
PLAIN_DIGITS = 11
SSCC_DIGITS = 17  # Before the check digit: an extension digit, the company's prefix and a serial.


class HouseSettings(AdapterSettings):
    admin_heading = gettext_noop("SSCC numbers")

    first_serial: int = Field(
        default=0,
        ge=0,
        lt=10**13,
        title=gettext_noop("first serial"),
        description=gettext_noop("No lower one is issued. With 0, a new prefix starts at a random serial."),
    )


_serial = compiled(lambda series: Serial.objects.filter(series=series))


class HouseAdapter(Adapter):
    title = gettext_noop("House labels (not postage)")
    offline = True
    may_draw = True
    settings_model = HouseSettings

    @classmethod
    def check_settings(cls, provider: Provider) -> dict[str, str]:
        first, last = first_serial(provider), series_capacity(provider.gs1_prefix)
        if isinstance(first, int) and first > last:  # Any other value already has an error.
            return {"first_serial": _("The serials of this prefix end at %(last)s.") % {"last": last}}
        return {}

    @classmethod
    def issue(cls, provider: Provider, count: int) -> list[Purchase]:
        prefix = provider.gs1_prefix
        return [
            Purchase(
                tracking_number=make_sscc(prefix, serial) if prefix else _plain_number(serial),
                carrier=provider.name,
                sscc=bool(prefix),
            )
            for serial in _reserve_serials(prefix, count, first_serial(provider))
        ]

    def probe(self) -> None:
        """House labels need no connection."""


def series_capacity(prefix: str) -> int:
    return 10 ** (SSCC_DIGITS - len(prefix) if prefix else PLAIN_DIGITS) - 1


def first_serial(provider: Provider) -> int:
    """0 if no admin has chosen one."""
    return HouseAdapter.settings_for(provider).first_serial if provider.gs1_prefix else 0


def _random_start(prefix: str) -> int:
    """Another site, or an earlier install, may use the same prefix. Those that count from 1 have the first tenth."""
    tenth = series_capacity(prefix) // 10
    return tenth + secrets.randbelow(4 * tenth)


def _reserve_serials(prefix: str, count: int, first: int) -> range:
    """The update locks the row until the caller commits, so no two processes get the same number."""
    series = prefix or PLAIN_PREFIX
    with_room = Serial.objects.filter(series=series, last__range=(first - 1, series_capacity(prefix) - count))
    if not with_room.update(last=F("last") + count):
        start = _random_start(prefix) if prefix and not first else 0
        Serial.objects.get_or_create(series=series, defaults={"last": start})
        if first - 1 + count <= series_capacity(prefix):
            Serial.objects.filter(series=series, last__lt=first - 1).update(last=first - 1)
        if not with_room.update(last=F("last") + count):
            raise AccountTrouble(f"The numbers of the series {series} are used up.")
    last = _serial(series)[0].last
    return range(last - count + 1, last + 1)


def _plain_number(serial: int) -> str:
    digits = f"{serial:0{PLAIN_DIGITS}}"
    return PLAIN_PREFIX + digits + ean.calc_check_digit(digits)


def make_sscc(prefix: str, serial: int) -> str:
    """When the serial's own digits run out, it carries into the extension digit."""
    padded = f"{serial:0{SSCC_DIGITS - len(prefix)}}"
    digits = padded[0] + prefix + padded[1:]
    return digits + ean.calc_check_digit(digits)
