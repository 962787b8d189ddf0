"""Checking a product's values, whether typed or imported. Each function raises ValueError with a message."""

import re

from django.utils.translation import gettext as _

from packages_app.validation import country_code
from packages_app.validation.customs import HS_CODE


def tariff_code(text: str) -> str:
    digits = re.sub(r"[. -]", "", text)
    if not HS_CODE.fullmatch(digits):
        raise ValueError(_("A tariff code has 6 to 14 digits."))
    return digits


def origin(text: str) -> str:
    if code := country_code(text):
        return code
    raise ValueError(_("“%(value)s” is not a country.") % {"value": text[:60]})
