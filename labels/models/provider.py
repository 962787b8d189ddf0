"""A service that sells or issues labels, and the settings for calling it."""

import uuid
from typing import Self

from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator, RegexValidator
from django.db import models
from django.utils.translation import gettext_lazy as _

from labels import adapter_registry
from labels.encryption import EncryptedTextField
from labels.validators import BaseURLValidator


class ProviderQuerySet(models.QuerySet["Provider"]):
    def in_use(self) -> Self:
        """The providers that take new labels, the default one first."""
        return self.filter(archived=False).order_by("-is_default", "pk")


class Provider(models.Model):
    name = models.CharField(_("name"), max_length=60, unique=True)
    kind = models.CharField(_("kind"), max_length=30, choices=adapter_registry.kind_choices)
    is_default = models.BooleanField(
        _("default"), default=False, help_text=_("Takes the packages that name no provider.")
    )
    url = models.CharField(_("URL"), max_length=500, blank=True, validators=[BaseURLValidator()])
    api_key = EncryptedTextField(
        _("API key"),
        blank=True,
        validators=[RegexValidator(r"^[ -~]*\Z", _("A key has only plain letters, digits and punctuation."))],
    )
    account = models.UUIDField(default=uuid.uuid4, editable=False, help_text="Changes with the URL or the key.")
    test = models.BooleanField(_("test account"), default=False, help_text=_("Its labels are marked as tests."))
    free = models.BooleanField(
        _("free"), default=False, help_text=_("A spare label costs nothing, so a call in doubt is simply sent again.")
    )
    idempotent = models.BooleanField(
        _("idempotent"), default=False, help_text=_("A repeated Idempotency-Key never buys twice.")
    )
    lookup = models.BooleanField(
        _("look-up"), default=False, help_text=_("It can be asked for a key, and its 404 is true.")
    )
    key_lifetime_s = models.PositiveIntegerField(
        _("key lifetime (s)"),
        default=82_800,
        help_text=_("After this long from the first send, neither a repeat nor a look-up is trusted."),
    )
    settle_s = models.FloatField(
        _("settle time (s)"),
        default=120,
        validators=[MinValueValidator(0), MaxValueValidator(86_400)],
        help_text=_("How long after a call in doubt ended a 404 starts to count."),
    )
    timeout_s = models.FloatField(
        _("deadline (s)"),
        default=60,
        validators=[MinValueValidator(0.1), MaxValueValidator(600)],
        help_text=_("For the whole call, not for each read."),
    )
    max_concurrency = models.PositiveSmallIntegerField(
        _("calls at once"), default=8, validators=[MinValueValidator(1), MaxValueValidator(256)]
    )
    rate_per_second = models.FloatField(
        _("calls a second"),
        null=True,
        blank=True,
        validators=[MinValueValidator(0.001)],
        help_text=_("Empty: no limit."),
    )
    failures_to_open = models.PositiveSmallIntegerField(
        _("failures to open"),
        default=5,
        validators=[MinValueValidator(1)],
        help_text=_("Failures in a row that open the circuit."),
    )
    give_up_after_s = models.PositiveIntegerField(
        _("give up after (s)"),
        null=True,
        blank=True,
        help_text=_("A label that has waited this long is handed to a person. Empty: never."),
    )
    max_price = models.DecimalField(
        _("cap for one label"),
        max_digits=14,
        decimal_places=2,
        null=True,
        blank=True,
        validators=[MinValueValidator(0)],
        help_text=_("In the account's currency. A label that costs more waits for approval. Empty: no cap."),
    )
    max_daily_spend = models.DecimalField(
        _("cap for one day"),
        max_digits=14,
        decimal_places=2,
        null=True,
        blank=True,
        validators=[MinValueValidator(0)],
        help_text=_("Labels beyond it wait for a person. Empty: no cap."),
    )
    quote_tolerance_percent = models.PositiveSmallIntegerField(
        _("allowed rise over a quote (%)"),
        default=25,
        help_text=_("A label that costs more than this above its quote waits for a person."),
    )
    mirrors = models.JSONField(_("mirrors"), default=list, blank=True, help_text=_("Other URLs of the same system."))
    fallback = models.ForeignKey(
        "self",
        verbose_name=_("fallback"),
        null=True,
        blank=True,
        on_delete=models.SET_NULL,
        related_name="+",
        help_text=_("Takes the labels that this provider cannot have bought while it is down."),
    )
    fallback_after_s = models.PositiveIntegerField(
        _("fall back after (s)"), default=0, help_text=_("How long a label waits for this provider first.")
    )
    gs1_prefix = models.CharField(
        _("GS1 company prefix"),
        max_length=12,
        blank=True,
        validators=[RegexValidator(r"^[0-9]{4,12}\Z", _("A GS1 company prefix has 4 to 12 digits."))],
        help_text=_("House labels only. With it, their numbers are SSCCs."),
    )
    adapter_settings = models.JSONField(
        default=dict, blank=True, editable=False, help_text="The settings that this kind's adapter declares."
    )
    paused = models.BooleanField(_("paused"), default=False, help_text=_("Labels wait as pending and nothing is sent."))
    archived = models.BooleanField(
        _("archived"), default=False, help_text=_("Takes no new labels. Those it has are finished.")
    )

    objects = ProviderQuerySet.as_manager()

    class Meta:
        verbose_name = _("provider")
        verbose_name_plural = _("providers")
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.name

    @property
    def adapter(self) -> adapter_registry.AdapterClass:
        return adapter_registry.adapter_for(self.kind)

    @property
    def urls(self) -> list[str]:
        return [url.rstrip("/") for url in (self.url or self.adapter.default_url, *self.mirrors)]

    @property
    def needs_successor(self) -> bool:
        """As stored, it takes the packages that name no provider, and without it they would fall to another."""
        in_use = list(Provider.objects.in_use().values_list("pk", flat=True)[:2])
        return len(in_use) > 1 and in_use[0] == self.pk

    @property
    def sells_postage(self) -> bool:
        return not (self.adapter.offline or self.free)

    def calls_under_way(self, claimed_labels: int) -> int:
        """Labels that are claimed beyond the bulkhead are only on standby."""
        return min(claimed_labels, self.max_concurrency)

    def clean(self) -> None:
        if self.kind not in adapter_registry.kinds():
            return
        if (is_test := self.adapter.is_test_key(self.api_key)) is not None:
            self.test = is_test
        problems: dict[str, str | list[str]] = {}
        try:
            self.adapter_settings = self.adapter.settings_model.clean(self.adapter_settings)
        except ValidationError as error:
            problems.update(error.message_dict)
        for name, message in self.adapter.check_settings(self).items():
            problems.setdefault(name, message)
        if not isinstance(self.mirrors, list) or not all(map(_is_base_url, self.mirrors)):
            problems["mirrors"] = "Give a list of http or https URLs."
        if self.fallback and (problem := self.why_not_fall_back_to(self.fallback)):
            problems["fallback"] = problem
        if problems:
            raise ValidationError(problems)

    def why_not_fall_back_to(self, other: "Provider") -> str:
        """The reason, or an empty string if `other` can be this provider's fallback."""
        if other.pk == self.pk:
            return "A provider cannot be its own fallback."
        if other.test != self.test:
            return "Labels never move between a test account and a live one."
        if self.sells_postage and other.adapter.offline:
            return "A house label is not postage, so it cannot stand in for a carrier's."
        return ""


def _is_base_url(value: object) -> bool:
    try:
        BaseURLValidator()(value)
    except ValidationError:
        return False
    return True


class Serial(models.Model):
    """The last house number issued in a series. Providers with the same GS1 prefix share a series."""

    series = models.CharField(max_length=20, primary_key=True)
    last = models.BigIntegerField(default=0)

    def __str__(self) -> str:
        return f"{self.series}: {self.last}"
