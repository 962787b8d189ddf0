"""Normalising an address, and finding the problems that would stop its delivery."""

import re
from collections.abc import Mapping

from django.utils.translation import gettext as _
from stdnum.br import cnpj, cpf

from labels.shipment import Address
from packages_app.validation.countries import country_code
from packages_app.validation.country_rules import STATES_AS_CODES, CountryRules, rules_for
from packages_app.validation.text import SHORTENED_NUMBER, clean_text, normal_width, shortened_number_problem

ADDRESS_LENGTHS = {
    "name": 70,
    "company": 70,
    "street1": 100,
    "number": 20,
    "street2": 100,
    "district": 60,
    "city": 60,
    "state": 60,
    "postal_code": 20,
    "country": 60,
    "phone": 40,
    "email": 254,
    "tax_id": 30,
}
MAX_LENGTHS = ADDRESS_LENGTHS | {"reference": 60, "service": 60}

INTEGER_AS_DECIMAL = re.compile(r"([0-9]{3,})[.,]00?")
EMAIL = re.compile(r"[^@\s]+@[^@\s]+\.[^@\s.]+")
NUMBER_IN_STREET = re.compile(r"\S[ ,]+(?:n[º°o]?\.? ?)?(?:\d+ ?[a-z]?|s/?n[º°]?)$|, ?\d", re.IGNORECASE)
US_STATES_WITH_COUNTRY_CODES = ("PR", "VI")  # Those whose ZIP codes start with zeros.

Fields = dict[str, str]


def clean_address(raw: Mapping[str, str | None]) -> tuple[Address, dict[str, str]]:
    """The cleaned address, and its problems by field."""
    fields = {name: normal_width(clean_text(value)) if (value := raw.get(name)) else "" for name in ADDRESS_LENGTHS}
    problems = {
        name: _("Use at most %(limit)s characters.") % {"limit": limit}
        for name, limit in ADDRESS_LENGTHS.items()
        if len(fields[name]) > limit
    }
    if problems:
        return Address(**fields), problems
    for name in ("postal_code", "phone", "tax_id"):
        fields[name] = _strip_spreadsheet_marks(fields[name])
        if SHORTENED_NUMBER.fullmatch(fields[name]):
            problems[name] = shortened_number_problem(fields[name])

    if not (fields["name"] or fields["company"]):
        problems["name"] = _("Give a name or a company.")
    if not fields["street1"]:
        problems["street1"] = _("Give the street.")
    if country := country_code(fields["country"]):
        fields["country"] = country
        problems = _check_locality(fields, rules_for(country)) | problems
    elif fields["country"]:
        problems["country"] = _("“%(value)s” is not a known country.") % {"value": fields["country"]}
    else:
        problems["country"] = _("Give the country.")
    if country == "BR":
        problems = _check_brazil(fields) | problems
    return Address(**fields), _check_contacts(fields) | problems


def country_for_state_and_postcode(state: str, postcode: str) -> str | None:
    """The country that has this state with this postcode in it."""
    postcode = _strip_spreadsheet_marks(postcode)
    for rules in map(rules_for, STATES_AS_CODES):
        if code := rules.state_code(state):
            formatted = rules.format_postcode(postcode) or _restore_leading_zeros(postcode, code, rules)
            if formatted and rules.state_has_postcode(code, formatted):
                return rules.code
    return None


def _strip_spreadsheet_marks(digits: str) -> str:
    """Remove a spreadsheet's leading apostrophe or trailing .0. Otherwise 1067.0 would become the postcode 10670."""
    found = INTEGER_AS_DECIMAL.fullmatch(digits)
    return found[1] if found else digits.lstrip("'〒 ")


def _check_locality(fields: Fields, rules: CountryRules) -> Fields:
    problems = {}
    if "C" in rules.requires and not fields["city"]:
        problems["city"] = _("Give the city.")
    if rules.states:
        if state := rules.state_code(fields["state"]):
            fields["state"] = state
        elif fields["state"]:
            message = _("“%(value)s” is not a state of this country. Use a code such as %(example)s.")
            problems["state"] = message % {"value": fields["state"], "example": next(iter(rules.states))}
        else:
            problems["state"] = _("Give the state.")
    if problem := _check_postcode(fields, rules):
        problems["postal_code"] = problem
    return problems


def _check_postcode(fields: Fields, rules: CountryRules) -> str:
    given, state = fields["postal_code"], fields["state"]
    if not given:
        return _("Give the postal code.") if "Z" in rules.requires else ""
    postcode = rules.format_postcode(given) or _restore_leading_zeros(given, state, rules)
    if postcode is None:
        message = _("“%(value)s” is not a postal code of this country. One looks like %(example)s.")
        return message % {"value": given, "example": next(iter(rules.postcode_examples), "")}
    fields["postal_code"] = postcode
    if not rules.state_has_postcode(state, postcode):
        return _("The postal code %(postcode)s is not in %(state)s.") % {"postcode": postcode, "state": state}
    return ""


def _restore_leading_zeros(given: str, state: str, rules: CountryRules) -> str | None:
    """Spreadsheets drop leading zeros. A short postcode may also be a typo, so the result must be in the state."""
    if rules.code in US_STATES_WITH_COUNTRY_CODES:
        state, rules = rules.code, rules_for("US")
    if state in rules.state_postcode_patterns and not given.startswith("0"):
        for zeros in ("0", "00"):
            if (postcode := rules.format_postcode(zeros + given)) and rules.state_has_postcode(state, postcode):
                return postcode
    return None


def _check_brazil(fields: Fields) -> Fields:
    problems = {}
    if not fields["number"] and not NUMBER_IN_STREET.search(fields["street1"]):
        problems["number"] = _("Give the número, or S/N if there is none.")
    if not fields["district"]:
        problems["district"] = _("Give the bairro.")
    if tax_id := fields["tax_id"]:
        if formatted := _cpf_or_cnpj(tax_id):
            fields["tax_id"] = formatted
        else:
            problems["tax_id"] = _("This is not a valid CPF or CNPJ. Check its digits.")
    return problems


def _cpf_or_cnpj(text: str) -> str | None:
    # Leading zeros that a spreadsheet dropped are safe to restore, because the check digits verify them.
    for number in (text, *(text.zfill(size) for size in (11, 14) if text.isdigit() and 0 < size - len(text) <= 2)):
        for kind in (cpf, cnpj):
            if kind.is_valid(number):
                return kind.format(number)
    return None


def _check_contacts(fields: Fields) -> Fields:
    problems = {}
    if fields["phone"] and sum(map(str.isdigit, fields["phone"])) < 5:
        problems["phone"] = _("Give the whole phone number, or leave it empty.")
    if fields["email"] and not EMAIL.fullmatch(fields["email"]):
        problems["email"] = _("Give an address such as name@example.com, or leave it empty.")
    return problems
