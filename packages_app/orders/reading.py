"""An upload's table and its column mapping."""

from packages_app.imports import Table, read_table
from packages_app.models import Upload
from packages_app.orders import remembered
from packages_app.orders.choices import Choices


def read_upload(upload: Upload, choices: Choices) -> tuple[Table, dict[int, str]]:
    table = read_table(bytes(upload.content))
    no_header = choices.no_header
    if no_header is None:  # A first row that is not known as a header may be an order, and must not be dropped.
        no_header = not (table.has_header or remembered.is_known_layout(table))
    if no_header:
        table = table.without_header()
    if choices.mapping is None:
        return table, remembered.mapping_for(table)
    return table, {int(column): target for column, target in choices.mapping.items() if target}
