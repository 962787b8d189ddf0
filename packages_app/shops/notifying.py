"""Telling a shop an order's tracking numbers, so that its buyer hears of each once.

No shop takes an idempotency key. So each run first reads the order and what its buyer has been told, and after a write
whose result is unclear, the shop's "not there" counts only once `settle_s` has really passed.
"""

import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from typing import Any

from django.db import close_old_connections, connection
from django.db.models import Case, DateTimeField, Q, QuerySet, Subquery, Value, When
from django.db.models.functions import Coalesce
from django.utils.translation import gettext as _

from labels import clock, real_time
from labels.compiled_queries import compiled
from labels.jobs.runner import TryAgain, run_due, run_per_destination
from labels.models import Status
from labels.providers.errors import InDoubt, ProviderError, Refused, Throttled
from labels.purchase.queue import is_draining
from packages_app.imports import SourceState
from packages_app.models import Order, Package, Shop, TrackingNotice
from packages_app.models.package import LIVE
from packages_app.packages.reshipping import replaced_ids
from packages_app.shops.connecting import MAY_CALL, Paused, asked_to_wait_until, connector_for_job, safe_message
from packages_app.shops.connectors.base import TIMEOUT_S, Connector, Parcel
from packages_app.shops.importing import import_orders

State = TrackingNotice.State

NOTICES_AT_ONCE = 4  # For each shop. A small host has only a few PHP workers, and buyers need some.
PACKAGE_FIELDS = ("status", "piece", "replacement_for", "warning", "printed_at", "loaded_at", "items")
LABEL_FIELDS = ("tracking_number", "tracking_url", "carrier", "service", "test")


def jobs() -> QuerySet[TrackingNotice]:
    """While a shop's rounds fail, its notices wait until it answers again instead of each trying in vain."""
    answers = Q(shop__sync__failing_since=None) | Q(shop__sync__tries=0)
    return TrackingNotice.objects.filter(MAY_CALL, answers).select_related("shop", "synced")


def send_due() -> int:
    return run_per_destination(jobs(), "shop", _send_to_shop)


def _send_to_shop(own: QuerySet[TrackingNotice]) -> int:
    was_throttled = threading.Event()

    def send(_thread: int) -> int:
        try:
            return run_due(
                own,
                lambda notice: _run(notice, was_throttled),
                timeout_s=lambda _job: TIMEOUT_S,
                # A notice costs as much as several labels, so a drain leaves room for only one at each tick.
                should_stop=lambda: was_throttled.is_set() or is_draining(clock.now()),
                give_up=lambda _error: {"state": State.REFUSED},
            )
        finally:
            connection.close()

    at_once = 1 if is_draining(clock.now()) else NOTICES_AT_ONCE
    close_old_connections()  # No connection is held during the wait.
    with ThreadPoolExecutor(at_once, "labelkeep-notice") as pool:
        return sum(pool.map(send, range(at_once)))


def _run(notice: TrackingNotice, was_throttled: threading.Event) -> dict[str, Any]:
    try:
        state, remark = _bring_in_line(notice, connector_for_job(notice))
    except Paused:
        return {"due_at": clock.now(), "tries": notice.tries, "last_error": notice.last_error}
    except Refused as error:
        state, remark = State.REFUSED, safe_message(error, notice.shop)
    except ProviderError as error:
        if isinstance(error, Throttled):
            was_throttled.set()
        raise TryAgain(safe_message(error, notice.shop), asked_to_wait_until(error)) from error
    is_current = Q(revision=notice.revision)
    return {
        "state": Case(When(is_current, then=Value(state)), default=Value(State.WAITING)),
        "due_at": Case(When(is_current, then=None), default=Value(clock.now()), output_field=DateTimeField()),
        "last_error": remark,
        "tries": 0,
        **{name: getattr(notice, name) for name in ("numbers", "unclear_timer", "sent_at", "awaits_completion")},
    }


def _bring_in_line(notice: TrackingNotice, connector: Connector) -> tuple[State, str]:
    """The shop is known to have `notice.numbers`, unless the notice has an `unclear_timer`."""
    order_id, packages = notice.synced.external_id, _live_packages(notice)
    parcels = [_parcel(package) for package in packages if package.status == Status.READY]
    _withdraw_voided(notice, connector, parcels)
    if reason := _reason_to_wait(notice.shop, packages):
        return State.SENT if notice.sent_at else State.NOT_SENT, reason
    if notice.sent_at and _numbers(parcels) == notice.numbers and not notice.awaits_completion:
        return State.SENT, ""  # What people have done in the shop since then stands.

    [current] = connector.read_orders([order_id])
    import_orders(notice.shop, [current], {order_id: notice.synced.digest})
    if current.state == SourceState.CANCELLED:
        return State.NOT_SENT, _("The order was cancelled in the shop.")
    latest = _live_packages(notice)  # That reading may have raised a warning, or a label may just have been voided.
    if reason := _reason_to_wait(notice.shop, latest):
        return State.NOT_SENT, reason

    parcels = list(map(_parcel, latest))
    unsettled_s = _unsettled_s(notice)  # Before asking: an answer from before the settle time proves nothing.
    sent = connector.numbers_sent(order_id, _numbers(parcels)) | set(() if notice.unclear_timer else notice.numbers)
    if new := [each for each in parcels if each.tracking_number not in sent]:
        _wait(notice, unsettled_s)
        _send(notice, connector, new, [each for each in parcels if each not in new])
    if current.state == SourceState.TO_SHIP:
        connector.complete(order_id)
    # Completing an unpaid order would mark it as paid.
    notice.awaits_completion = current.state in (SourceState.UNPAID, SourceState.HELD)
    # These are saved when the job ends. If it dies first, the next run finds the numbers in the shop.
    notice.numbers = sorted({*notice.numbers, *_numbers(parcels)})
    notice.unclear_timer, notice.sent_at = None, notice.sent_at or clock.now()
    return State.SENT, ""


def _withdraw_voided(notice: TrackingNotice, connector: Connector, parcels: Sequence[Parcel]) -> None:
    if voided := sorted(set(notice.numbers) - set(_numbers(parcels))):
        _wait(notice, _unsettled_s(notice))
        order_id = notice.synced.external_id
        remaining = [each for each in parcels if each.tracking_number in notice.numbers]
        if remaining and notice.unclear_timer:
            sent = connector.numbers_sent(order_id, _numbers(remaining))
            remaining = [each for each in remaining if each.tracking_number in sent]
        connector.withdraw(order_id, voided, remaining)
        _save(notice, numbers=_numbers(remaining), unclear_timer=None, sent_at=notice.sent_at if remaining else None)


def _numbers(parcels: Sequence[Parcel]) -> list[str]:
    return sorted({each.tracking_number for each in parcels})


@compiled
def _packages_of(order_id: int) -> QuerySet[Package]:
    """An order that was combined into another ships in that one's boxes."""
    shipped_as = Order.objects.filter(pk=order_id).values(shipped_as=Coalesce("combined_into", "pk"))
    packages = Package.objects.filter(order=Subquery(shipped_as)).select_related("label", "loaded__handover")
    return packages.only(*PACKAGE_FIELDS, *(f"label__{name}" for name in LABEL_FIELDS), "loaded__handover__closed_at")


def _live_packages(notice: TrackingNotice) -> list[Package]:
    packages = _packages_of(notice.synced.order_id) if notice.synced.order_id else ()
    live = sorted((each for each in packages if each.status in LIVE), key=lambda each: (each.piece, each.pk))
    replaced = replaced_ids(live)  # A buyer who has not heard of a lost parcel hears only of its replacement.
    return [each for each in live if each.pk not in replaced or _parcel(each).tracking_number in notice.numbers]


def _reason_to_wait(shop: Shop, packages: Sequence[Package]) -> str:
    """A buyer hears of all of an order's boxes at once."""
    if not packages:
        return _("The order has no label.")
    if any(package.warning for package in packages):
        return _("The order changed after its label was bought, and a person must decide.")
    if not shop.test and any(package.label and package.label.test for package in packages):
        return _("A test label is not reported to a real shop.")
    if not all(_has_reached(package, shop.notify_on) for package in packages):
        return _("Not all of its boxes are ready to be reported.")
    return ""


def _has_reached(package: Package, notify_on: str) -> bool:
    is_printed = notify_on == Shop.NotifyOn.PRINTED and package.printed_at
    return package.status == Status.READY and bool(
        notify_on == Shop.NotifyOn.BOUGHT or is_printed or package.shipped_at
    )


def _parcel(package: Package) -> Parcel:
    label = package.label
    assert label is not None
    return Parcel(
        tracking_number=label.tracking_number,
        carrier=label.carrier,
        service=label.service,
        tracking_url=label.tracking_link,
        items=tuple(package.items),
    )


def _send(notice: TrackingNotice, connector: Connector, new: Sequence[Parcel], earlier: Sequence[Parcel]) -> None:
    """The intent is committed first, so that a process that dies here leaves the write unclear and not forgotten."""
    settle_s, numbers = notice.shop.settle_s, sorted({*notice.numbers, *_numbers([*new, *earlier])})
    _save(
        notice, numbers=numbers, sent_at=None, unclear_timer=real_time.start(), unclear_for_s=2 * TIMEOUT_S + settle_s
    )
    try:
        connector.send_tracking(notice.synced.external_id, new, earlier)
    except InDoubt:
        _save(notice, unclear_timer=real_time.start(), unclear_for_s=settle_s)
        raise
    except ProviderError:
        _save(notice, numbers=sorted(set(numbers) - set(_numbers(new))), unclear_timer=None)
        raise


def _unsettled_s(notice: TrackingNotice) -> float:
    """For how much longer an earlier write may still take effect."""
    if not (timer := notice.unclear_timer):
        return 0
    real_time.join(timer)
    return notice.unclear_for_s - real_time.elapsed_s(timer)


def _wait(notice: TrackingNotice, seconds: float) -> None:
    if seconds > 0:
        _save(notice, unclear_timer=notice.unclear_timer)  # This machine may just have joined the timer.
        raise TryAgain(_("The shop may still be handling the last request."), clock.now() + timedelta(seconds=seconds))


def _save(notice: TrackingNotice, **fields: Any) -> None:
    if not TrackingNotice.objects.filter(pk=notice.pk, lease=notice.lease).update(**fields):
        raise TryAgain("Another process has taken this job over.")
    for name, value in fields.items():
        setattr(notice, name, value)
