"""Text that a carrier would print as `???` or cut off, and what to write in its place."""

import re
import textwrap
import unicodedata
from dataclasses import replace
from typing import NamedTuple

from anyascii import anyascii
from django.utils.translation import gettext as _
from i18naddress import get_validation_rules

from labels.providers.base import Adapter
from labels.providers.translate import street_lines
from labels.shipment import Address, Shipment

PRINTED_FIELDS = ("name", "company", "street1", "number", "street2", "district", "city", "state")
WESTERN = frozenset(bytes(range(32, 256)).decode("cp1252", "ignore"))  # What carriers' label printers have.
WESTERN_ONLY_COUNTRIES = ("US", "CA", "BR")  # Elsewhere, a domestic carrier prints its country's own accents.
HANGUL_WORD = re.compile("[가-힣]+")
KOREAN_NAME = re.compile(r"^([가-힣])([가-힣]{2})(?!\w)")  # The family name comes first, with no space after it.


class Rewrite(NamedTuple):
    text: str
    problem: str  # Empty for a line that only changes along with another.


def rewrites(adapter: type[Adapter], shipment: Shipment) -> dict[str, Rewrite]:
    """By field, such as `recipient.name`. Accept them together: a new wrap moves words between two lines."""
    if not adapter.latin_only and not adapter.street_limit:
        return {}
    country = shipment.sender.country
    any_accent = country == shipment.recipient.country and country not in WESTERN_ONLY_COUNTRIES
    found = {}
    for path, text in _printed_texts(shipment).items() if adapter.latin_only else ():
        if not all(_prints(char, any_accent) for char in text):
            role, _dot, name = path.partition(".")
            if name == "name":
                text = KOREAN_NAME.sub(r"\1 \2", text)
            latin = (name == "state" and _latin_state(getattr(shipment, role))) or _latin_spelling(text, any_accent)
            message = _("The carrier cannot print this. Write it in Latin letters, such as “%(text)s”.")
            problem = message % {"text": latin} if latin else _("The carrier cannot print this. Use Latin letters.")
            found[path] = Rewrite(latin, problem)
    if adapter.street_limit:
        # The shop's own street is the same on every label, and the adapter wraps it.
        role, customer = ("sender", shipment.sender) if shipment.is_return else ("recipient", shipment.recipient)
        respelled = {name: found[path].text for name in PRINTED_FIELDS if (path := f"{role}.{name}") in found}
        for name, rewrite in _rewrap(replace(customer, **respelled), adapter.street_limit).items():
            problems = [found[f"{role}.{name}"].problem] if name in respelled else []
            found[f"{role}.{name}"] = Rewrite(rewrite.text, " ".join([*problems, rewrite.problem]).strip())
    return found


def _printed_texts(shipment: Shipment) -> dict[str, str]:
    addresses = {"sender": shipment.sender, "recipient": shipment.recipient}
    texts = {f"{role}.{name}": getattr(each, name) for role, each in addresses.items() for name in PRINTED_FIELDS}
    lines = shipment.customs.lines if shipment.customs else ()
    texts |= {f"customs.lines.{index}.description": line.description for index, line in enumerate(lines)}
    return texts | {"reference": shipment.reference}


def _prints(char: str, any_accent: bool) -> bool:
    return char in WESTERN or (any_accent and unicodedata.name(char, "").startswith("LATIN "))


def _latin_spelling(text: str, any_accent: bool) -> str:
    def spell(char: str) -> str:
        if _prints(char, any_accent):
            return char
        latin = anyascii(char)
        if unicodedata.name(char, "").startswith("CJK "):  # Nothing shows where its words end.
            return f" {latin} "
        return " " if len(latin) > 2 and latin[0] == latin[-1] == ":" else latin  # An emoji is given as :its_name:.

    text = HANGUL_WORD.sub(lambda word: anyascii(word[0]).capitalize(), text)
    return " ".join("".join(map(spell, text)).split())


def _latin_state(address: Address) -> str:
    """The spelling that the country's list of states has, since no other would pass validation."""
    try:
        names = get_validation_rules({"country_code": address.country}).country_area_choices
    except ValueError:
        return ""
    keys = {key for key, name in names if address.state in (key, name)}
    return next((name for key, name in names if key in keys and WESTERN.issuperset(name)), "")


def _rewrap(address: Address, limit: int) -> dict[str, Rewrite]:
    """Nothing if the lines fit, or if no wrap would, which the adapter's own check then reports."""
    given = {"street1": address.street1, "street2": address.street2}
    if all(len(text) <= limit for text in given.values()):
        return {}
    lines = textwrap.wrap(", ".join(filter(None, given.values())), limit, break_long_words=False)
    first, second = lines[0].rstrip(","), " ".join(lines[1:])
    if max(len(first), len(second)) > limit or not street_lines(replace(address, street1=first, street2=second), limit):
        return {}
    message = _("The carrier prints %(limit)s characters on a line. Write it as “%(first)s” and “%(second)s”.")
    problem = message % {"limit": limit, "first": first, "second": second}
    wrapped = {"street1": first, "street2": second}
    return {name: Rewrite(wrapped[name], problem if len(text) > limit else "") for name, text in given.items()}
