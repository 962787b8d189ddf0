"""Running the provider's address check on orders, and keeping its answers. An answer never stops a purchase."""

import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from django.db import transaction
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from labels.chunking import chunked
from labels.models import Provider
from labels.shipment import Address
from packages_app.models import Order
from packages_app.models.address_check import LOCATION_FIELDS, AddressCheck, location_key
from packages_app.models.order import IN_QUEUE
from packages_app.orders import actions
from packages_app.orders.resolving.checking import check
from packages_app.orders.resolving.resolver import Resolver
from packages_app.orders.updating import locked
from packages_app.packages.address_check import ask, checks_addresses, interpret
from packages_app.packages.locking import lock_references

TIME_LIMIT_S = 6  # No call starts after this, and one that has started ends within the deadline of a read.
MOST_AT_ONCE = 8
ORDERS_PER_QUERY = 200
LOCATION_PATHS = {f"recipient.{name}" for name in (*LOCATION_FIELDS, "country")}


@dataclass(slots=True)
class CheckSummary:
    confirmed: int = 0
    doubtful: int = 0  # The provider suggests a correction, or does not know the address.
    invalid: int = 0
    not_offered: int = 0
    left: int = 0  # There was no answer, or no time to ask.

    def count(self, result: AddressCheck) -> None:
        if result.deliverable and not result.changes:
            self.confirmed += 1
        else:
            self.doubtful += 1

    @property
    def message(self) -> str:
        sentences = (
            (self.confirmed, ngettext("%s address is confirmed.", "%s addresses are confirmed.", self.confirmed)),
            (self.doubtful, ngettext("%s address needs a look.", "%s addresses need a look.", self.doubtful)),
            (
                self.invalid,
                ngettext(
                    "%s address has a problem to fix first.", "%s addresses have problems to fix first.", self.invalid
                ),
            ),
            (
                self.not_offered,
                ngettext(
                    "The provider offers no check for %s address.",
                    "The provider offers no check for %s addresses.",
                    self.not_offered,
                ),
            ),
            (
                self.left,
                ngettext(
                    "%s address is not checked yet. Check again in a moment.",
                    "%s addresses are not checked yet. Check again in a moment.",
                    self.left,
                ),
            ),
        )
        return " ".join(text % count for count, text in sentences if count) or _(
            "None of these orders is waiting to ship."
        )


def check_addresses(order_ids: Sequence[int], time_limit_s: float = TIME_LIMIT_S) -> CheckSummary:
    """Ask each order's own provider, outside any transaction. Calling it again goes on where it stopped."""
    give_up_at = time.monotonic() + time_limit_s
    summary, resolver, silent = CheckSummary(), Resolver(), set[Provider]()
    for ids in chunked(order_ids, ORDERS_PER_QUERY):
        if time.monotonic() >= give_up_at:
            summary.left += len(ids)
            continue
        for provider, unchecked in _unchecked(ids, resolver, summary).items():
            for wave in chunked(unchecked, min(provider.max_concurrency, MOST_AT_ONCE)):
                if provider in silent or time.monotonic() >= give_up_at:
                    summary.left += len(wave)
                elif not _check_wave(wave, provider, summary):
                    silent.add(provider)
    return summary


def _unchecked(
    ids: list[int], resolver: Resolver, summary: CheckSummary
) -> dict[Provider, list[tuple[Order, Address]]]:
    """The orders to ask about, with their cleaned addresses. The others are counted."""
    orders = Order.objects.filter(pk__in=ids, status__in=IN_QUEUE, combined_into=None, erased_at=None).order_by("pk")
    found = defaultdict(list)
    for checked in check(list(orders), resolver):
        order, provider = checked.resolved.order, checked.resolved.provider
        if earlier := order.current_address_check:
            summary.count(earlier)
        elif not checks_addresses(provider):
            summary.not_offered += 1
        elif LOCATION_PATHS & checked.problems.keys():
            summary.invalid += 1
        else:
            found[provider].append((order, checked.shipments[0].recipient))
    return found


def _check_wave(wave: list[tuple[Order, Address]], provider: Provider, summary: CheckSummary) -> bool:
    """Returns whether the provider answered at all."""
    answers = ask([address for _order, address in wave], provider)
    for (order, address), answer in zip(wave, answers, strict=True):
        if answer.refusal:
            summary.not_offered += 1
        elif answer.value is None:
            summary.left += 1
        else:
            advice = interpret(address, answer.value)
            result = AddressCheck(
                location=location_key(order.details.recipient),
                provider=provider.name,
                deliverable=advice.deliverable,
                remarks=advice.remarks,
                changes=advice.changes,
                residential=advice.residential,
            )
            # A price that was quoted before took an address with no company for a home.
            repriced = {"quote": None} if result.residential == bool(address.company) else {}
            Order.objects.filter(pk=order.pk, erased_at=None).update(address_check=result, **repriced)
            summary.count(result)
    return any(answer.value or answer.refusal for answer in answers)


@transaction.atomic
def use_suggestion(order_id: int) -> int:
    """Returns 0 if the address has changed since it was checked, or can no longer be edited."""
    lock_references(exclusive=True)
    [order] = locked(Order.objects.filter(pk=order_id))
    result, address = order.current_address_check, order.details.recipient
    if result is None or not result.changes:
        return 0
    edits = {f"recipient.{name}": text for name, text in result.changes.items() if text != getattr(address, name)}
    if count := actions.edit([order_id], dict(edits)):
        followed = replace(result, location=location_key(replace(address, **result.changes)), changes={})
        Order.objects.filter(pk=order_id).update(address_check=followed)
    return count
