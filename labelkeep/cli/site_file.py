"""`labelkeep configure`: the sender and providers as a TOML file, applied whole or not at all."""

import difflib
import math
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields
from pathlib import Path
from typing import Any

from django.core.exceptions import ValidationError
from django.db import models, transaction

from labels.models import Provider
from labels.providers import registry
from labels.purchase.provider_changes import save_provider
from labels.shipment import Address
from packages_app.packages.senders import save_sender

Table = dict[str, Any]

TYPE_NAMES = {
    str: "text in quotes",
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    list: "a list",
    dict: "a table",
}
COLUMN_TYPES = {models.BooleanField: bool, models.IntegerField: int, models.FloatField: float, models.JSONField: list}
# The file says how a provider is called. Whether it is paused is the admin's business of the day.
SETTINGS = [
    field
    for field in Provider._meta.fields
    if field.editable and field.name not in ("id", "is_default", "paused", "fallback")
]
PROVIDER_KEYS = {
    field.name: next((kind for column, kind in COLUMN_TYPES.items() if isinstance(field, column)), str)
    for field in SETTINGS
} | {"fallback": str, "same_account": bool}
SENDER_KEYS: dict[str, type] = {field.name: str for field in fields(Address)}


class Invalid(Exception):
    """What is wrong with the file, and where."""


def read(path: Path) -> Table:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise Invalid(f"it is not valid TOML ({error}).") from None


@transaction.atomic
def apply(document: Table) -> list[str]:
    """Returns a line for each thing that was saved."""
    with _inside("the top level"):
        _check_keys(document, {"sender": dict, "providers": list})
    changes = []
    if "sender" in document:
        with _inside("[sender]"):
            _check_keys(document["sender"], SENDER_KEYS)
            save_sender(document["sender"])
        changes.append("Saved the sender.")
    changes += _apply_providers(document.get("providers", []))
    if not changes:
        raise Invalid("it has neither [sender] nor [[providers]].")
    return changes


def _apply_providers(tables: list[Any]) -> list[str]:
    changes, saved = [], {}
    for position, table in enumerate(tables, 1):
        if not isinstance(table, dict) or not isinstance(table.get("name"), str):
            raise Invalid(f"provider number {position} needs a name in quotes.")
        with _inside(f"provider {table['name']!r}"):
            _check_keys(table, PROVIDER_KEYS)
            if table["name"] in saved:
                raise Invalid("the name is used twice.")
            provider = Provider.objects.filter(name=table["name"]).first() or Provider()
            changes.append(f"{'Updated' if provider.pk else 'Created'} provider {table['name']}.")
            _save(provider, table, first=position == 1)
            saved[provider.name] = table

    # Only now, since a fallback may be named before it is described.
    for name, table in saved.items():
        if table.get("fallback"):
            with _inside(f"provider {name!r}"):
                _link_fallback(Provider.objects.get(name=name), table["fallback"])
    return changes


def _save(provider: Provider, table: Table, *, first: bool) -> None:
    if table.get("kind") not in registry.kinds():
        raise Invalid(f"kind must be one of {', '.join(sorted(registry.kinds()))}.")
    if provider.pk and table["kind"] != provider.kind and provider.labels.exists():
        raise Invalid("it has labels, so its kind cannot change; give the new one another name.")
    kept = {"api_key": provider.api_key}  # So that the file need not hold the secret.
    for field in SETTINGS:
        setattr(provider, field.name, (kept | table).get(field.name, field.get_default()))
    provider.fallback = None
    provider.is_default = first
    provider.full_clean()
    save_provider(provider, same_account=table.get("same_account", False))


def _link_fallback(provider: Provider, name: str) -> None:
    provider.fallback = Provider.objects.filter(name=name).first()
    if not provider.fallback:
        raise Invalid(f"its fallback {name!r} is not a provider.")
    provider.full_clean()
    save_provider(provider)


def _check_keys(table: Table, types: dict[str, type]) -> None:
    for key, value in table.items():
        if key not in types:
            guesses = difflib.get_close_matches(key, types, n=1)
            raise Invalid(f"unknown key {key!r}" + (f" (did you mean {guesses[0]!r}?)." if guesses else "."))
        if not _is_a(types[key], value):
            raise Invalid(f"{key} must be {TYPE_NAMES[types[key]]}.")


def _is_a(kind: type, value: Any) -> bool:
    if kind is float:
        return type(value) in (int, float) and math.isfinite(value)
    return type(value) is kind


@contextmanager
def _inside(place: str) -> Iterator[None]:
    try:
        yield
    except Invalid as problem:
        raise Invalid(f"in {place}, {problem}") from None
    except ValidationError as error:
        problems = " ".join(f"{key}: {' '.join(texts)}" for key, texts in error.message_dict.items())
        raise Invalid(f"in {place}, {problems}") from None
