import io
from dataclasses import replace
from pathlib import Path

import xlsxwriter

from packages_app.imports import guess_mapping, read_orders, read_table

SAMPLES = Path(__file__).parent / "samples"


def read(content, **defaults):
    table = read_table(content.encode() if isinstance(content, str) else content)
    return with_lists(read_orders(table, guess_mapping(table), **defaults))


def with_lists(result):
    return replace(result, orders=list(result.orders), not_to_ship=list(result.not_to_ship))


def xlsx(**sheets):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as workbook:
        for name, rows in sheets.items():
            sheet = workbook.add_worksheet(name)
            for number, row in rows.items() if isinstance(rows, dict) else enumerate(rows):
                sheet.write_row(number, 0, row)
    return content.getvalue()
