"""Check the encrypted columns against the secret key, and clear the values that it cannot read."""

from collections.abc import Iterator
from typing import Any

from django.apps import apps

from labels.encryption import EncryptedTextField, WrongEncryptionKey


def check_secret_key() -> None:
    """Raises WrongEncryptionKey. Otherwise a site with the wrong key would start, then fail at every package."""
    for rows, field in _encrypted_columns():
        list(rows.values_list(field))


def forget_unreadable_secrets() -> list[str]:
    """Returns a description of each value that was cleared."""
    forgotten = []
    for rows, field in _encrypted_columns():
        for pk in rows.values_list("pk", flat=True):
            try:
                rows.values_list(field).get(pk=pk)
            except WrongEncryptionKey:
                rows.filter(pk=pk).update(**{field: ""})
                forgotten.append(_describe(rows.filter(pk=pk), field))
    return forgotten


def _describe(row: Any, field: str) -> str:
    """Only the name is read, since the row's other secrets may be unreadable too."""
    meta = row.model._meta
    name = f" “{row.values_list('name', flat=True).get()}”" if hasattr(row.model, "name") else ""
    return f"{meta.get_field(field).verbose_name} of the {meta.verbose_name}{name}"


def _encrypted_columns() -> Iterator[tuple[Any, str]]:
    for model in apps.get_models():
        for field in model._meta.fields:
            if isinstance(field, EncryptedTextField):
                yield model._base_manager.all(), field.name
