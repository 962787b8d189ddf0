"""Daily totals of postage, kept by `reports/postage/counting.py`. They hold nothing about a recipient."""

from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _


class PostageEntry(models.Model):
    """A bought label as the totals last counted it, so that a change to it can be taken out of them again."""

    class Kind(models.TextChoices):
        POSTAGE = "postage"
        UNUSED_RETURN = "unused_return"  # Pay on use: the carrier charges for it at its first scan.
        NOT_POSTAGE = "not_postage"

    label = models.OneToOneField("labels.Label", primary_key=True, on_delete=models.CASCADE, related_name="+")
    day = models.DateField()
    test = models.BooleanField()
    kind = models.CharField(max_length=20, choices=Kind)
    cents = models.BigIntegerField(null=True, help_text="Empty if the price is not known.")
    currency = models.CharField(max_length=3, blank=True)
    voided = models.BooleanField()
    awaits_refund = models.BooleanField()
    rescued = models.BooleanField()
    carrier = models.TextField()
    service = models.TextField()
    shop = models.TextField(help_text="Its order's source.")
    sender = models.TextField(help_text="The sender's id.")
    person = models.TextField()

    class Meta:
        indexes = [models.Index(name="postage_awaits_refund", fields=["label"], condition=Q(awaits_refund=True))]

    def __str__(self) -> str:
        return f"Postage of label {self.pk}"


class PostageTotal(models.Model):
    """One day of one carrier, service, shop, sender or person. Each label is in one row for each of the five."""

    class By(models.TextChoices):
        CARRIER = "carrier", _("Carrier")
        SERVICE = "service", _("Service")
        SHOP = "shop", _("Shop")
        SENDER = "sender", _("Sender")
        PERSON = "person", _("Person")

    by = models.CharField(max_length=10, choices=By)
    test = models.BooleanField()
    day = models.DateField()
    name = models.TextField()
    currency = models.CharField(max_length=3, blank=True)

    labels = models.IntegerField(default=0)
    voided = models.IntegerField(default=0)
    rescued = models.IntegerField(default=0)
    unpriced = models.IntegerField(default=0)
    unused_returns = models.IntegerField(default=0)
    not_postage = models.IntegerField(default=0)
    charged_cents = models.BigIntegerField(default=0)
    refunded_cents = models.BigIntegerField(default=0)
    refund_due_cents = models.BigIntegerField(default=0)

    class Meta:
        constraints = [
            models.UniqueConstraint(name="postage_total_once", fields=["by", "day", "test", "name", "currency"])
        ]

    def __str__(self) -> str:
        return f"Postage of {self.name} on {self.day}"


class PostageProgress(models.Model):
    """The one row that says how far the totals have come. Whoever writes them locks it."""

    counted_until = models.DateTimeField(null=True, help_text="Every earlier change is in the totals.")
    time_zone = models.CharField(max_length=100, blank=True, help_text="The one that the days are in.")
    revision = models.BigIntegerField(default=0, help_text="Goes up with every write to the totals.")

    def __str__(self) -> str:
        return f"Postage until {self.counted_until}"
