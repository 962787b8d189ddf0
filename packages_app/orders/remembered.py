"""How the files with the same headers were read before."""

from collections.abc import Mapping

from packages_app.imports import Table, guess_mapping
from packages_app.models import Layout


def mapping_for(table: Table) -> dict[int, str]:
    saved = Layout.objects.filter(pk=table.fingerprint).values_list("mapping", flat=True).first()
    return {int(column): target for column, target in saved.items()} if saved else guess_mapping(table)


def is_known_layout(table: Table) -> bool:
    return Layout.objects.filter(pk=table.fingerprint).exists()


def defaults_for(table: Table) -> dict[str, str]:
    return Layout.objects.filter(pk=table.fingerprint).values_list("defaults", flat=True).first() or {}


def remember_layout(table: Table, mapping: Mapping[int, str], defaults: Mapping[str, str]) -> None:
    # Without headers, a layout is only a number of columns, which an unrelated file may share.
    if table.header_row:
        corrected = None if mapping == guess_mapping(table) else mapping
        Layout.objects.update_or_create(pk=table.fingerprint, defaults={"mapping": corrected, "defaults": defaults})
