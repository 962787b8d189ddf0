"""A live shop, the orders that were read from it, and the tracking that it is to be told."""

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from labels.encryption import EncryptedTextField
from labels.models import Job
from labels.validators import BaseURLValidator
from packages_app.models.order import Order, OrderStatus

SOURCE_PREFIX = "shop:"


class Shop(models.Model):
    class NotifyOn(models.TextChoices):
        BOUGHT = "bought", _("When the label is bought")
        PRINTED = "printed", _("When the label is printed")
        SHIPPED = "shipped", _("When its handover is closed")

    name = models.CharField(_("name"), max_length=60, unique=True)
    kind = models.CharField(_("kind"), max_length=30)
    url = models.CharField(_("URL"), max_length=500, validators=[BaseURLValidator()])
    key = EncryptedTextField(_("key"), blank=True)
    secret = EncryptedTextField(_("secret"), blank=True)
    poll_s = models.FloatField(
        _("time between syncs (s)"), default=60, validators=[MinValueValidator(1), MaxValueValidator(86_400)]
    )
    settle_s = models.FloatField(
        _("settle time (s)"),
        default=60,
        validators=[MinValueValidator(0), MaxValueValidator(86_400)],
        help_text=_("How long after an unclear reply the shop is trusted to show whether it got the tracking."),
    )
    notify_on = models.CharField(_("send tracking"), max_length=10, choices=NotifyOn, default=NotifyOn.PRINTED)
    test = models.BooleanField(_("test shop"), default=False, help_text=_("It may be told of test labels."))
    paused = models.BooleanField(_("paused"), default=False, help_text=_("Nothing is read from it or sent to it."))

    class Meta:
        ordering = ["name"]
        verbose_name = _("shop")
        verbose_name_plural = _("shops")

    def __str__(self) -> str:
        return self.name

    @property
    def source(self) -> str:
        """The `Order.source` of its orders."""
        return f"{SOURCE_PREFIX}{self.pk}"

    def orders(self, status: OrderStatus | None = None) -> QuerySet[Order]:
        """Naming every status lets the database seek by id in the index `order_source`."""
        return Order.objects.filter(source=self.source, status__in=[status] if status else OrderStatus.values)

    @classmethod
    def names_by_source(cls) -> dict[str, str]:
        return {shop.source: shop.name for shop in cls.objects.only("name")}


class ShopSync(Job):
    """A shop's next round. `tries` counts the rounds that have failed in a row."""

    shop = models.OneToOneField(Shop, verbose_name=_("shop"), on_delete=models.CASCADE, related_name="sync")
    succeeded_at = models.DateTimeField(_("last good sync"), null=True)
    failing_since = models.DateTimeField(_("failing since"), null=True)

    class Meta:
        verbose_name = _("shop sync")
        verbose_name_plural = _("shop syncs")

    def __str__(self) -> str:
        return gettext("Sync of %(shop)s") % {"shop": self.shop}


class SyncedOrder(models.Model):
    """A shop's order as it was last read, so that a round in which it has not changed writes nothing."""

    shop = models.ForeignKey(Shop, on_delete=models.PROTECT, related_name="+", db_index=False)
    external_id = models.CharField(max_length=150)
    order = models.OneToOneField("Order", null=True, on_delete=models.SET_NULL, related_name="synced")
    digest = models.CharField(max_length=32)
    is_watched = models.BooleanField(help_text="The shop has not ended it, so it is read in every round.")

    class Meta:
        constraints = [models.UniqueConstraint(name="synced_order_once", fields=["shop", "external_id"])]
        indexes = [models.Index(name="synced_order_watched", fields=["shop"], condition=Q(is_watched=True))]

    def __str__(self) -> str:
        return self.external_id


class TrackingNotice(Job):
    """Brings what a shop knows of one order's parcels in line with its labels. It runs again whenever those change."""

    class State(models.TextChoices):
        WAITING = "waiting", _("Waiting")
        SENT = "sent", _("Sent")
        NOT_SENT = "not_sent", _("Nothing to send")
        REFUSED = "refused", _("Refused")

    synced = models.OneToOneField(SyncedOrder, on_delete=models.CASCADE, related_name="notice")
    shop = models.ForeignKey(Shop, verbose_name=_("shop"), on_delete=models.PROTECT, related_name="+", db_index=False)
    state = models.CharField(_("state"), max_length=10, choices=State, default=State.WAITING)
    revision = models.PositiveIntegerField(default=0, help_text="Goes up when its labels change.")
    numbers = models.JSONField(default=list, help_text="The tracking numbers that the shop has, or may have.")
    unclear_timer = models.JSONField(null=True, help_text="Runs while a write may still take effect.")
    unclear_for_s = models.FloatField(default=0)
    awaits_completion = models.BooleanField(
        _("awaits completion"), default=False, help_text=_("Its order was unpaid or held when it was sent.")
    )
    waiting_since = models.DateTimeField(default=timezone.now, help_text="When it last began to wait.")
    sent_at = models.DateTimeField(_("sent"), null=True)

    class Meta:
        indexes = [models.Index(name="notice_by_state", fields=["state", "id", "shop"])]
        verbose_name = _("tracking notice")
        verbose_name_plural = _("tracking notices")

    def __str__(self) -> str:
        return gettext("Tracking notice %(id)s") % {"id": self.pk}
