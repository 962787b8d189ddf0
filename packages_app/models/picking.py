"""Orders that are picked together, and their papers in a printer's queue."""

from django.db import models
from django.urls import reverse


class PickList(models.Model):
    """Only the selection is stored. Its lines are worked out when shown, so they follow the orders."""

    key = models.UUIDField(primary_key=True, help_text="A digest of the ids, so one selection is stored once.")
    order_ids = models.JSONField()

    def __str__(self) -> str:
        return f"Pick list {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("bench:pick-list", args=[self.pk])


class OrderPrintout(models.Model):
    """A print job holds this order's details, so erasing the order must reach the job."""

    order = models.ForeignKey("Order", on_delete=models.CASCADE, related_name="+", db_index=False)
    job = models.ForeignKey("labels.PrintJob", on_delete=models.CASCADE, related_name="order_printouts")
    request_key = models.UUIDField(editable=False)

    class Meta:
        constraints = [models.UniqueConstraint(name="order_printout_once", fields=["order", "request_key"])]

    def __str__(self) -> str:
        return f"Order {self.order_id} in print job {self.job_id}"
