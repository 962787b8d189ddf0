"""What a customer is owed. An order exists before any money is spent, and is bought once."""

import re
from collections.abc import Iterable

from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from labels.models.fields import TypedJSONField
from labels.models.wide_model import WideModel
from labels.money import Money
from labels.options import ShipmentOptions
from labels.shipment import Address
from packages_app.models.address_check import AddressCheck, location_key
from packages_app.models.order_details import OrderDetails
from packages_app.models.package import SEARCH_KEY_LENGTH, search_key
from packages_app.validation.text import clean_text, folded, without_thousands_separators

MAX_REFERENCE_LENGTH = 100
MAX_SEARCH_TEXT_LENGTH = 1000
CODE_PREFIX = "SLIP"  # Shops number their orders ORD…, SO… and the like, so this is none of those.
ORDER_CODE = re.compile(CODE_PREFIX + "([0-9]{6,15})")
FILE, API = "file", "api"  # Values of `Order.source`.
UNREFERENCED = Q(match_reference__lte="")  # With `=`, a planner would read all such orders by the reference's index.


class OrderStatus(models.TextChoices):
    OPEN = "open", pgettext_lazy("order status", "Open")
    ON_HOLD = "on_hold", pgettext_lazy("order status", "On hold")
    LABELLED = "labelled", pgettext_lazy("order status", "Labeled")
    SHIPPED = "shipped", pgettext_lazy("order status", "Shipped")
    CANCELLED = "cancelled", pgettext_lazy("order status", "Cancelled")


IN_QUEUE = [OrderStatus.OPEN, OrderStatus.ON_HOLD]


class OrderReason(models.TextChoices):
    """Why an order is on hold, cancelled, or shipped without a label of ours."""

    PERSON = "person", _("Set by hand")
    RULE = "rule", _("Held by a rule")
    UNPAID = "unpaid", _("Unpaid")
    HIGH_RISK = "high_risk", _("High risk")
    HELD_AT_SOURCE = "held", _("On hold in the shop")
    POSSIBLE_DUPLICATE = "possible_duplicate", _("Possible duplicate")
    REFERENCE_TAKEN = "reference_taken", _("Number already used")
    LOST_IN_RESTORE = "lost_in_restore", _("May have a label from before the restore")
    LABEL_VOIDED = "label_voided", _("Its label was voided")
    LABEL_CANCELLED = "label_cancelled", _("Its label was cancelled")
    REINSTATED = "reinstated", _("Was cancelled or shipped earlier")
    CANCELLED_AT_SOURCE = "cancelled", _("Cancelled in the shop")
    SHIPPED_AT_SOURCE = "shipped", _("Shipped in the shop")
    NOTHING_TO_SHIP = "nothing_to_ship", _("Nothing to ship")


def has_packages(status: str, reason: str) -> bool:
    """Whether an order's labels are bought or on their way, so that only its packages can still change."""
    return status == OrderStatus.LABELLED or (status == OrderStatus.SHIPPED and not reason)


def reference_key(reference: str) -> str:
    """Spreadsheets and exports change a reference's case, its `#`, its leading zeros and its thousands separators."""
    bare = without_thousands_separators(clean_text(reference).casefold().lstrip("# "))
    return (bare.lstrip("0") or bare[:1])[:MAX_REFERENCE_LENGTH]


def customer_key(address: Address) -> tuple[str, str, str]:
    """Name, street and postcode, without the differences that saving a file again can make."""
    street = search_key(f"{address.street1}{address.number}")
    return search_key(address.name or address.company), street, search_key(address.postal_code).lstrip("0")


def search_words(texts: Iterable[str]) -> str:
    return " ".join(filter(None, map(folded, texts)))[:MAX_SEARCH_TEXT_LENGTH]


def gift_message_of(orders: Iterable["Order"]) -> str:
    """Of orders that share a box."""
    return "\n".join(dict.fromkeys(filter(None, (order.details.gift_message for order in orders))))


def _key_column() -> "models.CharField[str, str]":
    return models.CharField(max_length=SEARCH_KEY_LENGTH, editable=False)


class Order(WideModel):
    source = models.CharField(max_length=30, help_text="Where it came from.")
    source_key = models.CharField(max_length=200, blank=True, help_text="An id from its source that is never reused.")
    source_state = models.CharField(max_length=20, help_text="Whether the source wants it shipped.")
    source_details = TypedJSONField(OrderDetails, omit_defaults=True, help_text="What the source last said.")
    edits = models.JSONField(default=dict, blank=True, help_text="What people changed, by path.")
    conflicts = models.JSONField(default=list, blank=True, help_text="The edited paths that the source then changed.")
    former_addresses = models.JSONField(default=list, blank=True, help_text="Digests of those its source replaced.")
    overridden = models.JSONField(default=list, blank=True, help_text="The holds that a person released.")

    # Its identity as first imported, which later changes leave alone.
    match_reference = models.CharField(max_length=MAX_REFERENCE_LENGTH, editable=False)
    match_name = _key_column()
    match_street = _key_column()
    match_postcode = _key_column()
    allow_duplicate = models.BooleanField(default=False, help_text="It is known to repeat no other order.")

    status = models.CharField(max_length=20, choices=OrderStatus, default=OrderStatus.OPEN)
    reason = models.CharField(max_length=20, choices=OrderReason, blank=True)
    reason_note = models.CharField(max_length=200, blank=True, help_text="Such as the rule's name.")
    combined_into = models.ForeignKey(
        "self", null=True, blank=True, on_delete=models.PROTECT, related_name="combined", db_index=False
    )

    # Worked out from its details, products and rules, so that the list can filter and sort by them.
    reference = models.CharField(max_length=MAX_REFERENCE_LENGTH, blank=True)
    weight_g = models.PositiveIntegerField("weight (g)", null=True)
    service = models.CharField(max_length=100, blank=True)
    box = models.ForeignKey("BoxPreset", null=True, on_delete=models.SET_NULL, related_name="+", db_index=False)
    box_weight_g = models.PositiveIntegerField(null=True, help_text="Of the empty box, which may be edited later.")
    provider = models.ForeignKey(
        "labels.Provider", null=True, on_delete=models.SET_NULL, related_name="+", db_index=False
    )
    sender = models.ForeignKey("Sender", null=True, on_delete=models.SET_NULL, related_name="+", db_index=False)
    ordered_at = models.DateTimeField(default=timezone.now)
    ship_by = models.DateField(null=True)
    problem_fields = models.TextField(blank=True, help_text="Separated by spaces. Messages are worded when shown.")
    search_text = models.TextField(blank=True, editable=False)
    is_indexed = models.BooleanField(default=False, db_default=False, editable=False)

    address_check = TypedJSONField(AddressCheck, null=True, blank=True, help_text="What a provider last said.")
    options = TypedJSONField(ShipmentOptions, null=True, blank=True, help_text="Those that it would be bought with.")
    quote = TypedJSONField(Money, null=True, blank=True, help_text="Its latest quoted price.")
    version = models.PositiveIntegerField(default=1, help_text="Goes up whenever what would be bought changes.")
    follow_up_at = models.DateTimeField(null=True, help_text="When to compare it with its rules or its packages again.")
    changed_since_label = models.BooleanField(default=False, help_text="Its packages have yet to follow its source.")
    created_at = models.DateTimeField(default=timezone.now)
    erased_at = models.DateTimeField("erased", null=True)

    class Meta:
        indexes = [
            models.Index(name="order_status", fields=["status", "id"]),
            models.Index(name="order_with_problems", fields=["status", "id"], condition=Q(problem_fields__gt="")),
            # Holds all that the Orders list counts, filters and sorts by, so that its pass need not read the orders.
            models.Index(
                name="order_without_problems",
                fields=[
                    *("status", "problem_fields", "combined_into", "id", "version", "erased_at", "ordered_at"),
                    *("ship_by", "weight_g", "box", "provider", "sender", "source", "service"),
                    *("match_reference", "match_name"),
                ],
                condition=Q(status=OrderStatus.OPEN, problem_fields=""),
            ),
            models.Index(name="order_source", fields=["source", "status", "id"]),
            models.Index(name="order_match_reference", fields=["match_reference"]),
            models.Index(name="order_match_name", fields=["match_name", "created_at"]),
            models.Index(name="order_unreferenced", fields=["match_name", "created_at"], condition=UNREFERENCED),
            models.Index(name="order_combined", fields=["combined_into"], condition=Q(combined_into__isnull=False)),
            models.Index(name="order_unindexed", fields=["id"], condition=Q(is_indexed=False)),
            models.Index(name="order_erasable", fields=["created_at"], condition=Q(erased_at=None)),
            models.Index(name="order_follow_up", fields=["follow_up_at"], condition=Q(follow_up_at__isnull=False)),
        ]
        constraints = [
            models.UniqueConstraint(
                name="order_one_per_source_key", fields=["source_key"], condition=Q(source_key__gt="")
            )
        ]

    def __str__(self) -> str:
        return self.reference or f"Order {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("orders:detail", args=[self.pk])

    @property
    def code(self) -> str:
        """What its barcode holds. Its reference may be missing, or be another shop's too."""
        return f"{CODE_PREFIX}{self.pk:06}"

    @property
    def lead(self) -> "Order":
        """The order whose box it goes in."""
        return self.combined_into or self

    @property
    def details(self) -> OrderDetails:
        details: OrderDetails = self.source_details.with_edits(self.edits)
        return details

    @property
    def current_address_check(self) -> AddressCheck | None:
        """None once the address has changed."""
        result: AddressCheck | None = self.address_check
        return result if result and result.location == location_key(self.details.recipient) else None

    @property
    def first_customer_key(self) -> tuple[str, str, str]:
        return self.match_name, self.match_street, self.match_postcode

    @property
    def has_packages(self) -> bool:
        return has_packages(self.status, self.reason)

    def identify_as(self, details: OrderDetails) -> None:
        self.match_reference = reference_key(details.reference)
        self.match_name, self.match_street, self.match_postcode = customer_key(details.recipient)

    def raise_version(self) -> None:
        """Call when what would be bought has changed. No page that showed it before can buy it, at its old price."""
        self.version += 1
        self.quote = None

    def set_status(self, status: OrderStatus, reason: str = "", note: str = "") -> None:
        self.status, self.reason, self.reason_note = status, reason, note[:200]
