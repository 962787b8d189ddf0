"""An empty order file to fill in. It has no example row, which somebody would leave in and pay for."""

import io

HEADERS = (
    *("Reference", "Name", "Company", "Street", "House number", "Address line 2", "District", "City", "State"),
    *("Postcode", "Country", "Phone", "Email", "Tax number", "Weight", "Weight unit", "Length (cm)", "Width (cm)"),
    *("Height (cm)", "Service", "SKU", "Description", "Quantity", "Unit value", "Currency", "HS code"),
    *("Country of origin", "Signature", "Insured value", "Packaging", "Planned ship date", "Duties paid by"),
)
NUMERIC_HEADERS = ("Weight", "Length (cm)", "Width (cm)", "Height (cm)", "Quantity", "Unit value", "Insured value")


def template_csv() -> bytes:
    return (",".join(HEADERS) + "\r\n").encode("utf-8-sig")  # Excel needs the byte order mark to read UTF-8.


def template_xlsx() -> bytes:
    import xlsxwriter

    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as workbook:
        sheet = workbook.add_worksheet("Orders")
        text = workbook.add_format({"num_format": "@"})  # Keeps a postcode's zeros and a phone's digits.
        for column, header in enumerate(HEADERS):
            sheet.set_column(column, column, max(14, len(header) + 3), None if header in NUMERIC_HEADERS else text)
        sheet.write_row(0, 0, HEADERS, workbook.add_format({"bold": True, "bottom": 1}))
        sheet.freeze_panes(1, 0)
        unit = HEADERS.index("Weight unit")
        sheet.data_validation(1, unit, 2**20 - 1, unit, {"validate": "list", "source": ["g", "kg", "oz", "lb"]})
    return content.getvalue()
