"""`labelkeep configure`: the sender, providers and shops as a TOML file, applied in one transaction."""

import difflib
import math
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields
from pathlib import Path
from typing import Any, cast

from django.core.exceptions import ValidationError
from django.db import models, transaction

from labels import adapter_registry
from labels.models import Provider, SiteSettings
from labels.money import floor_to_cent
from labels.options import TAX_NUMBERS
from labels.purchase.provider_changes import save_provider
from labels.shipment import Address
from packages_app.models import Sender, Shop
from packages_app.packages.senders import save_sender, sender_warnings
from packages_app.shops.checking import check_shop
from packages_app.shops.connecting import save_shop
from packages_app.shops.connectors import registry as connector_registry

Table = dict[str, Any]

TYPE_NAMES = {
    str: "text in quotes",
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    list: "a list",
    dict: "a table",
}
COLUMN_TYPES = {
    models.BooleanField: bool,
    models.IntegerField: int,
    models.FloatField: float,
    models.DecimalField: float,
    models.JSONField: list,
}
# `paused` is left out, so that applying the file never undoes a pause made in the admin.
PROVIDER_COLUMNS = [
    field
    for field in Provider._meta.fields
    if field.editable and field.name not in ("id", "is_default", "paused", "fallback")
]
SHOP_COLUMNS = [field for field in Shop._meta.fields if field.editable and field.name not in ("id", "paused")]


def _types_of(columns: list["models.Field[Any, Any]"]) -> dict[str, type]:
    return {
        field.name: next((value_type for column, value_type in COLUMN_TYPES.items() if isinstance(field, column)), str)
        for field in columns
    }


COMMON_PROVIDER_KEYS = _types_of(PROVIDER_COLUMNS) | {"fallback": str, "same_account": bool}
SHOP_KEYS = _types_of(SHOP_COLUMNS) | {"same_shop": bool}
SENDER_KEYS: dict[str, type] = {field.name: str for field in fields(Address)} | dict.fromkeys(TAX_NUMBERS, str)


class InvalidSiteFile(Exception):
    """What is wrong with the file, and where."""


def read(path: Path) -> Table:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise InvalidSiteFile(f"it is not valid TOML ({error}).") from None


@transaction.atomic
def apply(document: Table) -> list[str]:
    """Returns a line for each thing that was saved, and for each sender that a provider would refuse."""
    with _errors_in("the top level"):
        _check_keys(document, {"site": dict, "sender": dict, "providers": list, "shops": list})
    changes = []
    if "sender" in document:
        with _errors_in("[sender]"):
            _check_keys(document["sender"], SENDER_KEYS)
            save_sender(document["sender"])
        changes.append("Saved the sender.")
    if "site" in document:
        with _errors_in("[site]"):
            _apply_site(document["site"])
        changes.append("Saved the units and language.")
    changes += _apply_providers(document.get("providers", []))
    changes += _apply_shops(document.get("shops", []))
    if not changes:
        raise InvalidSiteFile("it has neither [site], [sender], [[providers]] nor [[shops]].")
    return changes + [f"Warning: {text}" for text in sender_warnings(Sender.objects.all(), Provider.objects.all())]


def _apply_site(table: Table) -> None:
    _check_keys(table, {"units": str, "papers_language": str})
    site = SiteSettings.stored()
    for key, value in table.items():
        setattr(site, key, value.lower())
    site.full_clean()
    site.save()


def _apply_providers(tables: list[Any]) -> list[str]:
    changes, saved = [], {}
    earlier_default = Provider.objects.in_use().first()
    for position, table in enumerate(tables, 1):
        if not isinstance(table, dict) or not isinstance(table.get("name"), str):
            raise InvalidSiteFile(f"provider number {position} needs a name in quotes.")
        with _errors_in(f"provider {table['name']!r}"):
            _check_keys(table, _provider_keys(table.get("kind")))
            if table["name"] in saved:
                raise InvalidSiteFile("the name is used twice.")
            provider = Provider.objects.filter(name=table["name"]).first() or Provider()
            changes.append(f"{'Updated' if provider.pk else 'Created'} provider {table['name']}.")
            _apply_provider(provider, table, is_default=position == 1)
            saved[provider.name] = table

    # Fallbacks are linked last, because one may be defined later in the file.
    for name, table in saved.items():
        if table.get("fallback"):
            with _errors_in(f"provider {name!r}"):
                _link_fallback(Provider.objects.get(name=name), table["fallback"])

    default = Provider.objects.in_use().first()
    if default and default != earlier_default:
        if not default.is_default:
            raise InvalidSiteFile(
                "the first provider is the default, so it cannot be archived. Put the new default first."
            )
        if earlier_default:
            changes.append(f"The default provider is now {default.name}, not {earlier_default.name}.")
    return changes


def _provider_keys(kind: object) -> dict[str, type]:
    """The settings of other kinds are accepted and ignored. If two kinds share a key, this kind's type applies."""
    keys = dict(COMMON_PROVIDER_KEYS)
    for name in sorted(adapter_registry.kinds(), key=lambda name: name == kind):
        declared = adapter_registry.adapter_for(name).settings_model.model_fields
        keys |= {key: cast(type, field.annotation) for key, field in declared.items()}
    return keys


def _apply_provider(provider: Provider, table: Table, *, is_default: bool) -> None:
    if table.get("kind") not in adapter_registry.kinds():
        raise InvalidSiteFile(f"kind must be one of {', '.join(sorted(adapter_registry.kinds()))}.")
    if provider.pk and table["kind"] != provider.kind and provider.labels.exists():
        raise InvalidSiteFile("it has labels, so its kind cannot change; give the new one another name.")
    kept = {"api_key": provider.api_key}  # The stored key is kept, so the file need not contain it.
    for field in PROVIDER_COLUMNS:
        value = (kept | table).get(field.name, field.get_default())
        if isinstance(field, models.DecimalField) and value is not None:
            value = floor_to_cent(value)
        setattr(provider, field.name, value)
    declared = provider.adapter.settings_model.model_fields
    provider.adapter_settings = {key: value for key, value in table.items() if key in declared}
    provider.fallback = None
    provider.is_default = is_default
    provider.full_clean()
    save_provider(provider, same_account=table.get("same_account", False))


def _link_fallback(provider: Provider, name: str) -> None:
    provider.fallback = Provider.objects.filter(name=name).first()
    if not provider.fallback:
        raise InvalidSiteFile(f"its fallback {name!r} is not a provider.")
    provider.full_clean()
    save_provider(provider)


def _apply_shops(tables: list[Any]) -> list[str]:
    changes: dict[str, str] = {}
    for position, table in enumerate(tables, 1):
        if not isinstance(table, dict) or not isinstance(table.get("name"), str):
            raise InvalidSiteFile(f"shop number {position} needs a name in quotes.")
        with _errors_in(f"shop {table['name']!r}"):
            _check_keys(table, SHOP_KEYS)
            if table["name"] in changes:
                raise InvalidSiteFile("the name is used twice.")
            shop = Shop.objects.filter(name=table["name"]).first() or Shop()
            changes[table["name"]] = f"{'Updated' if shop.pk else 'Created'} shop {table['name']}."
            _apply_shop(shop, table)
    return list(changes.values())


def _apply_shop(shop: Shop, table: Table) -> None:
    if table.get("kind") not in connector_registry.kinds():
        raise InvalidSiteFile(f"kind must be one of {', '.join(sorted(connector_registry.kinds()))}.")
    # The stored keys are kept, so the file need not contain them. A secret alone is an access token, which has no key.
    kept = {} if "secret" in table else {"key": shop.key, "secret": shop.secret}
    for field in SHOP_COLUMNS:
        setattr(shop, field.name, (kept | table).get(field.name, field.get_default()))
    shop.full_clean()
    check_shop(shop, same_shop=table.get("same_shop", False))
    save_shop(shop)


def _check_keys(table: Table, types: dict[str, type]) -> None:
    for key, value in table.items():
        if key not in types:
            guesses = difflib.get_close_matches(key, types, n=1)
            raise InvalidSiteFile(f"unknown key {key!r}" + (f" (did you mean {guesses[0]!r}?)." if guesses else "."))
        if not _has_type(types[key], value):
            raise InvalidSiteFile(f"{key} must be {TYPE_NAMES[types[key]]}.")


def _has_type(expected: type, value: Any) -> bool:
    if expected is float:
        return type(value) in (int, float) and math.isfinite(value)
    return type(value) is expected


@contextmanager
def _errors_in(place: str) -> Iterator[None]:
    try:
        yield
    except InvalidSiteFile as problem:
        raise InvalidSiteFile(f"in {place}, {problem}") from None
    except ValidationError as error:
        problems = " ".join(f"{key}: {' '.join(texts)}" for key, texts in error.message_dict.items())
        raise InvalidSiteFile(f"in {place}, {problems}") from None
