"""Labels that went to the printer together. Their numbers never change, so a jam can be resumed."""

from django.db import models
from django.db.models import Count, Exists, OuterRef
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from labels.models import Status
from packages_app.models.printout import Printout

MAX_PAGES = 10_000  # In one PDF, which is made in memory.


class PrintRun(models.Model):
    class Sort(models.TextChoices):
        ROW = "row", _("In row order")
        SKU = "sku", _("In SKU order")
        BIN = "bin", _("In bin order")

    batch = models.ForeignKey("Batch", null=True, on_delete=models.CASCADE, related_name="print_runs")
    count = models.PositiveIntegerField(default=0)
    created_at = models.DateTimeField(default=timezone.now)
    created_by = models.CharField(max_length=160)
    with_slips = models.BooleanField(default=False)
    sort = models.CharField(max_length=3, choices=Sort, default=Sort.ROW)
    request_key = models.UUIDField(unique=True, editable=False)

    def __str__(self) -> str:
        return f"Print {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("bench:print-run", args=[self.pk])


class PrintedLabelQuerySet(models.QuerySet["PrintedLabel"]):
    def with_forms(self) -> "PrintedLabelQuerySet":
        return self.filter(package__label__has_forms=True, package__status=Status.READY)

    def with_unprinted_forms(self) -> "PrintedLabelQuerySet":
        printed = Printout.objects.filter(package=OuterRef("package"), kind=Printout.Kind.FORMS)
        return self.with_forms().filter(~Exists(printed))

    def count_by_run(self) -> list[tuple[int, int]]:
        return list(self.order_by("run").values_list("run").annotate(Count("pk")))


class PrintedLabel(models.Model):
    run = models.ForeignKey(PrintRun, on_delete=models.CASCADE, related_name="labels", db_index=False)
    number = models.PositiveIntegerField()
    package = models.ForeignKey("Package", on_delete=models.CASCADE, related_name="prints")

    objects = PrintedLabelQuerySet.as_manager()

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(name="printed_label_number", fields=["run", "number"])]

    def __str__(self) -> str:
        return f"Label {self.number} of print {self.run_id}"
