"""The units and the papers' language, which the whole site shares."""

import time
from typing import Any, ClassVar

from django.conf import settings
from django.db import models
from django.utils.translation import gettext_lazy as _


class Units(models.TextChoices):
    METRIC = "metric", _("Kilograms and centimeters")
    US = "us", _("Pounds, ounces and inches")

    @classmethod
    def of_country(cls, country: str) -> "Units":
        return cls.US if country == "US" else cls.METRIC


def language_choices() -> list[tuple[str, Any]]:
    default = _("The default, %(language)s") % {"language": dict(settings.LANGUAGES)[settings.LANGUAGE_CODE]}
    return [("", default), *settings.LANGUAGES]


class SiteSettings(models.Model):
    # Every weight and printed word asks for them, so a process reads them this seldom.
    MAX_AGE_S: ClassVar[float] = 2
    _remembered: ClassVar["tuple[float, SiteSettings] | None"] = None

    id = models.PositiveSmallIntegerField(primary_key=True, default=1, editable=False)
    units = models.CharField(_("units"), max_length=10, choices=Units, default=Units.METRIC)
    papers_language = models.CharField(
        _("language of printed papers"),
        max_length=10,
        blank=True,
        choices=language_choices,
        help_text=_("For house labels, packing slips, box tickets and handover lists."),
    )

    class Meta:
        verbose_name = verbose_name_plural = _("units and language")
        constraints = [models.CheckConstraint(condition=models.Q(id=1), name="one_site_settings")]

    def __str__(self) -> str:
        return str(_("Units and language"))

    def save(self, **options: Any) -> None:
        super().save(**options)
        SiteSettings._remembered = (time.monotonic(), self.stored())

    @classmethod
    def stored(cls) -> "SiteSettings":
        return cls.objects.first() or cls()

    @classmethod
    def current(cls) -> "SiteSettings":
        """For reading only. Another process's change shows within `MAX_AGE_S`."""
        remembered = cls._remembered
        if remembered is None or time.monotonic() - remembered[0] > cls.MAX_AGE_S:
            remembered = cls._remembered = (time.monotonic(), cls.stored())
        return remembered[1]

    @property
    def language(self) -> str:
        return self.papers_language or settings.LANGUAGE_CODE
