"""The company's logo, as it prints on the labels that Labelkeep draws."""

from django.db import models
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from labels.compiled_queries import compiled


class Logo(models.Model):
    id = models.PositiveSmallIntegerField(primary_key=True, default=1, editable=False)
    png = models.BinaryField()

    class Meta:
        verbose_name = _("logo")
        verbose_name_plural = _("logo")
        constraints = [models.CheckConstraint(condition=models.Q(id=1), name="one_logo")]

    def __str__(self) -> str:
        return gettext("Logo on drawn labels")

    @classmethod
    def current(cls) -> bytes | None:
        return next((bytes(logo.png) for logo in _logos()), None)


_logos = compiled(Logo.objects.all)
