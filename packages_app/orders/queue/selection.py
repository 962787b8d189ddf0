"""The orders that a person selected, as their page showed them.

A page carries the id and version of every order that matched when it was drawn, so "everything that matches" never
takes in an order that came later. A row that is redrawn carries its own, which replaces the page's.

To act on a selection, add a button with a `formaction` to `orders/queue/_selection_bar.html`, and decorate its view
with `with_selection`.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property, wraps
from itertools import accumulate, chain
from operator import itemgetter, sub
from typing import Self

from django.contrib import messages
from django.core import signing
from django.db.models import Case, Field, QuerySet, When
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext as _

from packages_app.common.fields import whole_number
from packages_app.models import Order, OrderStatus

SALT = "orders.selection"


class Readiness(IntEnum):
    NOT_OPEN = 0
    HAS_PROBLEMS = 1
    READY = 2

    @classmethod
    def of(cls, order: Order) -> "Readiness":
        if order.status != OrderStatus.OPEN or order.erased_at or order.combined_into_id:
            return cls.NOT_OPEN
        return cls.HAS_PROBLEMS if order.problem_fields else cls.READY


READINESS = Case(
    When(status=OrderStatus.OPEN, erased_at=None, problem_fields="", then=Readiness.READY.value),
    When(status=OrderStatus.OPEN, erased_at=None, then=Readiness.HAS_PROBLEMS.value),
    default=Readiness.NOT_OPEN.value,
    output_field=Field(),  # For an IntegerField, Django would convert every row in Python.
)
Shown = tuple[int, int, int]  # An order's id, version and readiness. A plain tuple, since a page may hold 50,000.


@dataclass(frozen=True)
class Selection:
    shown: list[Shown]  # Ordered by id.

    @classmethod
    def of_all(cls, parts: Iterable[QuerySet[Order]]) -> Self:
        """An order that changes status between two parts' queries is in both."""
        rows = chain.from_iterable(part.values_list("pk", "version", READINESS) for part in parts)
        return cls(sorted({row[0]: row for row in rows}.values()))

    @classmethod
    def of_one(cls, order: Order) -> Self:
        return cls([(order.pk, order.version, Readiness.of(order))])

    @classmethod
    def from_tokens(cls, tokens: Iterable[str]) -> Self:
        """Raises `BadSignature` for a page that this site did not draw."""
        latest: dict[int, Shown] = {}
        for token in tokens:
            gaps, versions, readiness = signing.Signer(salt=SALT).unsign_object(token)
            latest |= {each[0]: each for each in zip(accumulate(gaps), versions, readiness, strict=True)}
        return cls(sorted(latest.values()))

    def ticked_in(self, data: QueryDict) -> "Selection":
        if "everything" in data:
            return self
        values = data.getlist("order") + (data.getlist("on_page") if "whole_page" in data else [])
        ticked = {whole_number(text) for value in values for text in value.split(",")}
        return Selection([each for each in self.shown if each[0] in ticked])

    def __len__(self) -> int:
        return len(self.shown)

    @property
    def token(self) -> str:
        """The gaps between ids are nearly all alike, so they compress to very little."""
        ids = self.ids
        columns = list(map(sub, ids, [0, *ids])), self._column(1), self._column(2)
        return signing.Signer(salt=SALT).sign_object(columns, compress=True)

    @cached_property
    def ids(self) -> list[int]:
        return self._column(0)

    @property
    def versions_to_buy(self) -> dict[int, int]:
        """By id, of the orders that were open and had no problem."""
        ready = Readiness.READY.value
        return {pk: version for pk, version, readiness in self.shown if readiness == ready}

    @property
    def counts(self) -> "SelectionCounts":
        readiness = self._column(2)
        return SelectionCounts(*(readiness.count(each.value) for each in Readiness))

    def _column(self, place: int) -> list[int]:
        return list(map(itemgetter(place), self.shown))


@dataclass(frozen=True, slots=True)
class SelectionCounts:
    not_open: int
    with_problems: int
    ready: int


def list_url(request: HttpRequest) -> str:
    """The list that the form was sent from."""
    url = request.POST.get("next", "")
    return url if url.startswith("/") and url_has_allowed_host_and_scheme(url, None) else reverse("orders:list")


def with_selection(view: Callable[[HttpRequest, Selection], HttpResponse]) -> Callable[[HttpRequest], HttpResponse]:
    """Passes the view a selection that is not empty, or else goes back to the list and says why."""

    @wraps(view)
    def wrapper(request: HttpRequest) -> HttpResponse:
        if request.method != "POST":  # Signing in again leads here with a GET.
            return redirect("orders:list")
        try:
            selection = Selection.from_tokens(request.POST.getlist("shown")).ticked_in(request.POST)
        except signing.BadSignature:
            messages.warning(request, _("That page was out of date, so nothing was done. Try again."))
            return redirect(list_url(request))
        if not selection:
            messages.warning(request, _("Select some orders first."))
            return redirect(list_url(request))
        return view(request, selection)

    return wrapper
