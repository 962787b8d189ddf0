"""Each country's address rules, from google-i18n-address's data. That library's checks are too slow for a batch."""

import re
from dataclasses import dataclass
from functools import cache

from i18naddress import load_validation_data

from packages_app.validation.text import code_of, folded

STATES_AS_CODES = ("US", "CA", "BR", "AU")  # Carriers want the code here, and need no state elsewhere.
# Postcodes that also serve a state other than the one that their first digits give. The data lacks these.
CROSS_STATE_POSTCODES = {
    "US": {
        "AZ": "84536", "CA": "89439|97635", "IL": "63673", "KY": "38079", "LA": "71749", "MA": "02861", "ME": "03579",
        "ND": "59221", "NM": "81137|86515", "TN": "42223", "TX": "73949|88063", "UT": "86044", "VA": "20588|20598",
        "WY": "83414",
    },
    "AU": {"ACT": "2540|2620", "NSW": "2611|2618|3644|3691|3707", "SA": "0872", "WA": "0872"},
}  # fmt: skip
# Former codes and everyday names, which neither this data nor ISO 3166 has.
STATE_ALIASES = {
    "US": {
        "AA": ("Armed Forces Americas",),
        "AE": ("Armed Forces Europe", "Armed Forces Africa", "Armed Forces Canada", "Armed Forces Middle East"),
        "AP": ("Armed Forces Pacific",),
        "DC": ("Washington DC",),
        "FM": ("Federated States of Micronesia",),
        "VI": ("US Virgin Islands", "Virgin Islands, US"),
    },
    "CA": {
        "NL": ("NF", "Newfoundland", "Labrador", "Newfoundland & Labrador"),
        "PE": ("PEI",),
        "QC": ("PQ",),
        "YT": ("YK", "Yukon Territory"),
    },
}


@dataclass(frozen=True, slots=True)
class CountryRules:
    code: str
    uses: str  # The data's letters: C city, D district, S state, Z postcode.
    requires: str
    postcode: re.Pattern[str] | None
    postcode_examples: tuple[str, ...]
    postcode_type: str
    state_type: str
    states: dict[str, str]
    state_by_name: dict[str, str]
    state_postcode_patterns: dict[str, re.Pattern[str]]

    def state_code(self, text: str) -> str | None:
        text = text.removesuffix(f" ({self.code})")  # Odoo writes "Texas (US)".
        return code_of(text, lambda name: self.state_by_name.get(folded(name)))

    def format_postcode(self, text: str) -> str | None:
        """The postcode as the country writes it, or None if it has no such postcode."""
        text = text.upper()
        if self.postcode is None:
            return text
        # Some countries write a prefix, such as LT- or L-, which people often leave out.
        prefix, dash, bare = text.partition("-")
        candidates = [text, bare] if dash and prefix.isalpha() and self.code[0] == prefix[0] else [text]
        candidates += [self.code + text] if text.isdigit() else []
        return next(filter(None, (self._with_separators(candidate, self.postcode) for candidate in candidates)), None)

    def _with_separators(self, text: str, pattern: re.Pattern[str]) -> str | None:
        compact = re.sub(r"[\s.-]", "", text)
        for example in self.postcode_examples:  # Its examples show where the separator goes.
            if len(re.sub(r"[ -]", "", example)) == len(compact):
                rest = iter(compact)
                formatted = "".join(char if char in " -" else next(rest) for char in example)
                if pattern.fullmatch(formatted):
                    return formatted
        return next((candidate for candidate in (text, compact) if pattern.fullmatch(candidate)), None)

    def state_has_postcode(self, state: str, postcode: str) -> bool:
        return state not in self.state_postcode_patterns or bool(self.state_postcode_patterns[state].match(postcode))


@cache
def rules_for(code: str) -> CountryRules:
    entries = load_validation_data(code)
    data = load_validation_data("zz")["ZZ"] | entries[code]
    keys = data["sub_keys"].split("~") if code in STATES_AS_CODES else []
    states = {key: entries[f"{code}/{key}"] for key in keys}
    names = {
        folded(entry["name"]): entry["key"]
        for entry in entries.values()
        if entry.get("key") in states and entry["id"].count("/") == 2 and "name" in entry
    }
    names |= {folded(name): key for key, aliases in STATE_ALIASES.get(code, {}).items() for name in aliases}
    cross_state = CROSS_STATE_POSTCODES.get(code, {})
    return CountryRules(
        code=code,
        uses="".join(re.findall(r"%([A-Z])", data["fmt"])),
        requires=data["require"] if keys else data["require"].replace("S", ""),
        postcode=re.compile(data["zip"], re.ASCII) if "zip" in data else None,
        postcode_examples=tuple(filter(None, data.get("zipex", "").split(","))),
        postcode_type=data["zip_name_type"],
        state_type=data["state_name_type"],
        states={key: state.get("name", key) for key, state in states.items()},
        state_by_name=names | {folded(prefix + key): key for key in keys for prefix in ("", code)},
        state_postcode_patterns={
            key: re.compile("|".join(filter(None, [state["zip"], cross_state.get(key)])))
            for key, state in states.items()
            if "zip" in state
        },
    )
