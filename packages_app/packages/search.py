"""Finding and paging packages. Every query here runs on an index."""

import re
from dataclasses import dataclass
from functools import reduce
from operator import or_

from django.db.models import Max, Q, QuerySet

from labels.models import Label
from packages_app.common.views import PAGE_SIZE
from packages_app.models import Package, PackageWord
from packages_app.models.package import TICKET_PREFIX, number_key, search_key, starts_with
from packages_app.models.search_word import ROWS_SCANNED_PER_HIT
from packages_app.packages.filters import filter_packages
from packages_app.packages.reshipping import reshipped_as
from packages_app.packages.word_index import candidates, typed_words

MAX_SAME_NUMBER = 3000
MAX_EXACT = 10
TICKET = re.compile(rf"(?:{TICKET_PREFIX}|#)?([0-9]{{1,15}})", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Page:
    packages: list[Package]
    older_than: int | None  # Where the next page starts, if there is one.
    newer_than: int | None


def find(*, text: str = "", status: str = "", before: int | None = None, after: int | None = None) -> Page:
    """A page of packages, newest first, that ends just above `after` or starts just below `before`."""
    scope = filter_packages(status, searching=bool(text))
    exact = _with_number(scope, text)
    scope, backwards = scope.exclude(pk__in=exact), after is not None
    found = matching_ids(scope, text, PAGE_SIZE + 1, before=before, after=after)
    ids, more = sorted(found[:PAGE_SIZE], reverse=True), len(found) > PAGE_SIZE
    is_first_page = not more if backwards else before is None
    return Page(
        load([*exact, *ids] if is_first_page else ids),
        older_than=ids[-1] if ids and (backwards or more) else None,
        newer_than=ids[0] if ids and not is_first_page else None,
    )


def load(ids: list[int]) -> list[Package]:
    packages = Package.objects.with_label().in_bulk(ids)
    return [packages[pk] for pk in ids if pk in packages]


def _with_number(scope: QuerySet[Package], text: str) -> list[int]:
    """Those with exactly this number lead the list, or newer ones that only contain it would bury them."""
    if not (key := search_key(text)):
        return []
    number = number_key(key) if key.isdecimal() else ""
    same = Package.objects.filter(Q(search_number=number) if number else Q(search_reference=key))
    ids = list(same.values_list("pk", flat=True)[:MAX_SAME_NUMBER])
    return list(scope.filter(pk__in=ids).order_by("-pk").values_list("pk", flat=True)[:MAX_EXACT])


def matching_ids(
    scope: QuerySet[Package],
    text: str,
    limit: int,
    *,
    before: int | None = None,
    after: int | None = None,
    newest: int | None = None,
) -> list[int]:
    """The next matches: downward from `before` or from the newest, or upward from `after`.

    `newest` is about the highest id in the scope, if that is known to be old.
    """
    if after is not None:
        scope = scope.filter(pk__gt=after).order_by("pk")
    else:
        scope = scope.filter(Q() if before is None else Q(pk__lt=before)).order_by("-pk")
    ids, found = scope.values_list("pk", flat=True), set[int]()
    # A common text fills the page from the next rows, where the index would return every match.
    if spellings := _spellings(text):
        rows = limit * ROWS_SCANNED_PER_HIT
        if after is not None:
            window = Q(pk__lte=after + rows)
        else:
            start = before or newest or Package.objects.aggregate(last=Max("pk", default=0))["last"]
            window = Q(pk__range=(start - rows, start + rows))
        found.update(ids.filter(window, reduce(or_, map(_has_words, spellings)))[:limit])
    # One query for each kind of match: joined by OR, they can make the planner scan the whole table.
    for match in matches(text) if len(found) < limit else _code_matches(text):
        found.update(ids.filter(match)[:limit])
    return sorted(found, reverse=after is None)[:limit]


def find_by_ticket(text: str) -> Package | None:
    """Matches only a whole ticket code, since a bare number could also be a reference.

    A ticket stays on its box, so that of a reshipped package gives its replacement.
    """
    ticket = TICKET.fullmatch(text)
    package = Package.objects.filter(pk=int(ticket[1])).first() if ticket else None
    if package is None or package.ticket_code != text.upper():
        return None
    return reshipped_as(package) or package


def matches(text: str) -> list[Q]:
    if not text:
        return [Q()]
    found = _code_matches(text)
    for words in _spellings(text):
        found += [_has_words(words) & rows for rows in (candidates(PackageWord, words), Q(is_indexed=False))]
    if key := search_key(text):  # An erased package has no words, and keeps its reference.
        found.append(starts_with("search_reference", key))
    return found


def has_text(text: str) -> Q:
    """What `matches` finds, for rows that are few enough to be read one by one."""
    if not text:
        return Q()
    found = [*_code_matches(text), *map(_has_words, _spellings(text))]
    if key := search_key(text):
        found.append(starts_with("search_reference", key))
    return reduce(or_, found)


def _code_matches(text: str) -> list[Q]:
    compact = text.replace(" ", "")
    labels: QuerySet[Label] = Label.objects.filter(tracking_number__in={text, compact, compact.upper()})
    ticket = TICKET.fullmatch(compact)
    return [Q(label__in=labels.values("pk")), *([Q(pk=int(ticket[1]))] if ticket else [])]


def _spellings(text: str) -> list[list[str]]:
    """The words as typed, and run together, as a postcode or a reference may be stored."""
    words = typed_words(text)
    return [words, [search_key(text)]] if len(words) > 1 else [words] if words else []


def _has_words(words: list[str]) -> Q:
    return Q(*(Q(search_text__contains=f" {word}") for word in words))
