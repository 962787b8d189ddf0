"""A whole address in one piece of text, sorted into fields. It is a guess, for a person to check."""

import re
from dataclasses import dataclass, field

from stdnum.br import cpf

from packages_app.packages.autofill import address_patterns as words
from packages_app.validation import clean_text, country_code, country_of_place
from packages_app.validation.country_rules import CountryRules, rules_for
from packages_app.validation.text import folded

MAX_CHARACTERS = 1000
TOLD_BY_POSTCODE = ("CA", "GB", "PT", "BR", "NL")


@dataclass(slots=True)
class Pasted:
    """Each letter and digit of the text is in one of `fields`, `understood` and `unplaced`."""

    country: str = ""
    fields: dict[str, str] = field(default_factory=dict)
    understood: list[str] = field(default_factory=list)  # Captions such as "Phone:", and the country's name.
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
    place: int
    before: str
    text: str
    after: str


def parse_address(text: str, usual_country: str = "") -> Pasted:
    """`usual_country` is taken where the text gives no sign of another."""
    if len(text) > MAX_CHARACTERS:
        return Pasted(unplaced=[text])
    pasted = Pasted()
    parts = [part for line in re.split(r"[\r\n\t]", text) for part in _parts_of(clean_text(line), pasted)]
    if len(parts) == 1 and (found := words.UNPUNCTUATED.fullmatch(parts[0])):
        parts = list(filter(None, found.groups()))
    pasted.country = _take_country(parts, pasted) or _guess_country(parts, usual_country)
    if pasted.country:
        parts = _take_place(parts, rules_for(pasted.country), pasted)
    _take_street_and_names(parts, pasted)
    return pasted


def _parts_of(line: str, pasted: Pasted) -> list[str]:
    """What is left of a line without its contacts and captions."""
    for name, pattern in words.CONTACTS:
        while found := pattern.search(line):
            pasted.understood.append(found["caption"] or "")
            pasted.put(name, found["value"])
            line = f"{line[: found.start()]},{line[found.end() :]}"
    parts = []
    for piece in words.SEPARATOR.split(line):
        part = piece.strip(" -<>")
        if caption := words.CAPTION.match(part):
            pasted.understood.append(caption[0])
            part = part[caption.end() :].strip()
            if caption.lastgroup:
                pasted.put(caption.lastgroup, part)
                continue
        if words.BARE_PHONE.fullmatch(part):
            pasted.put("tax_id" if cpf.is_valid(part) and part.isdigit() else "phone", part)
        elif folded(part):
            parts.append(part)
    return parts


def _take_country(parts: list[str], pasted: Pasted) -> str:
    last = parts[-1].split() if len(parts) > 1 else []
    for start in range(max(0, len(last) - 4), len(last)):
        name, rest = " ".join(last[start:]), last[:start]
        if (rest and not re.search(r"\d", "".join(rest[-2:]))) or not (code := country_code(name)):
            continue
        earlier = [*parts[:-1], *filter(None, [" ".join(rest)])]
        # CA, DE, ES and Georgia are states too.
        if any(country_of_place(name, word) for part in earlier[-3:] for word in part.split()[-1:]):
            continue
        if len(folded(name)) > 2 or _find_postcode(earlier, rules_for(code)):
            parts[:] = earlier
            pasted.understood.append(name)
            return code
    return ""


def _guess_country(parts: list[str], usual: str) -> str:
    for code in ("US", "CA", "BR", "AU"):
        trial, rules = Pasted(), rules_for(code)
        _take_place(parts, rules, trial)
        if country_of_place(trial.fields.get("state", ""), trial.fields.get("postal_code", "")) == code:
            return code
    text = "\n".join(parts)
    by_street = [code for code, pattern in words.STREETS.items() if pattern.search(text)]
    for code in (*sorted(by_street, key=lambda code: code != usual), *TOLD_BY_POSTCODE):
        if _find_postcode(parts, rules_for(code)):
            return code
    return usual


def _find_postcode(parts: list[str], rules: CountryRules) -> _Postcode | None:
    for place in reversed(range(len(parts)) if rules.postcode else ()):
        each = parts[place].split()
        for end in range(len(each), 0, -1):
            for start in range(max(0, end - 2), end):
                before, text, after = (" ".join(some) for some in (each[:start], each[start:end], each[end:]))
                is_house_number = after and rules.code in ("US", "AU") and folded(after) not in rules.state_by_name
                if re.search(r"\d", text) and not is_house_number and rules.usual_postcode(text):
                    return _Postcode(place, before, text, after)
    return None


def _take_place(parts: list[str], rules: CountryRules, pasted: Pasted) -> list[str]:
    """Takes the postcode, state and city, and returns what comes before them."""
    head, tail, beside = list(parts), [], []
    if postcode := _find_postcode(parts, rules):
        pasted.put("postal_code", postcode.text)
        head, tail = [*parts[: postcode.place], *filter(None, [postcode.before])], parts[postcode.place + 1 :]
        beside = list(filter(None, [postcode.after]))
    tail = beside + tail
    state = _take_state(tail, rules, range(len(tail))[::-1]) or _take_state(head, rules, range(len(head))[-1:])
    pasted.put("state", state)
    # Text after a postcode is its city only where no city came before it.
    city_follows = tail and (beside or not rules.states or len(head) < 3 or rules.code == "BR")
    if tail and city_follows and (beside or rules.code != "GB"):
        if rules.code == "BR" and len(tail) == 2:
            pasted.put("district", tail.pop(0))
        pasted.put("city", tail.pop(0))
    elif len(head) > 1 and (postcode or state or len(head) > 2) and not re.search(r"\d", head[-1]):
        pasted.put("city", head.pop())
    if tail and not rules.states and "S" in rules.uses:
        pasted.put("state", tail.pop(0))
    pasted.unplaced += tail
    return head


def _take_state(parts: list[str], rules: CountryRules, places: range) -> str:
    for place in places:
        part = parts[place]
        for start in [0, *(gap.end() for gap in re.finditer("[ /-]", part))][-4:]:
            if folded(state := part[start:]) in rules.state_by_name:
                parts[place : place + 1] = filter(None, [part[:start].strip(" /-")])
                return state
    return ""


def _take_street_and_names(parts: list[str], pasted: Pasted) -> None:
    candidates = [(place, part) for place, part in enumerate(parts) if not words.UNIT.match(part)]
    streets = [place for place, part in candidates if words.is_street(part, is_first=place == 0)]
    street_at = streets[0] if streets else min(len(parts), 2 if len(parts) > 2 else 1)
    for place, part in enumerate(parts[:street_at]):
        is_company = place > 0 or "name" in pasted.fields or (street_at > 1 and words.COMPANY.search(part))
        pasted.put(
            "street2"
            if words.UNIT.match(part)
            else "company"
            if is_company and "company" not in pasted.fields
            else "name",
            part,
        )
    if not (rest := parts[street_at:]):
        return
    street = rest.pop(0)
    number = rest.pop(0) if rest and words.NUMBER.match(rest[0]) and not re.search(r"^\d|\d$", street) else ""
    if pasted.country == "BR":
        if not number and (found := words.STREET_AND_NUMBER.fullmatch(street)):
            street, number = found.groups()
        if found := words.NUMBER.match(number):
            pasted.understood.append(found["caption"] or "")
            pasted.put("number", found["value"])
            pasted.put("street2", number[found.end() :])
        else:
            pasted.put("number", number)
        if rest and "district" not in pasted.fields and not words.UNIT.match(rest[-1]):
            pasted.put("district", rest.pop())
    elif number:
        street = f"{street}, {number}"
    pasted.put("street1", street)
    for part in rest:
        pasted.put("street2", part)
