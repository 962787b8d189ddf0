"""Where a parcel was last seen, and when to ask again."""

from enum import StrEnum

from django.db import models
from django.utils.translation import gettext_lazy as _

from labels.models.job import Job


class TrackingStage(StrEnum):
    UNKNOWN = "unknown"
    PRE_TRANSIT = "pre_transit"  # The carrier has not scanned it.
    IN_TRANSIT = "in_transit"
    OUT_FOR_DELIVERY = "out_for_delivery"
    AWAITING_PICKUP = "awaiting_pickup"
    DELIVERED = "delivered"
    RETURNED = "returned"
    PROBLEM = "problem"


STAGES = {
    TrackingStage.UNKNOWN: _("No tracking updates"),
    TrackingStage.PRE_TRANSIT: _("Not with the carrier yet"),
    TrackingStage.IN_TRANSIT: _("In transit"),
    TrackingStage.OUT_FOR_DELIVERY: _("Out for delivery"),
    TrackingStage.AWAITING_PICKUP: _("Waiting for pickup"),
    TrackingStage.DELIVERED: _("Delivered"),
    TrackingStage.RETURNED: _("Returned to the sender"),
    TrackingStage.PROBLEM: _("Delivery problem"),
}
UNSCANNED_STAGES = (TrackingStage.UNKNOWN, TrackingStage.PRE_TRANSIT)
TONES: dict[str, str] = {
    TrackingStage.DELIVERED: "success",
    TrackingStage.RETURNED: "warning",
    TrackingStage.PROBLEM: "error",
}


class Tracking(Job):
    label = models.OneToOneField("labels.Label", primary_key=True, on_delete=models.CASCADE, related_name="tracking")
    provider = models.ForeignKey("labels.Provider", on_delete=models.PROTECT, related_name="+", db_index=False)
    stage = models.CharField(
        max_length=20,
        choices=[(stage.value, name) for stage, name in STAGES.items()],
        default=TrackingStage.UNKNOWN.value,
    )
    scans = models.JSONField(default=list, help_text="Newest first: at (ISO 8601, or null), description, place.")
    checked_at = models.DateTimeField(null=True, help_text="The provider's last answer.")
    moved_at = models.DateTimeField(
        null=True, help_text="Its latest scan, or its start if it has none. Empty until the provider has answered."
    )

    class Meta:
        indexes = [
            models.Index(name="tracking_stage", fields=["provider", "stage", "created_at"]),
            models.Index(name="tracking_due", fields=["provider", "due_at"]),
            models.Index(
                name="tracking_moved", fields=["stage", "moved_at"], condition=models.Q(moved_at__isnull=False)
            ),
        ]

    def __str__(self) -> str:
        return f"Tracking of label {self.pk}"

    @property
    def is_scanned(self) -> bool:
        return self.stage not in UNSCANNED_STAGES

    @property
    def tone(self) -> str:
        return TONES.get(self.stage, "shipped" if self.is_scanned else "")
