"""The list's search, filters and sort, as its URL gives them."""

from datetime import timedelta
from typing import Any

from django import forms
from django.db.models import Count, Q
from django.http import QueryDict
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from packages_app.models import Order, OrderStatus, OrderWord, Package
from packages_app.models.order import reference_key
from packages_app.models.search_word import ROWS_SCANNED_PER_HIT
from packages_app.packages import word_index

MAX_ID = 2**31 - 1
MIN_WORD_LENGTH = 2  # A single letter matches too many old orders to read.
MAX_OLDER_MATCHES = 500
SORT_COLUMNS = {
    "number": "match_reference",
    "age": "ordered_at",
    "ship_by": "ship_by",
    "source": "source",
    "recipient": "match_name",
    "weight": "weight_g",
    "box": "box_id",
    "service": "service",
}
ONLY = {
    "due": _("Due today or late"),
    "old": _("Older than two days"),
    "no_weight": _("No weight"),
    "combinable": _("Same customer as another order"),
    "warning": _("Changed after label was bought"),
}
OLD_AFTER = timedelta(days=2)


class OrderFilters(forms.Form):
    """A value that cannot be read filters nothing, and the page shows it as unset."""

    q = forms.CharField(required=False)
    only = forms.ChoiceField(required=False, choices=ONLY)
    source = forms.CharField(required=False, max_length=30)
    service = forms.CharField(required=False, max_length=100)
    box = forms.IntegerField(required=False, min_value=1, max_value=MAX_ID)
    provider = forms.IntegerField(required=False, min_value=1, max_value=MAX_ID)
    sender = forms.IntegerField(required=False, min_value=1, max_value=MAX_ID)
    sort = forms.ChoiceField(
        required=False, choices=[(sign + name, name) for name in SORT_COLUMNS for sign in ("", "-")]
    )

    def __init__(self, query: QueryDict) -> None:
        super().__init__(query)
        self.is_valid()
        self.chosen: dict[str, Any] = {name: value for name, value in self.cleaned_data.items() if value}
        self.sort_by: str = self.chosen.pop("sort", "")
        self.text: str = self.chosen.pop("q", "")[:200]

    @property
    def narrows(self) -> bool:
        return bool(self.text or self.chosen)

    def condition(self) -> Q:
        columns = {name: value for name, value in self.chosen.items() if name != "only"}
        words = word_index.typed_words(self.text)
        found = Q(*(Q(search_text__contains=word) for word in words))
        if self.text:
            same_number = Q(match_reference=reference_key(self.text))
            found = found | same_number if words else same_number
        return Q(**columns) & found & _only(self.chosen.get("only", ""))

    def found_by_index(self, before: int) -> list[int]:
        """Of the orders with a lower id: those with the searched number, and the latest with the searched words."""
        ids = Order.objects.filter(pk__lt=before).order_by("-pk").values_list("pk", flat=True)
        searches = [Q(match_reference=key)] if (key := reference_key(self.text)) else []
        if words := word_index.typed_words(self.text):
            has_words = Q(*(Q(search_text__contains=word) for word in words))
            latest = Q(pk__gte=before - MAX_OLDER_MATCHES * ROWS_SCANNED_PER_HIT) & has_words
            searches += [latest, Q(is_indexed=False) & has_words]
            long_words = [word for word in words if len(word) >= MIN_WORD_LENGTH]
            if long_words and ids.filter(latest)[:MAX_OLDER_MATCHES].count() < MAX_OLDER_MATCHES:
                searches.append(word_index.candidates(OrderWord, long_words) & has_words)
        return [pk for search in searches for pk in ids.filter(search)[:MAX_OLDER_MATCHES]]

    @property
    def is_descending(self) -> bool:
        return self.sort_by.startswith("-")

    @property
    def sort_column(self) -> str:
        """Empty unless one was chosen."""
        return SORT_COLUMNS.get(self.sort_by.lstrip("-"), "")


def _only(choice: str) -> Q:
    match choice:
        case "due":
            return Q(ship_by__lte=timezone.localdate())
        case "old":
            return Q(ordered_at__lt=timezone.now() - OLD_AFTER)
        case "no_weight":
            return Q(weight_g=None)
        case "combinable":
            is_open = Order.objects.filter(status=OrderStatus.OPEN, combined_into=None)
            customers = is_open.values("match_name", "match_street", "match_postcode").annotate(orders=Count("*"))
            return Q(match_name__in=customers.filter(orders__gt=1).values("match_name"), status=OrderStatus.OPEN)
        case "warning":
            return Q(pk__in=Package.objects.filter(warning__gt="").values("order"))
    return Q()
