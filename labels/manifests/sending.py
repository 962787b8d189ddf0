"""Ask providers for manifests. None takes an idempotency key, so every request is preceded by a look-up."""

from datetime import datetime, timedelta
from functools import partial
from typing import Any

from django.db import transaction
from django.utils.translation import gettext as _

from labels import clock, documents, real_time
from labels.jobs.runner import TryAgain, extend_lease, run_due, run_per_destination
from labels.models import Manifest, ManifestFile, Provider, Status
from labels.providers.base import CarrierManifest, ManifestLabel, ManifestRequest
from labels.providers.connection import connect, safe_message, storable
from labels.providers.errors import InDoubt, ProviderError, Refused
from labels.providers.transport import Transport
from labels.rates import Rate
from labels.resilience import permits
from labels.shipment import Address

State = Manifest.State
MAX_BACKOFF_S = 60  # A driver may be waiting.
MIN_POLL, MAX_POLL = timedelta(seconds=1), timedelta(minutes=5)
DOUBT_POLL = timedelta(seconds=15)  # Shippo allows a test key five lists a minute.


def send_due() -> int:
    send = partial(
        run_due,
        work=_advance,
        timeout_s=lambda manifest: manifest.provider.timeout_s,
        max_backoff_s=MAX_BACKOFF_S,
        give_up=lambda _error: {"state": State.FAILED},
    )
    return run_per_destination(Manifest.objects.select_related("provider"), "provider", send)


def _advance(manifest: Manifest) -> dict[str, Any]:
    guards = permits.acquire(manifest.provider_id)
    provider = guards.provider  # Read together with the URL, so the API key and account match that URL.
    if manifest.account != provider.account:
        return _failed(_("These labels were bought on an earlier account. Make their manifest on the provider's site."))
    if manifest.may_exist:
        real_time.join(manifest.timer)
        _save(manifest, timer=manifest.timer)
    else:
        _leave_out_voided(manifest)
        if not manifest.count:
            return {"state": State.SKIPPED}
    request = _request(manifest)
    has_settled = real_time.elapsed_s(manifest.timer) >= manifest.settle_s  # Before asking, not after the answer.
    try:
        if found := connect(provider, guards.url).find_manifest(request):
            return _record(manifest, found)
        if not manifest.may_exist:
            return _record(manifest, _create(manifest, request, provider, guards.url))
    except Refused as error:
        return _failed(safe_message(error, provider)) | {"remote_id": ""}
    except ProviderError as error:
        raise permits.postpone(provider, error) from error
    if not has_settled:
        return {"due_at": clock.now() + DOUBT_POLL}
    if manifest.remote_id:
        return _failed(_("The provider took the request, but has no manifest for it.")) | {"remote_id": "", "timer": {}}
    return {"timer": {}, "due_at": clock.now()}


def _create(manifest: Manifest, request: ManifestRequest, provider: Provider, url: str) -> CarrierManifest:
    """The doubt is committed before the request leaves, so a process that dies here leaves it behind."""
    transport = Transport(provider.timeout_s)  # Its deadline starts first, and so ends within the timer's allowance.
    extend_lease(manifest, provider.timeout_s)
    _save(manifest, timer=real_time.start(), settle_s=provider.timeout_s + provider.settle_s)
    try:
        return connect(provider, url, transport).create_manifest(request)
    except ProviderError as error:
        was_unanswered = isinstance(error, InDoubt) and transport.has_sent
        in_doubt = was_unanswered or (transport.follows_a_write and not isinstance(error, Refused))
        _save(manifest, timer=real_time.start() if in_doubt else {}, settle_s=provider.settle_s)
        raise


def _record(manifest: Manifest, found: CarrierManifest) -> dict[str, Any]:
    _save(manifest, state=State.MAKING, remote_id=storable(found.id, 500))
    if not found.files:
        return {"due_at": _next_poll(manifest)}
    try:
        for content in found.files:
            documents.check_file(content, source=f"provider {manifest.provider_id}")
    except documents.BadFile as error:
        raise TryAgain(str(error), _next_poll(manifest)) from error
    with transaction.atomic():
        _save(manifest, state=State.READY, timer={}, due_at=None, last_error="")
        ManifestFile.objects.bulk_create(ManifestFile(manifest=manifest, content=content) for content in found.files)
    return {}


def _next_poll(manifest: Manifest) -> datetime:
    since_request = timedelta(seconds=real_time.elapsed_s(manifest.timer))
    return clock.now() + min(MAX_POLL, max(MIN_POLL, since_request / 4))


@transaction.atomic
def _leave_out_voided(manifest: Manifest) -> None:
    """Providers refuse a whole manifest for one refunded label."""
    if voided := list(manifest.labels.exclude(status=Status.READY).values_list("pk", flat=True)):
        _save(manifest, count=manifest.count - len(voided))
        manifest.labels.remove(*voided)


def _request(manifest: Manifest) -> ManifestRequest:
    rows = manifest.labels.order_by("pk").values_list("purchase_id", "tracking_number", "draft__rate")
    return ManifestRequest(
        key=manifest.key,
        carrier=manifest.carrier,
        sender=Address(**manifest.sender_fields),
        ship_date=manifest.ship_date,
        labels=tuple(
            ManifestLabel(purchase_id=purchase_id, tracking_number=number, rate=Rate.from_json(rate) if rate else None)
            for purchase_id, number, rate in rows
        ),
        manifest_id=manifest.remote_id,
    )


def _failed(message: str) -> dict[str, Any]:
    return {"state": State.FAILED, "last_error": message}


def _save(manifest: Manifest, **fields: Any) -> None:
    """Ends the run if its lease is gone: another process has the job, or a person has skipped it."""
    if not Manifest.objects.filter(pk=manifest.pk, lease=manifest.lease).update(**fields):
        raise TryAgain("The lease was lost.")
    for name, value in fields.items():
        setattr(manifest, name, value)
