"""Printers that the server connects to directly, and their print jobs."""

from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator, RegexValidator
from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from labels.models.fields import TypedJSONField
from labels.models.job import Job
from labels.pages import PrintPage
from labels.papers import PAPERS, labels_per_sheet


def paper_choices() -> list[tuple[str, object]]:
    """Released migrations refer to this function by its path."""
    return list(PAPERS.items())


class Printer(models.Model):
    class Kind(models.TextChoices):
        RAW = "raw", _("Network printer (raw port 9100)")
        CUPS = "cups", _("CUPS queue on this server (USB, IPP)")

    class Language(models.TextChoices):
        ZPL = "zpl", "ZPL"
        PDF = "pdf", "PDF"

    name = models.CharField(_("name"), max_length=60, unique=True)
    kind = models.CharField(_("kind"), max_length=10, choices=Kind, default=Kind.RAW)
    address = models.CharField(
        _("address"),
        max_length=253,
        validators=[RegexValidator(r"^[\w:][\w.:@-]*\Z", _("Give only the host name, IP address or queue name."))],
        help_text=_("Its host name or IP address, or the name of its CUPS queue."),
    )
    port = models.PositiveIntegerField(
        _("port"), default=9100, validators=[MinValueValidator(1), MaxValueValidator(65535)]
    )
    language = models.CharField(
        _("language"),
        max_length=10,
        choices=Language,
        default=Language.ZPL,
        help_text=_("Most thermal printers take ZPL. CUPS drivers take PDF."),
    )
    dpi = models.PositiveSmallIntegerField(_("dots per inch"), choices=[(203, "203"), (300, "300")], default=203)
    paper = models.CharField(_("paper"), max_length=20, choices=paper_choices, default="4x6")

    class Meta:
        verbose_name = _("printer")
        verbose_name_plural = _("printers")
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    @property
    def paper_name(self) -> str:
        return str(PAPERS[self.paper])

    def clean(self) -> None:
        if self.language == self.Language.ZPL and labels_per_sheet(self.paper) > 1:
            raise ValidationError({"paper": "ZPL printers take single labels, not sheets."})


class PrintJob(Job):
    """Some labels, or any other 4x6 document. A printer's jobs are sent one at a time, in order."""

    class State(models.TextChoices):
        WAITING = "waiting", _("Waiting for the printer")
        SENDING = "sending", _("Being sent")
        SENT = "sent", _("Sent")
        UNSURE = "unsure", _("May not have printed")
        REPEATED = "repeated", _("Sent again")
        DROPPED = "dropped", _("Not sent")

    printer = models.ForeignKey(Printer, on_delete=models.CASCADE, related_name="jobs")
    pages = TypedJSONField(
        list[PrintPage], default=list, help_text="Labels, drawn when they are sent. Emptied once it is over."
    )
    document = models.BinaryField(null=True, help_text="A PDF in place of labels. Emptied once it is over.")
    start = models.PositiveSmallIntegerField(default=1, help_text="The first free place on a sheet.")
    title = models.CharField(max_length=200)
    actor = models.CharField(max_length=160, blank=True)
    state = models.CharField(max_length=10, choices=State, default=State.WAITING)
    ended_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [
            models.Index(name="print_job_queue", fields=["printer", "id"], condition=Q(due_at__isnull=False)),
            models.Index(name="print_job_unsure", fields=["printer", "id"], condition=Q(state="unsure")),
        ]

    def __str__(self) -> str:
        return self.title
