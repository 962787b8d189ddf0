"""Countries by code or by name. Names come from Babel's CLDR data and from ISO 3166."""

import re
from functools import cache, lru_cache

from babel import Locale
from babel.core import get_global
from django.utils.translation import get_language, to_locale
from i18naddress import load_validation_data

from packages_app.validation.text import code_of, folded

LANGUAGES = ("en", "pt", "pt_PT", "es", "de", "fr", "it", "nl", "pl")
ALIASES = {
    "US": ("United States of America", "Estados Unidos da América", "Estados Unidos de América", "EUA", "EE. UU."),
    "GB": ("UK", "Great Britain", "England", "Scotland", "Wales", "Northern Ireland", "Großbritannien", "Inglaterra"),
    "NL": ("The Netherlands", "Holland", "Holanda", "Nederland"),
    "CZ": ("Czech Republic", "Česko", "Česká republika"),
    "DK": ("Danmark",),
    "FI": ("Suomi",),
    "NO": ("Norge",),
    "SE": ("Sverige",),
    "HK": ("Hong Kong",),
    "KR": ("Republic of Korea", "Korea, Republic of"),
    "RU": ("Russian Federation",),
    "TR": ("Turkey",),
    "AE": ("UAE",),
    "CI": ("Ivory Coast",),
    "IE": ("Republic of Ireland",),
    "MO": ("Macau",),
    "SX": ("Saint Martin (Dutch part)",),
    "SZ": ("Swaziland",),
    "VA": ("Vatican",),
}


@cache
def is_country(code: str) -> bool:
    try:
        return code != "ZZ" and code in load_validation_data(code)
    except ValueError:
        return False


@cache
def _codes() -> list[str]:
    return [code for code in map(str, Locale("en").territories) if code.isalpha() and is_country(code)]


def _key(name: str) -> str:
    """The same for "St. Kitts & Nevis" and "Saint Kitts and Nevis"."""
    return folded(re.sub(r"\b(?:the|and)\b", "", re.sub(r"\bst\b", "saint", name.lower())))


@cache
def _codes_by_name() -> dict[str, str]:
    import pycountry  # Slow to import, and not needed for a country given by its code.

    codes = set(_codes())
    found = {
        folded(alias): to[0] for alias, to in get_global("territory_aliases").items() if to[0] in codes and len(to) == 1
    }
    for country in pycountry.countries:
        names = (getattr(country, kind, "") for kind in ("name", "official_name", "common_name"))
        found |= {_key(name): country.alpha_2 for name in names if name and country.alpha_2 in codes}
    for language in reversed(LANGUAGES):
        found |= {_key(name): code for code, name in Locale.parse(language).territories.items() if code in codes}
    return found | {_key(name): code for code, names in ALIASES.items() for name in names}


@lru_cache(maxsize=2048)
def country_code(text: str) -> str | None:
    return code_of(text, _code_for_name)


def _code_for_name(text: str) -> str | None:
    key = folded(text)
    if len(key) == 2 and key.isascii() and is_country(key.upper()):
        return key.upper()
    # Retired two-letter codes and numbers are more likely a state or a typo than a country.
    if key == "uk" or (len(key) > 2 and not key.isdigit()):
        return _codes_by_name().get(key) or _codes_by_name().get(_key(text))
    return None


def country_choices() -> list[tuple[str, str]]:
    return _choices(to_locale(get_language() or "en"))


@cache
def _choices(locale: str) -> list[tuple[str, str]]:
    names = Locale.parse(locale).territories
    return sorted(((code, names.get(code, code)) for code in _codes()), key=lambda choice: folded(choice[1]))
