"""Build requests and read replies, in Labelkeep's standard protocol or with a provider's custom settings."""

import re
from contextlib import suppress
from typing import Any
from urllib.parse import quote

import jmespath
from jmespath.exceptions import JMESPathError, JMESPathTypeError

from labels.models import Provider
from labels.options import ALL_OPTIONS
from labels.providers.base import PurchaseRequest, has_cap
from labels.providers.errors import NotOffered, Refused
from labels.providers.http.settings import HttpSettings
from labels.providers.json_values import as_dict
from labels.providers.translate import ounces
from labels.shipment import Address, Shipment

STANDARD_AUTH = "Authorization: Bearer {api_key}"
# The standard path, the methods allowed (the usual one first), and the placeholders.
CALLS = {
    "buy_path": ("/labels", ("POST", "PUT"), ("key", "reference")),
    "lookup_path": ("/labels/{key}", ("GET",), ("key",)),
    "void_path": ("/labels/{id}", ("DELETE", "POST", "PUT"), ("id",)),
    "rates_path": ("/rates", ("POST",), ()),
    "tracking_path": ("/tracking/{number}", ("GET",), ("number",)),
}
# Where a standard reply has the value that each of these settings finds in another.
STANDARD_KEYS = {
    "number_expression": "tracking_number",
    "tracking_url_expression": "tracking_url",
    "carrier_expression": "carrier",
    "service_expression": "service",
    "price_expression": "amount",
    "currency_expression": "currency",
    "file_expression": "label_pdf",
    "file_url_expression": "label_url",
    "id_expression": "",
    "error_expression": "message",
}

_AUTH = re.compile(r"([A-Za-z0-9-]+): *([ -~]*\{api_key\}[ -~]*)")
_CALL = re.compile(r"(?:([A-Z]+) +)?(/[!-\"$-~]*)")
_PLACEHOLDER = re.compile(r"\{(\w+)\}")
_SAMPLE_ADDRESS = Address(name="Ada", street1="1 Elm St", city="Austin", state="TX", postal_code="78701", country="US")
SAMPLE_REQUEST = PurchaseRequest(
    key="key", shipment=Shipment(reference="A-1", sender=_SAMPLE_ADDRESS, recipient=_SAMPLE_ADDRESS, weight_g=500)
)


class HttpProtocol:
    def __init__(self, provider: Provider, settings: HttpSettings) -> None:
        self.provider = provider
        self.settings = settings

    def offers(self, call: str) -> bool:
        """A custom protocol has only the optional calls whose paths are set: a guessed path's 404 proves nothing."""
        return call == "buy_path" or not self.settings.has_custom_protocol or bool(getattr(self.settings, call))

    def route(self, call: str, **values: str) -> tuple[str, str]:
        """The method and the path."""
        if not self.offers(call):
            raise NotOffered(f"This label system has no {call.removesuffix('_path')} call.")
        standard, methods, _ = CALLS[call]
        method, _, path = (getattr(self.settings, call) or standard).strip().rpartition(" ")
        return method.strip() or methods[0], _PLACEHOLDER.sub(lambda found: _path_segment(values[found[1]]), path)

    def credentials(self) -> dict[str, str]:
        name, _, value = (self.settings.auth_header or STANDARD_AUTH).partition(":")
        return {name: value.replace("{api_key}", self.provider.api_key).strip()} if self.provider.api_key else {}

    def purchase_body(self, request: PurchaseRequest) -> Any:
        body = {"key": request.key, **shipment_json(request.shipment)}
        if rate := request.rate:
            body |= {"carrier": rate.carrier, "service": rate.service}
        if not self.settings.request_expression:
            return body
        grams = request.shipment.weight_g
        body |= {"weight_kg": grams / 1000, "weight_oz": float(ounces(grams))}  # JMESPath has no arithmetic.
        try:
            built = jmespath.search(self.settings.request_expression, body)
        except JMESPathError as error:
            raise Refused(f"The request could not be built: {error}") from error
        if not isinstance(built, dict | list):
            raise Refused("The request's expression must give an object or a list, such as {order: reference}.")
        return built

    def sends_field(self, field: str) -> bool:
        expression = self.settings.request_expression
        return not expression or re.search(rf"@|\b{field}\b(?!\"?\s*:)", expression) is not None

    def extract(self, setting: str, reply: Any) -> Any:
        """The value that a setting's expression finds, or None. It never raises, which could hide a purchase."""
        if expression := getattr(self.settings, setting):
            with suppress(ValueError, TypeError):
                return jmespath.search(expression, reply)
        elif key := STANDARD_KEYS[setting]:
            return as_dict(reply).get(key)
        return None

    def problems(self) -> dict[str, str]:
        provider, settings = self.provider, self.settings
        found = {call: _call_problem(call, getattr(settings, call)) for call in CALLS}
        found |= {name: _expression_problem(getattr(settings, name)) for name in STANDARD_KEYS}
        found["request_expression"] = _expression_problem(settings.request_expression) or self._request_problem()
        if settings.auth_header and not _AUTH.fullmatch(settings.auth_header):
            found["auth_header"] = "Give a header with {api_key} in it, such as X-Api-Key: {api_key}."
        if settings.option_names - ALL_OPTIONS:
            found["honored_options"] = f"Choose from: {', '.join(sorted(ALL_OPTIONS))}."
        elif settings.option_names and not self.sends_field("options"):
            found["honored_options"] = "The request must send the options, or the system cannot honor them."
        if provider.lookup and not self.offers("lookup_path"):
            found["lookup_path"] = "Give the path, with {key} in it, or turn the look-up off."
        if has_cap(provider) and not self.offers("rates_path"):
            found["rates_path"] = "A cap needs prices. Give the path for rates, or remove the caps."
        return {name: problem for name, problem in found.items() if problem}

    def _request_problem(self) -> str:
        provider, settings = self.provider, self.settings
        try:
            self.purchase_body(SAMPLE_REQUEST)
        except Refused as error:
            return str(error)
        if provider.lookup and not (provider.idempotent or self.sends_field("key") or "{key}" in settings.buy_path):
            return "The look-up asks for the key, so the request must send it."
        return ""


def shipment_json(shipment: Shipment) -> dict[str, Any]:
    internal = ("quoted", "price_unseen", "highest_shown", "lacks_tax_numbers")
    return {name: value for name, value in shipment.to_json().items() if name not in internal}


def _path_segment(value: str) -> str:
    if value in ("", ".", ".."):  # However they are escaped, these lead to another path.
        raise Refused(f"“{value}” cannot be part of this label system's path.")
    return quote(value, safe="")


def _call_problem(call: str, given: str) -> str:
    if not given:
        return ""
    standard, methods, placeholders = CALLS[call]
    found = _CALL.fullmatch(given)
    if not found or found[1] not in (None, *methods):
        return f"Give a path such as {standard}. It may follow the method {' or '.join(methods)}."
    used = set(_PLACEHOLDER.findall(given))
    if used - set(placeholders) or {"{", "}"} & set(_PLACEHOLDER.sub("", given)):
        return f"Placeholders that it can hold: {', '.join(f'{{{name}}}' for name in placeholders) or 'none'}."
    missing = set(_PLACEHOLDER.findall(standard)) - used
    return f"It must hold {{{missing.pop()}}}." if missing else ""


def _expression_problem(expression: str) -> str:
    try:
        with suppress(JMESPathTypeError):  # Type errors depend on the data, not the syntax.
            jmespath.search(expression or "@", {})
    except (ValueError, RecursionError) as error:
        return f"This is not valid JMESPath. {str(error).splitlines()[0].rstrip(':')}"
    return ""
