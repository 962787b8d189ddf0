from django.urls import path

from packages_app.bench.picking import views as picking
from packages_app.bench.views import benches, files, print_runs, printers, questions, scan

app_name = "bench"
urlpatterns = [
    path("packages/<int:pk>/print/", files.print_package, name="print"),
    path("packages/<int:pk>/label.pdf", files.label_pdf, name="label"),
    path("packages/<int:pk>/label.png", files.label_picture, name="picture"),
    path("packages/<int:pk>/forms.pdf", files.forms_pdf, name="forms"),
    path("packages/<int:pk>/ticket.pdf", files.ticket_or_slip_pdf, {"kind": "ticket"}, name="ticket"),
    path("packages/<int:pk>/slip.pdf", files.ticket_or_slip_pdf, {"kind": "slip"}, name="slip"),
    path("packages/labels.pdf", files.labels_pdf, name="labels"),
    path("packages/slips.pdf", files.slips, name="slips"),
    path("packages/tickets.pdf", files.tickets_pdf, name="selected-tickets"),
    path("scan/", scan.scan, name="scan"),
    path("scan/commands.pdf", scan.command_card, name="commands"),
    path("picks/", picking.for_selection, name="pick-selected"),
    path("picks/<uuid:pk>/", picking.detail, name="pick-list"),
    path("picks/<uuid:pk>/list.pdf", picking.document, {"slips": False}, name="pick-list-pdf"),
    path("picks/<uuid:pk>/slips.pdf", picking.document, {"slips": True}, name="order-slips"),
    path("batches/<int:pk>/pick/", picking.for_batch, name="pick-batch"),
    path("bench/", benches.choose, name="choose"),
    path("bench/place/", benches.choose_place, name="place"),
    path("bench/print/", benches.auto_print_next, name="auto-print"),
    path("bench/printed/", questions.did_it_print, name="did-it-print"),
    path("printers/", printers.queues, name="printers"),
    path("printers/<int:pk>/cancel/", printers.cancel_all, name="cancel-jobs"),
    path("printers/<int:pk>/test/", printers.test_page, name="test-page"),
    path("printers/jobs/<int:pk>/", printers.change_job, name="job"),
    path("printers/sent/<uuid:pk>/", printers.print_progress, name="print-progress"),
    path("batches/<int:pk>/tickets.pdf", files.batch_tickets, name="tickets"),
    path("batches/<int:pk>/slips.pdf", files.slips, name="batch-slips"),
    path("batches/<int:pk>/print/", print_runs.print_batch, name="print-batch"),
    path("prints/", print_runs.print_selection, name="print-selection"),
    path("prints/<int:pk>/", print_runs.detail, name="print-run"),
    path("prints/<int:pk>/tap/", print_runs.tap_to_print, name="print-tap"),
    path("prints/<int:pk>/forms.pdf", print_runs.forms_pdf, name="print-forms"),
    path("prints/<int:pk>/labels.pdf", print_runs.labels_pdf, name="print-pdf"),
]
