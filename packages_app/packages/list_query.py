"""The package list's search, filters and sort, as its URL gives them."""

from dataclasses import dataclass
from datetime import date, datetime, time
from functools import reduce
from operator import attrgetter, or_
from typing import Any

from django import forms
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db.models import Q, QuerySet
from django.db.models.expressions import F, OrderBy
from django.db.models.functions import Length
from django.http import QueryDict
from django.utils import timezone

from labels.models import Status
from packages_app.models import Package
from packages_app.packages import latest, search
from packages_app.packages.filters import ListFilter, filter_packages
from packages_app.validation import clean_text

MAX_FOUND = 1000  # A search among more than `latest.MAX_READ` packages stops at this many.
MAX_PAGE = 10_000
READERS = {"shop": latest.of_shop, "carrier": latest.of_carrier}
SORT_COLUMNS: dict[str, list[Any]] = {
    "number": [Length("search_reference"), F("search_reference")],  # 99 before 100.
    "recipient": [F("search_name")],
    "carrier": [F("label__carrier"), F("label__service")],
    "cost": [F("label__price")],
    "weight": [F("weight_g")],
    "date": [F("created_at")],
}


@dataclass(frozen=True, slots=True)
class NumberedPage:
    packages: list[Package]
    previous: int | None
    next: int | None
    leaves_out_older: bool  # They might belong on this page.


def _day_field() -> forms.DateField:
    limits = [MinValueValidator(date(2000, 1, 1)), MaxValueValidator(date(2999, 12, 31))]
    return forms.DateField(required=False, validators=limits)


class ListQuery(forms.Form):
    """A value that cannot be read filters nothing, and the page shows it as unset."""

    q = forms.CharField(required=False)
    status = forms.ChoiceField(choices=ListFilter.choices + Status.choices, required=False)
    first_day = _day_field()
    last_day = _day_field()
    carrier = forms.CharField(required=False, max_length=100)
    shop = forms.CharField(required=False, max_length=30)
    sort = forms.ChoiceField(
        required=False, choices=[(sign + name, name) for name in SORT_COLUMNS for sign in ("", "-")]
    )
    before = forms.IntegerField(min_value=0, max_value=2**62, required=False)
    after = forms.IntegerField(min_value=0, max_value=2**62, required=False)
    page = forms.IntegerField(min_value=1, max_value=MAX_PAGE, required=False)

    def __init__(self, query: QueryDict) -> None:
        super().__init__(query)
        self.is_valid()
        values = self.cleaned_data
        self.text: str = clean_text(values.get("q", "")[:200])
        self.tab: str = values.get("status", "")
        self.sort_by: str = values.get("sort", "")
        self.chosen = {name: values[name] for name in ("first_day", "last_day", "carrier", "shop") if values.get(name)}
        self._carrier_and_shop = {name: values[name] for name in READERS if values.get(name)}

    def current_page(self) -> search.Page | NumberedPage:
        if self.chosen or self.sort_by:
            return self._numbered_page(self.cleaned_data.get("page") or 1)
        before, after = self.cleaned_data.get("before"), self.cleaned_data.get("after")
        return search.find(text=self.text, status=self.tab, before=before, after=after)

    def all_ids(self, limit: int) -> list[int]:
        """In the list's order, however old they are."""
        matching = self._in_days().filter(reduce(or_, search.matches(self.text)))
        return list(self._sorted(latest.having(matching, **self._carrier_and_shop))[:limit])

    def _numbered_page(self, number: int) -> NumberedPage:
        found, is_all = self._matching()
        start = (number - 1) * search.PAGE_SIZE
        ids = list(self._sorted(found)[start : start + search.PAGE_SIZE + 1])
        has_next = len(ids) > search.PAGE_SIZE
        return NumberedPage(
            search.load(ids[: search.PAGE_SIZE]),
            previous=number - 1 or None,
            next=number + 1 if has_next else None,
            leaves_out_older=not is_all and bool(self.sort_by or not has_next),
        )

    def _matching(self) -> tuple[QuerySet[Package], bool]:
        """The latest packages that match, and whether they are all. They are if any one filter is narrow."""
        has_days = bool(self.chosen.keys() & {"first_day", "last_day"})
        newest_first = self._in_days().order_by("-created_at" if has_days else "-pk")
        in_days = latest.among(newest_first)
        others = {name: READERS[name](value) for name, value in self._carrier_and_shop.items()}
        # Days come first, since choosing them is the way to older packages.
        choices = [in_days, *others.values()] if has_days else [*others.values(), in_days]
        best = max(choices, key=attrgetter("is_all"))
        if self.text and not best.is_all:
            newest = newest_first.values_list("pk", flat=True).first() if has_days else None
            found = search.matching_ids(self._in_days(), self.text, MAX_FOUND + 1, newest=newest)
            latest_found = Package.objects.filter(pk__in=found[:MAX_FOUND])
            return latest.having(latest_found, **self._carrier_and_shop), len(found) <= MAX_FOUND
        read: QuerySet[Package] = Package.objects.filter(best.condition)
        if best is not in_days and (has_days or self.tab):
            read = self._in_days(searching=True).filter(pk__in=read.values("pk"))
        unchecked = {name: self.chosen[name] for name, each in others.items() if each is not best}
        return latest.having(read, **unchecked).filter(search.has_text(self.text)), best.is_all

    def _in_days(self, *, searching: bool = False) -> QuerySet[Package]:
        days = Q()
        if first := self.chosen.get("first_day"):
            days &= Q(created_at__gte=timezone.make_aware(datetime.combine(first, time.min)))
        if last := self.chosen.get("last_day"):
            days &= Q(created_at__lte=timezone.make_aware(datetime.combine(last, time.max.replace(fold=1))))
        return filter_packages(self.tab, searching=bool(searching or self.text or days)).filter(days)

    def _sorted(self, packages: QuerySet[Package]) -> "QuerySet[Package, int]":
        keys = SORT_COLUMNS.get(self.sort_by.lstrip("-"), [])
        ordering = [OrderBy(key, descending=self.sort_by.startswith("-"), nulls_last=True) for key in keys]
        return packages.order_by(*ordering, "-pk").values_list("pk", flat=True)
