"""Printers and their test page."""

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from labels.models import Printer
from labels.printing import spool


@admin.register(Printer)
class PrinterAdmin(admin.ModelAdmin):
    list_display = ["name", "kind", "address", "language", "paper", "waiting"]
    fieldsets = [
        (None, {"fields": ["name", "kind", "address", "language", "paper"]}),
        (gettext_lazy("Advanced"), {"classes": ["collapse"], "fields": ["port", "dpi"]}),
    ]
    actions = ["print_test_page"]

    @admin.display(description=gettext_lazy("waiting"))
    def waiting(self, printer: Printer) -> str:
        jobs = printer.jobs.filter(due_at__isnull=False).order_by("pk")
        return f"{jobs.count()} {jobs.values_list('last_error', flat=True).first() or ''}"

    @admin.action(description=gettext_lazy("Print a test page"), permissions=["change"])
    def print_test_page(self, request: HttpRequest, printers: QuerySet[Printer]) -> None:
        for printer in printers:
            spool.send_test_page(printer, request.user.get_username())
        self.message_user(
            request, _("The test page is on its way. If it does not come out, reload this page to see why.")
        )
