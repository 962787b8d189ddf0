"""The report's rows, one for each label."""

import tempfile
from collections.abc import Iterator, Sequence
from typing import IO

from django.utils import timezone

from packages_app.common.spreadsheets import FileFormat, as_text, write_rows
from packages_app.models import PostageTotal
from packages_app.reports.postage import entries
from packages_app.reports.postage.figures import Figures, amount_of
from packages_app.reports.postage.names import names_for

# Spreadsheets and scripts match these, so they are not translated.
HEADER = (
    *("date", "time", "reference", "tracking_number", "provider", "carrier", "service", "shop", "sender", "person"),
    *("kind", "status", "rescued", "currency", "price", "refunded", "spent"),
)
AMOUNT_COLUMNS = range(HEADER.index("price"), len(HEADER))


def build(label_ids: Sequence[int], file_format: FileFormat) -> IO[bytes]:
    file = tempfile.TemporaryFile()  # noqa: SIM115  # The response closes it.
    write_rows(file, _rows(label_ids), file_format, csv_cell=as_text, amount_columns=AMOUNT_COLUMNS)
    file.seek(0)
    return file


def _rows(label_ids: Sequence[int]) -> Iterator[Sequence[str]]:
    yield HEADER
    shops, senders = names_for(PostageTotal.By.SHOP), names_for(PostageTotal.By.SENDER)
    for entry, _counted, bought_at, reference, number, provider in entries.read(label_ids):
        figures = Figures.of(entry)
        if entry.cents is None:
            amounts = ["", "", ""]
        else:
            amounts = [str(each) for each in (amount_of(entry.cents), figures.refunded, figures.spent)]
        yield [
            *(entry.day.isoformat(), f"{timezone.localtime(bought_at):%H:%M:%S}", reference, number, provider),
            *(entry.carrier, entry.service, shops.get(entry.shop, entry.shop) if entry.shop else ""),
            *(senders.get(entry.sender, ""), entry.person, "test" if entry.test else entry.kind),
            "refund_due" if entry.awaits_refund else "voided" if entry.voided else "bought",
            *("yes" if entry.rescued else "no", entry.currency, *amounts),
        ]
