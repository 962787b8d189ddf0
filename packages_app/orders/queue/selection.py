"""The orders that a person selected, as their page showed them.

A page carries the id and version of every order that matched when it was drawn, so "everything that matches" never
takes in an order that came later. A row that is redrawn carries its own, which replaces the page's.

To act on a selection, add a button with a `formaction` to `orders/queue/_selection_bar.html`, and decorate its view
with `with_selection`.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import IntEnum
from functools import wraps
from itertools import accumulate
from operator import sub
from typing import Self

from django.contrib import messages
from django.core import signing
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext as _
from pydantic_core import from_json, to_json

from packages_app.common.fields import whole_number
from packages_app.models import Order, OrderStatus

SALT = "orders.selection"


class _Serializer:
    """Writes and reads long lists of numbers several times sooner than `json`."""

    dumps, loads = staticmethod(to_json), staticmethod(from_json)


class Readiness(IntEnum):
    NOT_OPEN = 0
    HAS_PROBLEMS = 1
    READY = 2

    @classmethod
    def of(cls, order: Order) -> "Readiness":
        if order.status != OrderStatus.OPEN or order.erased_at or order.combined_into_id:
            return cls.NOT_OPEN
        return cls.HAS_PROBLEMS if order.problem_fields else cls.READY


@dataclass(frozen=True)
class Selection:
    """Three lists in the order of the ids, since an object for each of 50,000 orders would slow the page."""

    ids: list[int]
    versions: list[int]
    readiness: list[int]

    @classmethod
    def of_one(cls, order: Order) -> Self:
        return cls([order.pk], [order.version], [Readiness.of(order)])

    @classmethod
    def from_tokens(cls, tokens: Iterable[str]) -> "Selection":
        """Raises `BadSignature` for a page that this site did not draw."""
        shown = cls([], [], [])
        for token in tokens:
            gaps, versions, readiness = signing.Signer(salt=SALT).unsign_object(token, _Serializer)
            shown.ids.extend(accumulate(gaps))
            shown.versions.extend(versions)
            shown.readiness.extend(readiness)
        return shown.at(places_by_id(shown.ids, range(len(shown))))

    def at(self, places: list[int]) -> "Selection":
        return Selection(*([column[place] for place in places] for column in (self.ids, self.versions, self.readiness)))

    def ticked_in(self, data: QueryDict) -> "Selection":
        if "everything" in data:
            return self
        values = data.getlist("order") + (data.getlist("on_page") if "whole_page" in data else [])
        ticked = {whole_number(text) for value in values for text in value.split(",")}
        return self.at([place for place, pk in enumerate(self.ids) if pk in ticked])

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def token(self) -> str:
        """The gaps between ids are nearly all alike, so they compress to very little."""
        gaps = list(map(sub, self.ids, [0, *self.ids]))
        return signing.Signer(salt=SALT).sign_object([gaps, self.versions, self.readiness], _Serializer, compress=True)

    @property
    def versions_to_buy(self) -> dict[int, int]:
        """By id, of the orders that were open and had no problem."""
        shown, ready = zip(self.ids, self.versions, self.readiness, strict=True), Readiness.READY.value
        return {pk: version for pk, version, readiness in shown if readiness == ready}

    @property
    def counts(self) -> "SelectionCounts":
        return SelectionCounts(*(self.readiness.count(each.value) for each in Readiness))


def places_by_id(ids: list[int], places: Iterable[int]) -> list[int]:
    """Those places in `ids`, from the lowest id to the highest. An id that comes again keeps its last place."""
    return sorted({ids[place]: place for place in places}.values(), key=ids.__getitem__)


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
