"""How the files with the same headers were read before."""

from collections.abc import Mapping

from packages_app.imports import TARGETS, Table, guess_mapping
from packages_app.models import Layout

UNSEEN = "?"  # Marks a column that was empty when its layout was confirmed, so that nobody judged it.


def mapping_for(table: Table) -> dict[int, str]:
    saved = _saved_mapping(table)
    if not saved:
        return guess_mapping(table)
    used = {column: target for column, target in saved.items() if target in TARGETS}
    return dict(sorted((used | _newly_filled(table, saved)).items()))


def is_confirmed(table: Table) -> bool:
    """Whether a person has checked every column that `mapping_for` uses."""
    saved = _saved_mapping(table)
    return bool(saved) and not _newly_filled(table, saved)


def is_known_layout(table: Table) -> bool:
    return Layout.objects.filter(pk=table.fingerprint).exists()


def defaults_for(table: Table) -> dict[str, str]:
    return Layout.objects.filter(pk=table.fingerprint).values_list("defaults", flat=True).first() or {}


def remember_layout(table: Table, mapping: Mapping[int, str], defaults: Mapping[str, str]) -> bool:
    """Returns whether the layout is new."""
    if not table.header_row:  # Its layout is only a number of columns, which an unrelated file may share.
        return False
    earlier = _saved_mapping(table)
    empty = (column for column in range(len(table.headers)) if not table.examples(column))
    unseen = {column: UNSEEN for column in empty if earlier.get(column) != ""}
    saved = dict.fromkeys(range(len(table.headers)), "") | unseen | dict(mapping)
    return Layout.objects.update_or_create(pk=table.fingerprint, defaults={"mapping": saved, "defaults": defaults})[1]


def _saved_mapping(table: Table) -> dict[int, str]:
    saved = Layout.objects.filter(pk=table.fingerprint).values_list("mapping", flat=True).first() or {}
    return {int(column): target for column, target in saved.items()}


def _newly_filled(table: Table, saved: Mapping[int, str]) -> dict[int, str]:
    filled = {column for column, target in saved.items() if target == UNSEEN and table.examples(column)}
    guessed = guess_mapping(table) if filled else {}
    return {column: target for column, target in guessed.items() if column in filled and target not in saved.values()}
