"""The limits on one file, and the errors for a file that cannot be read."""

from django.utils.translation import gettext as _

MAX_ROWS = 50_000
MAX_BYTES = 25 * 2**20
MAX_COLUMNS = 1000
MAX_TITLE_ROWS = 50  # How far down the header is looked for.
MAX_NONEMPTY_ROWS = MAX_ROWS + 2 * MAX_TITLE_ROWS  # With room for a title and a footer.

RawRow = tuple[int, list[str]]  # Its number as an editor or a spreadsheet shows it, and its cells.


class UnreadableFile(Exception):
    """Its message names the cause and the fix, in the operator's language."""


def too_many_rows() -> UnreadableFile:
    return UnreadableFile(
        _("The file has more than %(limit)s rows. Split it into smaller files.") % {"limit": MAX_ROWS}
    )


def too_many_bytes() -> UnreadableFile:
    message = _(
        "The file holds more than %(limit)s MB. Split it, or remove the columns and sheets that are not needed."
    )
    return UnreadableFile(message % {"limit": MAX_BYTES // 2**20})


def not_a_table() -> UnreadableFile:
    return UnreadableFile(_("The file is damaged or is not a table. Save the orders as CSV or XLSX, and upload that."))
