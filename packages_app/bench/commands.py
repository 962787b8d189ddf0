"""Barcodes that do what a button would. They hold only letters, which every keyboard layout types alike."""

from enum import StrEnum

from labels.documents import CaptionedCode, command_card_pdf
from labels.documents.localization import gettext as _
from packages_app.packages import scanning


class Command(StrEnum):
    CONFIRM = "CMDCONFIRM"
    CANCEL = "CMDCANCEL"
    BUY = "CMDBUY"  # Not Confirm, which a packer may scan out of habit after every label.
    SHIP = "CMDSHIP"
    LOAD = "CMDLOAD"
    CLOSE = "CMDCLOSE"


def command_in(code: str) -> Command | None:
    text = scanning.bare_code(code).upper()
    return next((command for command in Command if command == text), None)


def card_pdf() -> bytes:
    """Close and Confirm are at opposite ends, so that one sweep of a scanner cannot read both."""
    captions = {
        Command.CONFIRM: _("Confirm"),
        Command.CANCEL: _("Cancel"),
        Command.BUY: _("Approve the price"),
        Command.SHIP: _("Scan to ship"),
        Command.LOAD: _("Load a truck"),
        Command.CLOSE: _("Close the handover"),
    }
    return command_card_pdf([CaptionedCode(command.value, caption) for command, caption in captions.items()])
