"""Packages and heartbeats for the status page, with no call made in the background."""

from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from fallback_worker.models import Heartbeat, Role
from labels.purchase.intake import submit
from packages_app.models import Package, Sender
from tests.support.labels import shipment


def keep_worker_alive():
    for role in Role.values:
        Heartbeat.objects.create(role=role, host="dock", pid=1, seen_at=timezone.now() + timedelta(hours=1))


@transaction.atomic
def stored(provider, *references, actor="olga", group=None):
    packages = []
    for label in submit([shipment(reference) for reference in references], provider, group=group):
        packages.append(Package(sender=Sender.objects.get(), label=label, status=label.status, created_by=actor))
        packages[-1].copy_from_shipment(label.shipment)
    return Package.objects.bulk_create(packages)
