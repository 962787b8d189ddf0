"""What gets printed: labels, tickets, slips and lists, on any paper or as ZPL, and the checks that they will print."""

from labels.documents.addresses import address_lines
from labels.documents.barcodes import can_draw_number
from labels.documents.carrier_files import check_file
from labels.documents.errors import BadFile
from labels.documents.export import forms_pdf, joined_pdf, label_png, labels_pdf, load_for_printing, write_labels
from labels.documents.fit_check import check_address_fits, check_fits
from labels.documents.handover import HandoverRow, handover_pdf
from labels.documents.imposition import count_pages, on_paper, write_on_paper
from labels.documents.logo import one_bit_logo
from labels.documents.picking import CaptionedCode, PickLine, command_card_pdf, pick_list_pdf
from labels.documents.printer_test_page import test_page_pdf
from labels.documents.slip import slips_pdf
from labels.documents.ticket import Ticket, tickets_pdf
from labels.documents.zpl import ZPL_DPIS, to_zpl

__all__ = [
    "ZPL_DPIS",
    "BadFile",
    "CaptionedCode",
    "HandoverRow",
    "PickLine",
    "Ticket",
    "address_lines",
    "can_draw_number",
    "check_address_fits",
    "check_file",
    "check_fits",
    "command_card_pdf",
    "count_pages",
    "forms_pdf",
    "handover_pdf",
    "joined_pdf",
    "label_png",
    "labels_pdf",
    "load_for_printing",
    "on_paper",
    "one_bit_logo",
    "pick_list_pdf",
    "slips_pdf",
    "test_page_pdf",
    "tickets_pdf",
    "to_zpl",
    "write_labels",
    "write_on_paper",
]
