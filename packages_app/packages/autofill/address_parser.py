"""Splitting a pasted address into fields. The result is a guess, which the operator checks."""

import re
from dataclasses import dataclass, field

from stdnum.br import cpf

from packages_app.packages.autofill import address_patterns as patterns
from packages_app.validation import clean_text, country_code, country_for_state_and_postcode
from packages_app.validation.country_rules import CountryRules, rules_for
from packages_app.validation.text import folded

MAX_CHARACTERS = 1000
DISTINCTIVE_POSTCODES = ("CA", "GB", "PT", "BR", "NL")


@dataclass(slots=True)
class ParsedAddress:
    """Each letter and digit of the text is in one of `fields`, `recognized` and `unplaced`."""

    country: str = ""
    fields: dict[str, str] = field(default_factory=dict)
    recognized: list[str] = field(default_factory=list)  # Captions such as "Phone:", and the country's name.
    unplaced: list[str] = field(default_factory=list)

    def put(self, name: str, text: str) -> None:
        if not (text := text.strip(" ,-/")):
            return
        if name not in self.fields:
            self.fields[name] = text
        elif name == "street2":
            self.fields[name] += f", {text}"
        else:
            self.unplaced.append(text)


@dataclass(frozen=True, slots=True)
class _Postcode:
    index: int
    before: str
    text: str
    after: str


def parse_address(text: str, default_country: str = "") -> ParsedAddress:
    """`default_country` is used unless the text names or implies another country."""
    if len(text) > MAX_CHARACTERS:
        return ParsedAddress(unplaced=[text])
    parsed = ParsedAddress()
    parts = [part for line in re.split(r"[\r\n\t]", text) for part in _split_line(clean_text(line), parsed)]
    if len(parts) == 1 and (found := patterns.UNPUNCTUATED.fullmatch(parts[0])):
        parts = list(filter(None, found.groups()))
    parsed.country = _take_country(parts, parsed) or _guess_country(parts, default_country)
    if parsed.country:
        parts = _take_locality(parts, rules_for(parsed.country), parsed)
    _take_street_and_names(parts, parsed)
    return parsed


def _split_line(line: str, parsed: ParsedAddress) -> list[str]:
    """Move the line's contacts and captioned values into `parsed`, and return the remaining parts."""
    for name, pattern in patterns.CONTACTS:
        while found := pattern.search(line):
            parsed.recognized.append(found["caption"] or "")
            parsed.put(name, found["value"])
            line = f"{line[: found.start()]},{line[found.end() :]}"
    parts = []
    for piece in patterns.SEPARATOR.split(line):
        part = piece.strip(" -<>")
        if caption := patterns.CAPTION.match(part):
            parsed.recognized.append(caption[0])
            part = part[caption.end() :].strip()
            if caption.lastgroup:
                parsed.put(caption.lastgroup, part)
                continue
        if patterns.BARE_PHONE.fullmatch(part):
            parsed.put("tax_id" if cpf.is_valid(part) and part.isdigit() else "phone", part)
        elif folded(part):
            parts.append(part)
    return parts


def _take_country(parts: list[str], parsed: ParsedAddress) -> str:
    last = parts[-1].split() if len(parts) > 1 else []
    for start in range(max(0, len(last) - 4), len(last)):
        name, rest = " ".join(last[start:]), last[:start]
        if (rest and not re.search(r"\d", "".join(rest[-2:]))) or not (code := country_code(name)):
            continue
        earlier = [*parts[:-1], *filter(None, [" ".join(rest)])]
        # CA, DE, ES and Georgia are states too.
        if any(country_for_state_and_postcode(name, word) for part in earlier[-3:] for word in part.split()[-1:]):
            continue
        if len(folded(name)) > 2 or _find_postcode(earlier, rules_for(code)):
            parts[:] = earlier
            parsed.recognized.append(name)
            return code
    return ""


def _guess_country(parts: list[str], default: str) -> str:
    for code in ("US", "CA", "BR", "AU"):
        trial, rules = ParsedAddress(), rules_for(code)
        _take_locality(parts, rules, trial)
        if country_for_state_and_postcode(trial.fields.get("state", ""), trial.fields.get("postal_code", "")) == code:
            return code
    text = "\n".join(parts)
    by_street = [code for code, pattern in patterns.STREETS.items() if pattern.search(text)]
    for code in (*sorted(by_street, key=lambda code: code != default), *DISTINCTIVE_POSTCODES):
        if _find_postcode(parts, rules_for(code)):
            return code
    return default


def _find_postcode(parts: list[str], rules: CountryRules) -> _Postcode | None:
    for index in reversed(range(len(parts)) if rules.postcode else ()):
        tokens = parts[index].split()
        for end in range(len(tokens), 0, -1):
            for start in range(max(0, end - 2), end):
                before, text, after = (" ".join(some) for some in (tokens[:start], tokens[start:end], tokens[end:]))
                is_house_number = after and rules.code in ("US", "AU") and folded(after) not in rules.state_by_name
                if re.search(r"\d", text) and not is_house_number and rules.format_postcode(text):
                    return _Postcode(index, before, text, after)
    return None


def _take_locality(parts: list[str], rules: CountryRules, parsed: ParsedAddress) -> list[str]:
    """Takes the postcode, state and city, and returns what comes before them."""
    head, tail, beside = list(parts), [], []
    if postcode := _find_postcode(parts, rules):
        parsed.put("postal_code", postcode.text)
        head, tail = [*parts[: postcode.index], *filter(None, [postcode.before])], parts[postcode.index + 1 :]
        beside = list(filter(None, [postcode.after]))
    tail = beside + tail
    state = _take_state(tail, rules, range(len(tail))[::-1]) or _take_state(head, rules, range(len(head))[-1:])
    parsed.put("state", state)
    # Text after a postcode is its city only where no city came before it.
    city_follows = tail and (beside or not rules.states or len(head) < 3 or rules.code == "BR")
    if tail and city_follows and (beside or rules.code != "GB"):
        if rules.code == "BR" and len(tail) == 2:
            parsed.put("district", tail.pop(0))
        parsed.put("city", tail.pop(0))
    elif len(head) > 1 and (postcode or state or len(head) > 2) and not re.search(r"\d", head[-1]):
        parsed.put("city", head.pop())
    if tail and not rules.states and "S" in rules.uses:
        parsed.put("state", tail.pop(0))
    parsed.unplaced += tail
    return head


def _take_state(parts: list[str], rules: CountryRules, indexes: range) -> str:
    for index in indexes:
        part = parts[index]
        for start in [0, *(gap.end() for gap in re.finditer("[ /-]", part))][-4:]:
            if folded(state := part[start:]) in rules.state_by_name:
                parts[index : index + 1] = filter(None, [part[:start].strip(" /-")])
                return state
    return ""


def _take_street_and_names(parts: list[str], parsed: ParsedAddress) -> None:
    candidates = [(index, part) for index, part in enumerate(parts) if not patterns.UNIT.match(part)]
    streets = [index for index, part in candidates if patterns.is_street(part, is_first=index == 0)]
    street_at = streets[0] if streets else min(len(parts), 2 if len(parts) > 2 else 1)
    for index, part in enumerate(parts[:street_at]):
        is_company = index > 0 or "name" in parsed.fields or (street_at > 1 and patterns.COMPANY.search(part))
        parsed.put(
            "street2"
            if patterns.UNIT.match(part)
            else "company"
            if is_company and "company" not in parsed.fields
            else "name",
            part,
        )
    if not (rest := parts[street_at:]):
        return
    street = rest.pop(0)
    number = rest.pop(0) if rest and patterns.NUMBER.match(rest[0]) and not re.search(r"^\d|\d$", street) else ""
    if parsed.country == "BR":
        if not number and (found := patterns.STREET_AND_NUMBER.fullmatch(street)):
            street, number = found.groups()
        if found := patterns.NUMBER.match(number):
            parsed.recognized.append(found["caption"] or "")
            parsed.put("number", found["value"])
            parsed.put("street2", number[found.end() :])
        else:
            parsed.put("number", number)
        if rest and "district" not in parsed.fields and not patterns.UNIT.match(rest[-1]):
            parsed.put("district", rest.pop())
    elif number:
        street = f"{street}, {number}"
    parsed.put("street1", street)
    for part in rest:
        parsed.put("street2", part)
