"""A packing station, and the packages that it is to print automatically."""

from django.core.exceptions import ValidationError
from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from labels.models.printer import paper_choices
from labels.papers import labels_per_sheet


class Bench(models.Model):
    """A browser that has not chosen a bench gets an unsaved one, with the defaults."""

    class Auto(models.TextChoices):
        OFF = "off", _("Only when asked")
        LABEL_OR_TICKET = "ticket", _("The label at once, or a box ticket if it is not ready")
        LABEL = "label", _("The label, whenever it is ready")

    name = models.CharField(_("name"), max_length=60, unique=True)
    printer = models.ForeignKey(
        "labels.Printer",
        verbose_name=_("printer"),
        null=True,
        blank=True,
        on_delete=models.SET_NULL,
        related_name="benches",
        help_text=_("With none, the browser's print dialog opens."),
    )
    dialog_paper = models.CharField(
        _("paper"),
        max_length=20,
        choices=paper_choices,
        default="4x6",
        help_text=_("For the dialog. A printer has its own."),
    )
    auto = models.CharField(_("print after registering"), max_length=10, choices=Auto, default=Auto.OFF)
    slips = models.BooleanField(
        _("packing slips"), default=False, help_text=_("After each label whose package has items.")
    )
    checks_items = models.BooleanField(
        _("scan each item"), default=False, help_text=_("An order's label waits until all its items are scanned.")
    )
    asks_weight = models.BooleanField(
        _("ask for the weight"),
        default=False,
        help_text=_("Before an order's label is bought: typed, or from a USB scale."),
    )
    next_place = models.PositiveSmallIntegerField(
        _("next place"), default=1, editable=False
    )  # The first free place on its sheet.

    class Meta:
        verbose_name = _("bench")
        ordering = ["name"]
        verbose_name_plural = _("benches")

    def __str__(self) -> str:
        return self.name

    def clean(self) -> None:
        if self.auto == self.Auto.LABEL and not self.printer:
            raise ValidationError({"auto": "Printing later, with nobody at the browser, needs a printer."})

    @property
    def paper(self) -> str:
        return self.printer.paper if self.printer else self.dialog_paper

    @property
    def paper_name(self) -> str:
        return str(dict(paper_choices())[self.paper])

    @property
    def places(self) -> range:
        """Where on a sheet printing may start. Empty for single labels."""
        if self.paper == "4x6":  # Most sites never load the PDF libraries for this.
            return range(0)

        count = labels_per_sheet(self.paper)
        return range(1, count + 1) if count > 1 else range(0)


class AutoPrint(models.Model):
    """A request to print for a package automatically. The row is kept, so that a repeat prints nothing."""

    package = models.OneToOneField("Package", primary_key=True, on_delete=models.CASCADE, related_name="+")
    bench = models.ForeignKey(Bench, on_delete=models.CASCADE, related_name="+")
    is_due = models.BooleanField(default=True)

    class Meta:
        indexes = [models.Index(name="auto_print_due", fields=["bench"], condition=Q(is_due=True))]

    def __str__(self) -> str:
        return f"Package {self.package_id} at bench {self.bench_id}"
