"""Validation of addresses, measures and customs. Pure functions, shared by the form, the API and imports."""

from packages_app.validation.addresses import MAX_LENGTHS, clean_address, country_for_state_and_postcode
from packages_app.validation.countries import country_choices, country_code
from packages_app.validation.errors import Invalid
from packages_app.validation.form_rules import address_form_rules
from packages_app.validation.measures import MAX_LENGTH_MM, MAX_WEIGHT_G, parse_length, parse_weight
from packages_app.validation.text import clean_text

__all__ = [
    "MAX_LENGTHS",
    "MAX_LENGTH_MM",
    "MAX_WEIGHT_G",
    "Invalid",
    "address_form_rules",
    "clean_address",
    "clean_text",
    "country_choices",
    "country_code",
    "country_for_state_and_postcode",
    "parse_length",
    "parse_weight",
]
