"""Write a tracking file to disk, so that its size takes no memory."""

import tempfile
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import IO

from django.db import models
from django.utils.translation import gettext_lazy as _

from packages_app.common.spreadsheets import write_rows
from packages_app.reports.tracking_files import amazon
from packages_app.reports.tracking_files.parcels import Parcel, parcels_of

# Shops' importers match these, so they are not translated.
HEADER = ("reference", "tracking_number", "carrier", "service", "tracking_url", "ship_date", "box", "boxes")


class Kind(models.TextChoices):
    """Each value is the file's extension."""

    CSV = "csv", "CSV"
    XLSX = "xlsx", "Excel"
    AMAZON = "txt", _("Amazon shipping confirmation")


def build(package_ids: Sequence[int], kind: Kind) -> IO[bytes] | None:
    """An open temporary file, or None if it would have no rows."""
    rows = (amazon.rows if kind == Kind.AMAZON else _plain_rows)(parcels_of(package_ids))
    if (first := next(rows, None)) is None:
        return None
    file = tempfile.TemporaryFile()  # noqa: SIM115  # The response closes it.
    if kind == Kind.AMAZON:
        amazon.write(file, chain([amazon.HEADER, first], rows))
    else:
        write_rows(file, chain([HEADER, first], rows), "xlsx" if kind == Kind.XLSX else "csv")
    file.seek(0)
    return file


def _plain_rows(parcels: Iterable[Parcel]) -> Iterator[list[str]]:
    for each in parcels:
        label = [each.tracking_number, each.carrier, each.service, each.tracking_url]
        yield [each.reference, *label, each.ship_date.isoformat(), str(each.piece), str(each.pieces)]
