"""The states of every country, from ISO 3166-2."""

from collections import defaultdict
from collections.abc import Collection
from functools import cache

from packages_app.validation.country_rules import STATES_AS_CODES, rules_for
from packages_app.validation.text import folded


def is_state(text: str, countries: Collection[str] = ()) -> bool:
    """Whether this is the name or code of a state in one of these countries, or with none given, in any."""
    key, known = folded(text), _states_by_country()
    return any(key in known.get(country, ()) for country in countries or known) or any(
        rules_for(country).state_code(text) for country in STATES_AS_CODES if not countries or country in countries
    )


def is_coded_state(text: str) -> bool:
    """Whether this is a state of a country whose carriers need one."""
    return any(rules_for(country).state_code(text) for country in STATES_AS_CODES)


@cache
def _states_by_country() -> dict[str, set[str]]:
    import pycountry  # Its data takes a while to load, and only order files need it.

    found = defaultdict[str, set[str]](set)
    for state in pycountry.subdivisions:
        country, _dash, code = state.code.partition("-")
        found[country] |= {folded(name) for name in (state.code, code, *state.name.replace("[", ",").split(","))}
    return dict(found)
