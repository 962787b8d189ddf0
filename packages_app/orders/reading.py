"""A draft's table, and what its columns are taken to mean."""

from packages_app.imports import Table, read_table
from packages_app.models import Draft
from packages_app.orders import memory
from packages_app.orders.choices import Choices


def read_draft(draft: Draft, choices: Choices) -> tuple[Table, dict[int, str]]:
    table = read_table(bytes(draft.content))
    no_header = choices.no_header
    if no_header is None:  # A first row that is not known as a header may be an order, and must not be dropped.
        no_header = not (table.has_header or memory.knows(table))
    if no_header:
        table = table.without_header()
    if choices.mapping is None:
        return table, memory.mapping_for(table)
    return table, {int(column): target for column, target in choices.mapping.items() if target}
