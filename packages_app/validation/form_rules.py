"""Which address fields a form shows for a country, and what that country calls them."""

from dataclasses import dataclass

from django.utils.translation import gettext as _

from packages_app.validation.countries import country_code
from packages_app.validation.country_rules import rules_for

ALWAYS_SHOWN = frozenset({"name", "company", "street1", "street2", "city", "country", "phone", "email"})
FIELD_BY_LETTER = {"C": "city", "D": "district", "S": "state", "Z": "postal_code"}


@dataclass(frozen=True, slots=True)
class FormRules:
    shown: frozenset[str]
    required: frozenset[str]
    labels: dict[str, str]
    states: list[tuple[str, str]]


def address_form_rules(country: str) -> FormRules:
    code = country_code(country[:100])
    rules = rules_for(code) if code else None
    uses, requires = (rules.uses, rules.requires) if rules else ("SZ", "CSZ")
    shown = ALWAYS_SHOWN | {field for letter, field in FIELD_BY_LETTER.items() if letter in uses}
    required = {"name", "street1", "country"} | {
        field for letter, field in FIELD_BY_LETTER.items() if letter in requires
    }
    labels = {}
    if rules and rules.postcode_type == "zip":
        labels["postal_code"] = _("ZIP code")
    if rules and rules.state_type != "state":
        labels["state"] = _("Province")
    if code == "BR":
        shown |= {"number", "tax_id"}
        required |= {"number", "district"}
        labels |= {"postal_code": "CEP", "number": "Número", "district": "Bairro", "street2": "Complemento"}
        labels["tax_id"] = _("CPF or CNPJ")
    return FormRules(shown, frozenset(required), labels, list(rules.states.items()) if rules else [])
