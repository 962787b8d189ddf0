"""Make one call to a provider and return its result. Nothing here touches the database."""

import uuid
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any

from django.utils.translation import gettext as _

from labels import documents
from labels.jobs.lease import LEASE
from labels.models import Attempt, CallKind, Label, Outcome, Provider
from labels.providers.base import Adapter, Draft, Purchase, PurchaseRequest, has_cap
from labels.providers.connection import connect, safe_message, storable, storable_currency, storable_link, storable_rate
from labels.providers.errors import (
    AccountTrouble,
    FileUnusable,
    InDoubt,
    NotProcessed,
    ProviderError,
    PurchaseFailed,
    Refused,
    StillWorking,
    Throttled,
)
from labels.providers.transport import Stopwatch, Transport
from labels.purchase.crashes import log_crash
from labels.purchase.spending import wait_or_note_outage
from labels.rates import choose
from labels.shipment import CHEAPEST, FASTEST

SHORT_TEXT_FIELDS = ("tracking_number", "carrier", "service")


@dataclass(frozen=True, eq=False, kw_only=True)
class ProviderCall:
    """A call to make. This base class is a health probe; `LabelCall` is a call for a label."""

    provider: Provider
    url: str
    generation: int


@dataclass(frozen=True, eq=False, kw_only=True)
class LabelCall(ProviderCall):
    """A call for one label, with the label's state at the time it was claimed."""

    label: Label
    request: PurchaseRequest
    lease: uuid.UUID
    url_index: int
    attempt: Attempt
    earlier_unsettled: list[Attempt]
    follows_settling: bool  # `settle_s` had really passed for all of those before this call left.
    last_failed_at: datetime | None
    previously_called_at: datetime | None
    stopwatch: Stopwatch


@dataclass(frozen=True, kw_only=True)
class Result:
    call: ProviderCall
    duration_s: float
    http_status: int | None
    error: ProviderError | None = None
    message: str = ""
    purchase: Purchase | None = None
    file: bytes | None = None  # Validated, which `purchase.file` is not.
    forms: tuple[bytes, ...] = ()
    draft: dict[str, Any] = field(default_factory=dict)

    @property
    def outcome(self) -> Outcome:
        return Outcome(self.error.outcome) if self.error else Outcome.DONE

    @property
    def retry_after_s(self) -> float | None:
        return self.error.retry_after_s if isinstance(self.error, Throttled) else None


def request_for(label: Label) -> PurchaseRequest:
    return PurchaseRequest(key=str(label.key), shipment=label.shipment, draft=label.draft)


def perform(call: ProviderCall, before_file_check: Callable[[], None] = lambda: None) -> Result:
    """Never raises: an exception in an adapter is classified like a network error.

    A file that comes with a purchase is checked last, when the provider has nothing more to do for the call.
    """
    buying = isinstance(call, LabelCall) and call.attempt.call == CallKind.BUY
    transport = Transport(
        call.provider.timeout_s,
        # A purchase must not be sent after its first lease ends: another process may have taken the label by then.
        leave_within_s=LEASE.total_seconds() if buying else None,
        stopwatch=call.stopwatch if isinstance(call, LabelCall) else None,
    )
    fields: dict[str, Any]
    running = Stopwatch()
    try:
        fields = _call_adapter(connect(call.provider, call.url, transport), call)
    except Exception as error:
        classified = _classify_error(error, transport, buying=buying)
        fields = {"error": classified, "message": safe_message(classified, call.provider)}
    if (purchase := fields.get("purchase")) and purchase.file is not None and not purchase.form_urls:
        fields |= _file_or_message(purchase.file, call.provider, before_file_check)
    return Result(call=call, duration_s=running.elapsed_s, http_status=transport.last_status, **fields)


def _call_adapter(adapter: Adapter, call: ProviderCall) -> dict[str, Any]:
    if not isinstance(call, LabelCall):
        adapter.probe()
        return {}
    label, order = call.label, call.request
    match call.attempt.call:
        case CallKind.DRAFT:
            offered = adapter.draft(order.shipment)
            draft = _with_chosen_rate(offered, order.shipment.service, call.provider)
            draft |= wait_or_note_outage(offered.outage, label, call.provider, call.attempt.started_at)
            earlier = order if label.draft and label.account == call.provider.account else None
            return {"draft": _with_reservation(adapter, replace(order, draft=draft), earlier)}
        case CallKind.BUY:
            return _validate_purchase(adapter.buy(order), call.provider)
        case CallKind.LOOK_UP:
            purchase = adapter.look_up(order)
            return (
                _validate_purchase(purchase, call.provider)
                if purchase
                else {"message": "The provider has no such label."}
            )
        case CallKind.COMPLETE:
            return _complete(adapter, order, label.purchase_id)
        case _:
            file = _validate_file(adapter.fetch(order, label.purchase_id, label.file_url), call.provider)
            forms = adapter.fetch_forms(order, label.purchase_id, label.form_urls)
            return {"file": file, "forms": tuple(_validate_file(form, call.provider) for form in forms)}


def _with_reservation(adapter: Adapter, request: PurchaseRequest, earlier: PurchaseRequest | None) -> dict[str, Any]:
    """Part of the draft's call and of its commit, so a provider that reserves nothing pays nothing for the step."""
    if "rate" in request.draft and (reservation := adapter.reserve(request, earlier)):
        return request.draft | reservation.remember | {"rate": storable_rate(reservation.rate).to_json()}
    return request.draft


def _complete(adapter: Adapter, request: PurchaseRequest, purchase_id: str) -> dict[str, Any]:
    try:
        purchase = replace(adapter.complete(request, purchase_id), purchase_id=purchase_id)
    except StillWorking as answer:
        return {"message": safe_message(answer, adapter.provider)}
    fields = _validate_purchase(purchase, adapter.provider)
    return fields if fields["purchase"].tracking_number else {}


def _with_chosen_rate(draft: Draft, service: str, provider: Provider) -> dict[str, Any]:
    if rate := choose(draft.rates, service):
        return draft.remember | {"rate": storable_rate(rate).to_json()}
    if not draft.rates:
        if draft.unpriced:
            _require_no_price_needed(service, provider)
            return draft.remember | {"unpriced": True}
        raise Refused(_("No service is offered for this package.") + f" {draft.remarks}")
    if service == FASTEST:
        message = _("No delivery times are given for this package. Available: %(others)s.")
    else:
        message = _("The service “%(service)s” is not offered for this package. Available: %(others)s.")
    others = ", ".join(rate.name for rate in draft.rates)
    raise Refused(message % {"service": service, "others": others} + f" {draft.remarks}")


def _require_no_price_needed(service: str, provider: Provider) -> None:
    if service in (CHEAPEST, FASTEST):
        message = _("This provider gives no rates, so the %(service)s service cannot be chosen.") % {"service": service}
        raise Refused(f"{message} {_('Name a service, or leave it empty.')}")
    if has_cap(provider):  # The fault is in the provider's settings, not in this label.
        raise AccountTrouble("It has a cap but gives no prices, so nothing is bought. Remove its caps to go on.")


def _validate_purchase(purchase: Purchase, provider: Provider) -> dict[str, Any]:
    names: dict[str, Any] = {name: storable(getattr(purchase, name), 100) for name in SHORT_TEXT_FIELDS}
    if not names["tracking_number"] and not (provider.adapter.pays_first and purchase.purchase_id):
        raise InDoubt("The provider gave no tracking number.")
    names["file_url"], *form_urls = (storable(url, 8000) for url in (purchase.file_url, *purchase.form_urls))
    names["tracking_url"] = purchase.tracking_url and storable_link(purchase.tracking_url)
    names["currency"] = storable_currency(purchase.currency)
    return {"purchase": replace(purchase, form_urls=tuple(form_urls), **names)}


def _file_or_message(content: bytes, provider: Provider, before_check: Callable[[], None]) -> dict[str, Any]:
    try:
        before_check()
        return {"file": _validate_file(content, provider)}
    except FileUnusable as error:
        return {"message": str(error)}
    except Exception as error:  # The fault is this machine's, and this may be the only copy of a paid label.
        log_crash(error, "The check of a label's file")
        return {"file": content}


def _validate_file(content: bytes, provider: Provider) -> bytes:
    try:
        documents.check_file(content, source=f"provider {provider.pk}")
    except documents.BadFile as error:
        raise FileUnusable(str(error)) from error
    return content


def _classify_error(error: Exception, transport: Transport, *, buying: bool) -> ProviderError:
    if not isinstance(error, ProviderError):
        log_crash(error, "An adapter")
        error = InDoubt(f"The provider's reply could not be read ({type(error).__name__}).")
    # An earlier request of this call may have bought the label. Only PurchaseFailed proves that it did not.
    if buying and transport.follows_a_write and not isinstance(error, PurchaseFailed):
        return InDoubt(str(error))
    if isinstance(error, InDoubt) and not isinstance(error, StillWorking) and not (buying and transport.has_sent):
        return NotProcessed(str(error))
    return error
