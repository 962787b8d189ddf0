"""What fills in the package form: the address book, box presets and each operator's last choices."""

from django.conf import settings
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils.translation import gettext_lazy as _

from packages_app.models.package import SEARCH_KEY_LENGTH
from packages_app.validation import MAX_LENGTH_MM

SIZE_VALIDATORS = [MinValueValidator(1), MaxValueValidator(MAX_LENGTH_MM)]


class Contact(models.Model):
    """An entry of the address book. The address itself is that of its latest package."""

    key = models.CharField(max_length=32, primary_key=True)
    package = models.ForeignKey("Package", null=True, on_delete=models.SET_NULL, related_name="+")
    forgotten_at = models.DateTimeField(null=True, help_text="Packages up to this time are not suggested.")

    search_name = models.CharField(max_length=SEARCH_KEY_LENGTH, db_index=True)
    search_surname = models.CharField(max_length=SEARCH_KEY_LENGTH, db_index=True)
    search_company = models.CharField(max_length=SEARCH_KEY_LENGTH, db_index=True)
    search_postcode = models.CharField(max_length=SEARCH_KEY_LENGTH, db_index=True)

    def __str__(self) -> str:
        return self.key


class BoxPreset(models.Model):
    name = models.CharField(_("name"), max_length=40, unique=True)
    length_mm = models.PositiveIntegerField(_("length (mm)"), validators=SIZE_VALIDATORS)
    width_mm = models.PositiveIntegerField(_("width (mm)"), validators=SIZE_VALIDATORS)
    height_mm = models.PositiveIntegerField(_("height (mm)"), validators=SIZE_VALIDATORS)
    weight_g = models.PositiveIntegerField(
        _("empty weight (g)"), default=0, help_text=_("Added once to an order whose weight is that of its items.")
    )

    class Meta:
        verbose_name = _("box preset")
        verbose_name_plural = _("box presets")
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    @property
    def sizes(self) -> dict[str, int | None]:
        return {"length_mm": self.length_mm, "width_mm": self.width_mm, "height_mm": self.height_mm}


class FormPreferences(models.Model):
    user = models.OneToOneField(settings.AUTH_USER_MODEL, primary_key=True, on_delete=models.CASCADE, related_name="+")
    choices = models.JSONField(default=dict, help_text="What the form opens with, by field.")
    last_package = models.ForeignKey("Package", null=True, on_delete=models.SET_NULL, related_name="+")

    def __str__(self) -> str:
        return f"Form preferences of user {self.user_id}"
