"""Filling and reading the word index."""

import time
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from django.db import connection, transaction
from django.db.models import Q, QuerySet

from labels.chunking import chunked_for_writing
from packages_app.models import OrderWord, Package, PackageWord
from packages_app.models.package import search_key, starts_with

WordTable = type[PackageWord] | type[OrderWord]
MAX_SEARCH_WORDS = 6
MAX_LISTED_HITS = 5000
ROWS_PER_TRANSACTION = 100
ROWS_PER_ROUND = 10_000
SECONDS_PER_RUN = 30


def typed_words(text: str) -> list[str]:
    return [word for word in map(search_key, text.split()[:MAX_SEARCH_WORDS]) if word]


def candidates(table: WordTable, words: Sequence[str]) -> Q:
    """The indexed rows that have the rarest of the words. The caller checks them for the others."""
    owners = [table.objects.filter(starts_with("word", word)).values_list("owner", flat=True) for word in words]
    hits = min((list(each[: MAX_LISTED_HITS + 1]) for each in owners), key=len)
    if len(hits) <= MAX_LISTED_HITS:  # Given the ids, no planner prefers to read the whole table.
        return Q(pk__in=hits)
    return Q(*(Q(pk__in=each) for each in owners))


def catch_up(rows: QuerySet[Any], table: WordTable, words_of: Callable[[Any], Iterable[str]]) -> None:
    """Index the rows that are new or changed, for a limited time. A locked row waits for the next run."""
    waiting, deadline = rows.filter(is_indexed=False), time.monotonic() + SECONDS_PER_RUN
    last = 0
    while ids := list(waiting.filter(pk__gt=last).order_by("pk").values_list("pk", flat=True)[:ROWS_PER_ROUND]):
        for chunk in chunked_for_writing(ids, ROWS_PER_TRANSACTION):
            with transaction.atomic():
                _index(
                    list(waiting.filter(pk__in=chunk).select_for_update(no_key=True, skip_locked=True)), table, words_of
                )
            if time.monotonic() > deadline:
                return
        last = ids[-1]


def _index(rows: list[Any], table: Any, words_of: Callable[[Any], Iterable[str]]) -> None:
    ids = [row.pk for row in rows]
    table.objects.filter(owner__in=ids).delete()
    with connection.cursor() as cursor:  # A model instance for each word would take longer than storing the row did.
        insert = f"INSERT INTO {table._meta.db_table} (owner_id, word) VALUES (%s, %s)"
        cursor.executemany(insert, [(row.pk, word) for row in rows for word in words_of(row)])
    table.owner.field.related_model.objects.filter(pk__in=ids).update(is_indexed=True)


def index_packages() -> None:
    catch_up(Package.objects.only("search_text"), PackageWord, lambda package: package.search_text.split())
