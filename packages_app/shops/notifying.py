"""Telling a shop an order's tracking numbers, so that its buyer hears of each once.

No shop takes an idempotency key. So each run first reads the order and what its buyer has been told, and after a write
whose result is unclear, the shop's "not there" counts only once `settle_s` has really passed.
"""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from django.db.models import Case, DateTimeField, Q, QuerySet, Value, When
from django.utils.translation import gettext as _

from labels import clock, real_time
from labels.jobs.runner import TryAgain, run_due, run_per_destination
from labels.models import Status
from labels.providers.errors import InDoubt, ProviderError, Refused
from packages_app.imports import SourceState
from packages_app.models import Package, Shop, TrackingNotice
from packages_app.models.package import LIVE
from packages_app.shops.connecting import MAY_CALL, asked_to_wait_until, connector_for_job, safe_message
from packages_app.shops.connectors.base import TIMEOUT_S, Connector, Parcel
from packages_app.shops.importing import import_orders

State = TrackingNotice.State


def jobs() -> QuerySet[TrackingNotice]:
    """While a shop's rounds fail, its notices wait for the next good one instead of each trying in vain."""
    return TrackingNotice.objects.filter(MAY_CALL, shop__sync__failing_since=None).select_related(
        "shop", "synced__order"
    )


def send_due() -> int:
    def run(own: QuerySet[TrackingNotice]) -> int:
        return run_due(own, _run, timeout_s=lambda _job: TIMEOUT_S, give_up=lambda _error: {"state": State.REFUSED})

    return run_per_destination(jobs(), "shop", run)


def _run(notice: TrackingNotice) -> dict[str, Any]:
    try:
        state, remark = _bring_in_line(notice, connector_for_job(notice))
    except Refused as error:
        state, remark = State.REFUSED, safe_message(error, notice.shop)
    except ProviderError as error:
        raise TryAgain(safe_message(error, notice.shop), asked_to_wait_until(error)) from error
    is_current = Q(revision=notice.revision)
    return {
        "state": Case(When(is_current, then=Value(state)), default=Value(State.WAITING)),
        "due_at": Case(When(is_current, then=None), default=Value(clock.now()), output_field=DateTimeField()),
        "last_error": remark,
        "tries": 0,
    }


def _bring_in_line(notice: TrackingNotice, connector: Connector) -> tuple[State, str]:
    order_id, packages = notice.synced.external_id, _live_packages(notice)
    parcels = [_parcel(package) for package in packages if package.status == Status.READY]
    if voided := [number for number in notice.numbers if all(number != each.tracking_number for each in parcels)]:
        _wait_until_settled(notice)
        remaining = [each for each in parcels if each.tracking_number in notice.numbers]
        connector.withdraw(order_id, voided, remaining)
        _save(notice, numbers=[each.tracking_number for each in remaining], unclear_timer=None)
    if reason := _reason_to_wait(notice.shop, packages):
        return State.SENT if notice.numbers else State.NOT_SENT, reason

    [current] = connector.read_orders([order_id])
    import_orders(notice.shop, [current], {order_id: notice.synced.digest})
    if current.state == SourceState.CANCELLED:
        return State.NOT_SENT, _("The order was cancelled in the shop.")
    latest = _live_packages(notice)  # That reading may have raised a warning, or a label may just have been voided.
    if reason := _reason_to_wait(notice.shop, latest):
        return State.NOT_SENT, reason

    parcels = list(map(_parcel, latest))
    numbers = [each.tracking_number for each in parcels]
    sent = connector.numbers_sent(order_id, numbers)
    if new := [each for each in parcels if each.tracking_number not in sent]:
        if notice.unclear_timer:
            _wait_until_settled(notice)
            _save(notice, unclear_timer=None)
            raise TryAgain(_("The shop will be asked once more before the tracking is sent again."), clock.now())
        _send(notice, connector, new, [each for each in parcels if each not in new])
    _save(
        notice, numbers=sorted({*notice.numbers, *numbers}), unclear_timer=None, sent_at=notice.sent_at or clock.now()
    )
    if current.state == SourceState.TO_SHIP:
        connector.complete(order_id)
    return State.SENT, ""


def _live_packages(notice: TrackingNotice) -> list[Package]:
    order = notice.synced.order
    packages = Package.objects.with_label().filter(order=order.combined_into_id or order.pk) if order else ()
    return sorted((package for package in packages if package.status in LIVE), key=lambda package: package.piece)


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
    return Parcel(tracking_number=label.tracking_number, carrier=label.carrier, service=label.service, tracking_url="")


def _send(notice: TrackingNotice, connector: Connector, new: Sequence[Parcel], earlier: Sequence[Parcel]) -> None:
    """The intent is committed first, so that a process that dies here leaves the write unclear and not forgotten."""
    settle_s, before = notice.shop.settle_s, notice.numbers
    numbers = sorted({*before, *(each.tracking_number for each in new)})
    _save(notice, numbers=numbers, unclear_timer=real_time.start(), unclear_for_s=2 * TIMEOUT_S + settle_s)
    try:
        connector.send_tracking(notice.synced.external_id, new, earlier)
    except InDoubt:
        _save(notice, unclear_timer=real_time.start(), unclear_for_s=settle_s)
        raise
    except ProviderError:
        _save(notice, numbers=before, unclear_timer=None)
        raise


def _wait_until_settled(notice: TrackingNotice) -> None:
    if timer := notice.unclear_timer:
        real_time.join(timer)
        if (left_s := notice.unclear_for_s - real_time.elapsed_s(timer)) > 0:
            _save(notice, unclear_timer=timer)
            message = _("The shop may still be handling the last request.")
            raise TryAgain(message, clock.now() + timedelta(seconds=left_s))


def _save(notice: TrackingNotice, **fields: Any) -> None:
    if not TrackingNotice.objects.filter(pk=notice.pk, lease=notice.lease).update(**fields):
        raise TryAgain("Another process has taken this job over.")
    for name, value in fields.items():
        setattr(notice, name, value)
