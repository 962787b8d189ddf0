"""The record of what was printed, and how far it has come in a printer's queue."""

from dataclasses import dataclass

from django.db import models
from django.db.models import Count, Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from labels.models import Printer, PrintJob

State = PrintJob.State
JOBS_SHOWN = 5
UNANSWERED = Q(asked_of__gt="")


def printer_error(printer: Printer) -> str:
    """Why the printer is not taking its jobs, or "" if it is."""
    return printer.jobs.filter(due_at__isnull=False).order_by("pk").values_list("last_error", flat=True).first() or ""


@dataclass(frozen=True, slots=True)
class PrintProgress:
    """How the jobs of one press of Print stand in their printer's queue."""

    printer: Printer
    title: str  # Empty unless there is exactly one job.
    total: int
    sent: int
    waiting: int
    error: str
    unsure: list[PrintJob]
    dropped: list[PrintJob]


class PrintoutQuerySet(models.QuerySet["Printout"]):
    def not_dropped(self) -> "PrintoutQuerySet":
        """Without those that never left for their printer."""
        return self.exclude(job__state=State.DROPPED)

    def queued(self) -> "PrintoutQuerySet":
        """Those that a printer has yet to take, or that may not have printed."""
        return self.filter(Q(job__state__in=[State.WAITING, State.SENDING, State.UNSURE]) | UNANSWERED)

    def unanswered(self) -> "PrintoutQuerySet":
        """Labels that went to a print dialog, and of which nobody has said yet whether they printed."""
        return self.filter(UNANSWERED)

    def progress(self) -> PrintProgress | None:
        """None if they all went to the browser's print dialog."""
        jobs = PrintJob.objects.filter(pk__in=self.values("job")).defer("document", "pages").order_by("pk")
        if not (last := jobs.select_related("printer").last()):
            return None
        counts = dict(jobs.order_by().values_list("state").annotate(Count("pk")))
        total, waiting = sum(counts.values()), counts.get(State.WAITING, 0) + counts.get(State.SENDING, 0)
        return PrintProgress(
            last.printer,
            title=last.title if total == 1 else "",
            total=total,
            sent=counts.get(State.SENT, 0),
            waiting=waiting,
            error=printer_error(last.printer) if waiting else "",
            unsure=list(jobs.filter(state=State.UNSURE)[:JOBS_SHOWN]),
            dropped=list(jobs.filter(state=State.DROPPED)[:JOBS_SHOWN]),
        )


class Printout(models.Model):
    """One of a package's papers was given to a print dialog, or to a printer's queue."""

    class Kind(models.TextChoices):
        LABEL = "label", _("Label")
        TICKET = "ticket", _("Box ticket")
        SLIP = "slip", _("Packing slip")
        FORMS = "forms", _("Customs forms")

    package = models.ForeignKey("Package", on_delete=models.CASCADE, related_name="printouts", db_index=False)
    kind = models.CharField(max_length=10, choices=Kind)
    job = models.ForeignKey("labels.PrintJob", null=True, on_delete=models.SET_NULL, related_name="printouts")
    run = models.ForeignKey("PrintRun", null=True, on_delete=models.SET_NULL, related_name="printouts")
    request_key = models.UUIDField(null=True, editable=False, db_index=True)
    asked_of = models.CharField(max_length=150, db_default="", default="", help_text="Who is to say if it printed.")
    at = models.DateTimeField(default=timezone.now)

    objects = PrintoutQuerySet.as_manager()

    class Meta:
        indexes = [models.Index(name="printout_unanswered", fields=["asked_of", "id", "at"], condition=UNANSWERED)]
        constraints = [models.UniqueConstraint(name="printout_once", fields=["package", "kind", "request_key"])]

    def __str__(self) -> str:
        return f"{self.get_kind_display()} of package {self.package_id}"
