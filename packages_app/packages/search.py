"""Finding and paging packages. Every query here runs on an index."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from operator import or_

from django.db.models import Max, Q, QuerySet
from django.db.models.functions import Left
from django.db.models.lookups import Exact

from labels.models import Label
from packages_app.models import Package
from packages_app.models.package import TICKET_PREFIX, number_key, search_key, starts_with
from packages_app.packages.filters import filter_packages
from packages_app.packages.reshipping import reshipped_as

PAGE_SIZE = 50
SCAN_WINDOW = 3000
COLUMNS = ("search_reference", "search_name", "search_surname", "search_company", "search_postcode")
TICKET = re.compile(rf"(?:{TICKET_PREFIX}|#)?([0-9]{{1,15}})", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Page:
    packages: list[Package]
    older_than: int | None  # Where the next page starts, if there is one.
    newer_than: int | None


def find(*, text: str = "", status: str = "", before: int | None = None, after: int | None = None) -> Page:
    """A page of packages, newest first, that ends just above `after` or starts just below `before`."""
    scope = filter_packages(status, searching=bool(text))
    if after is not None:
        scope = scope.filter(pk__gt=after)
    elif before is not None:
        scope = scope.filter(pk__lt=before)
    backwards = after is not None

    ordered = scope.order_by("pk" if backwards else "-pk").values_list("pk", flat=True)
    found = set(_matches_in_window(ordered, text, before, after)) if text else set()
    # One query for each column: joined by OR, they can make the planner scan the whole table.
    for match in matches(text) if len(found) <= PAGE_SIZE else ():
        found.update(ordered.filter(match)[: PAGE_SIZE + 1])
    ids = sorted(found, reverse=not backwards)[:PAGE_SIZE]
    packages = list(Package.objects.with_label().filter(pk__in=ids).order_by("-pk"))
    if not packages:
        return Page([], None, None)
    more = len(found) > PAGE_SIZE
    return Page(
        packages,
        older_than=packages[-1].pk if backwards or more else None,
        newer_than=packages[0].pk if (more if backwards else before is not None) else None,
    )


def _matches_in_window(ids: QuerySet[Package, int], text: str, before: int | None, after: int | None) -> list[int]:
    """Scan the next ids first. For a common text that fills the page, where the index would return every match."""
    if after is not None:
        window = ids.filter(pk__lte=after + SCAN_WINDOW)
    else:
        window = ids.filter(pk__gte=(before or Package.objects.aggregate(last=Max("pk"))["last"] or 0) - SCAN_WINDOW)
    any_match = reduce(or_, matches(text, lambda column, key: Q(Exact(Left(column, len(key)), key))))
    return list(window.filter(any_match)[: PAGE_SIZE + 1])


def find_by_ticket(text: str) -> Package | None:
    """Matches only a whole ticket code, since a bare number could also be a reference.

    A ticket stays on its box, so that of a reshipped package gives its replacement.
    """
    ticket = TICKET.fullmatch(text)
    package = Package.objects.filter(pk=int(ticket[1])).first() if ticket else None
    if package is None or package.ticket_code != text.upper():
        return None
    return reshipped_as(package) or package


def matches(text: str, starts_with: Callable[[str, str], Q] = starts_with) -> list[Q]:
    if not text:
        return [Q()]
    compact = text.replace(" ", "")
    labels: QuerySet[Label] = Label.objects.filter(tracking_number__in={text, compact, compact.upper()})
    matches = [Q(label__in=labels.values("pk"))]
    if ticket := TICKET.fullmatch(compact):
        matches.append(Q(pk=int(ticket[1])))
    if key := search_key(text):
        matches += [starts_with(column, key) for column in COLUMNS]
    if key.isdecimal() and (number := number_key(key)):
        matches.append(starts_with("search_number", number))
    return matches
