"""Decide which manifests a truck's labels need, and store a job for each."""

import hashlib
import uuid
from collections import defaultdict
from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from django.db.models import QuerySet
from django.utils import timezone

from labels import adapter_registry
from labels.chunking import chunked
from labels.jobs.wake_up import wake_worker
from labels.models import Label, Manifest, Provider, Status
from labels.shipment import Address


class _Group(NamedTuple):
    """What the labels of one manifest must share."""

    account: uuid.UUID | None
    sender: Address
    ship_date: date
    test: bool


def request_for(handover_number: int, labels: QuerySet[Label]) -> None:
    """Call inside the transaction that closes the handover."""
    # A label that a person entered by hand has no id by which its provider would know it.
    bought = labels.filter(status=Status.READY, erased_at=None).exclude(purchase_id="")
    for provider, carrier in _with_manifests(bought):
        for group, members in _grouped(bought.filter(provider=provider, carrier=carrier)).items():
            for part in chunked(members, provider.adapter.manifest_limit):
                manifest = Manifest.objects.create(
                    handover_number=handover_number,
                    key=hashlib.sha256(" ".join(purchase_id for _pk, purchase_id in part).encode()).hexdigest(),
                    provider=provider,
                    account=group.account,
                    carrier=carrier,
                    sender_fields=group.sender.to_json(),
                    ship_date=group.ship_date,
                    test=group.test,
                    count=len(part),
                )
                manifest.labels.add(*(pk for pk, _purchase_id in part))
                wake_worker()


def _with_manifests(labels: QuerySet[Label]) -> Iterator[tuple[Provider, str]]:
    providers = Provider.objects.filter(kind__in=list(adapter_registry.kinds())).defer("api_key").in_bulk()
    for provider_id, carrier in sorted(labels.values_list("provider", "carrier").distinct()):
        if (provider := providers.get(provider_id)) and provider.adapter.has_manifests(carrier):
            yield provider, carrier


def _grouped(labels: QuerySet[Label]) -> dict[_Group, list[tuple[int, str]]]:
    """Each label's id and purchase id. Returns are left out, since they do not leave on this truck."""
    groups, zone = defaultdict(list), timezone.get_default_timezone()
    columns = ("frozen_shipment", "account", "test", "purchase_id", "bought_at", "created_at")
    for label in labels.only(*columns).order_by("pk").iterator():
        if (shipment := label.readable_shipment) and not shipment.is_return:
            bought_on = timezone.localdate(label.bought_at or label.created_at, zone)
            ship_date = max(bought_on, shipment.options.ship_date or bought_on)
            groups[_Group(label.account, shipment.sender, ship_date, label.test)].append((label.pk, label.purchase_id))
    return groups
