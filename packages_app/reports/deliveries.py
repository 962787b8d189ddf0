"""Parcels by where the carrier last saw them. Every query reads a bounded stretch of the index `tracking_moved`."""

from datetime import timedelta
from typing import Any

from django.db import models
from django.db.models import Exists, OuterRef, Subquery
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from labels.models import Status, Tracking, TrackingStage
from labels.models.tracking import UNSCANNED_STAGES
from labels.tracking import GIVE_UP_AFTER
from packages_app.models import Package
from packages_app.packages.filters import CappedCount

QUIET_AFTER = timedelta(days=5)
MAX_LISTED = 500
MOVING = (TrackingStage.IN_TRANSIT, TrackingStage.OUT_FOR_DELIVERY, TrackingStage.AWAITING_PICKUP)


class Group(models.TextChoices):
    PROBLEM = "problem", _("Problem")
    NO_SCAN = "no_scan", _("No scan for five days")
    IN_TRANSIT = "in_transit", _("In transit")
    DELIVERED = "delivered", _("Delivered")


STAGES = {
    Group.PROBLEM: (TrackingStage.PROBLEM, TrackingStage.RETURNED),
    Group.NO_SCAN: (*MOVING, *UNSCANNED_STAGES),
    Group.IN_TRANSIT: MOVING,
    Group.DELIVERED: (TrackingStage.DELIVERED,),
}
NEED_A_LOOK = (Group.PROBLEM, Group.NO_SCAN)


def label_ids(group: Group) -> list[int]:
    """The latest to have moved come first. One more than `MAX_LISTED` means that there are others."""
    now = timezone.now()
    since = now - (QUIET_AFTER if group == Group.IN_TRANSIT else GIVE_UP_AFTER)
    parcels = Tracking.objects.filter(moved_at__gt=since).order_by("-moved_at")
    if group == Group.NO_SCAN:
        parcels = parcels.filter(moved_at__lte=now - QUIET_AFTER)
    packages = Package.objects.filter(label=OuterRef("pk")).narrow_by_status(Status.READY)
    if group in NEED_A_LOOK:
        replacements = Package.objects.filter(replacement_for=OuterRef("pk"), replacement_for__isnull=False)
        packages = packages.filter(~Exists(replacements.exclude(status__in=[Status.CANCELLED, Status.VOIDED])))
    found: list[tuple[Any, int]] = []
    for stage in STAGES[group]:
        # A return label may rightly lie unused.
        wanted = packages.filter(is_return=False) if stage in UNSCANNED_STAGES else packages
        # PostgreSQL would turn EXISTS into a join that reads every package.
        listed = parcels.alias(package_id=Subquery(wanted.values("pk"))).filter(stage=stage, package_id__isnull=False)
        found += listed.values_list("moved_at", "pk")[: MAX_LISTED + 1]
    return [pk for _moved_at, pk in sorted(found, reverse=True)[: MAX_LISTED + 1]]


def count_of(ids: list[int]) -> CappedCount:
    return CappedCount(min(len(ids), MAX_LISTED), is_exact=len(ids) <= MAX_LISTED)
