import csv
import io
import json
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from packages_app import imports
from packages_app.imports import MAX_BYTES, MAX_ROWS, TARGETS, UnreadableFile, read_orders, read_table
from tests.packages_app.imports.helpers import SAMPLES, read, xlsx

HEADER = ["Name", "Street", "City", "Postcode", "Weight (kg)"]
ROWS = [
    ["Jörg Weißenbrück", "Mühlenstraße 12, Hof", "Dresden", "01067", "1,5"],
    ["Inés Peña", "Sol 1", "León", "24001", "2"],
]
READ = [("Jörg Weißenbrück", "Mühlenstraße 12, Hof", 1500), ("Inés Peña", "Sol 1", 2000)]


def saved(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def summary(content):
    return [(order.recipient["name"], order.recipient["street1"], order.weight_g) for order in read(content).orders]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252", "mac-roman"])
@pytest.mark.parametrize("delimiter", ",;\t|")
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_any_separator_encoding_and_line_ending_is_read(encoding, delimiter, ending):
    rows = [["Orders, week 3"], [], HEADER, ROWS[0], [""] * 5, HEADER, ROWS[1], ["Total", "", "", "", "3,5"]]
    assert summary(saved(rows, delimiter=delimiter, lineterminator=ending).encode(encoding)) == READ


def test_a_lone_accent_far_down_a_file_is_kept():
    content = saved([HEADER, *[["Ann", "1 Main St", "Leeds", "LS1 4AP", "1"]] * 8000, ROWS[1]]).encode("cp1252")
    assert summary(content)[-1] == READ[1]


@pytest.mark.parametrize("save", [saved, lambda rows: xlsx(ImportResult=rows)])
def test_a_row_of_units_belongs_to_the_header(save):
    assert summary(save([[*HEADER[:4], "Weight"], ["", "", "", "", "(kg)"], *ROWS])) == READ


@pytest.mark.parametrize("later", ["Bo,2 Elm St,York", '"Bo",2 Elm St,York', 'Bo,2 Elm St 5",York'])
def test_an_unclosed_quote_is_refused_with_its_line(later):
    with pytest.raises(UnreadableFile, match="Line 3 opens a quotation mark"):
        read(f'Name,Street,City\nCy,3 Oak St,Bath\nAnn,"1 Main St,Leeds\n{later}\n')


def test_stray_quotes_between_tabs_are_only_characters():
    orders = read('Name\tStreet\tItem\nAnn\t1 Main St\t"Big Sky\nBo\t2 Elm St\tRuler 12"\n').orders
    assert [order.items[0].description for order in orders] == ['"Big Sky', 'Ruler 12"']


def test_a_stray_quote_between_tabs_does_not_undo_the_quoting_of_other_cells():
    rows = ['"Ann"\t1 Main St\t"Big Sky', 'Bo\t"2 Elm St\nFlat 1"\t"Ruler 12"""']
    orders = read("\n".join(["Name\tStreet\tItem", *rows])).orders
    assert [(o.recipient["name"], o.recipient["street1"], o.items[0].description) for o in orders] == [
        ("Ann", "1 Main St", '"Big Sky'),
        ("Bo", "2 Elm St Flat 1", 'Ruler 12"'),
    ]


def test_orders_that_a_spreadsheet_merged_into_one_cell_are_a_problem():
    (order,) = read(
        xlsx(ImportResult=[["Name", "Item", "Street"], ["Ann", "Big Sky\t1 Main St\nBo\tRuler", "2 Elm St"]])
    ).orders
    assert "holds other orders" in order.problems["recipient.street1"]


def test_an_unquoted_separator_is_a_problem_of_its_row():
    orders = read("Name,Street,City,Phone\nAnn,1 Main St, Flat 2,Leeds,\nBo,2 Elm St,York,\nCy,3 Oak St,Bath,\n").orders
    assert [list(order.problems) for order in orders] == [["recipient.street1"], [], []]


def test_pasted_rows_with_no_header_keep_their_first_order():
    table = read_table(b"Ann Street\tState\t1 Main St\t02139\nBo\tOhio\t2 Elm St\t44101\n")
    assert not table.has_header
    table = table.without_header()
    assert table.headers == ["Column 1", "Column 2", "Column 3", "Column 4"]
    orders = read_orders(table, {0: "name", 2: "street1"}).orders
    assert [(order.row, order.recipient["name"]) for order in orders] == [(1, "Ann Street"), (2, "Bo")]


def test_the_sheet_with_orders_is_found_and_its_rows_keep_their_numbers():
    content = xlsx(Notes=[["Read me"]], Monday={3: HEADER, 4: ROWS[0], 7: ROWS[1]}, Tuesday=[HEADER, ROWS[0]])
    table = read_table(content)
    assert (table.sheet, table.other_sheets) == ("Monday", ("Tuesday",))
    assert [order.row for order in read(content).orders] == [5, 8]


def test_a_workbooks_numbers_are_exact_or_flagged():
    rows = [["Order", *HEADER], [3900000001, "A", "B", "C", 2139, 1.234], [1.2345678901234567e17, "D", "E", "F", 1, 1]]
    exact, shortened = read(xlsx(ImportResult=rows)).orders
    assert (exact.reference, exact.recipient["postal_code"], exact.weight_g) == ("3900000001", "2139", 1234)
    assert list(shortened.problems) == ["reference"]


def test_an_ods_file_is_read():
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    rows = "".join(f"<table:table-row>{''.join(map(cell.format, row))}</table:table-row>" for row in [HEADER, *ROWS])
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f'<office:body><table:table table:name="A">{rows}</table:table></office:body>')
    assert summary(content.getvalue()) == READ


def test_both_templates_map_every_column_once_filled_in():
    header, *examples = csv.reader(io.StringIO(imports.template_csv().decode("utf-8-sig")))
    assert examples == []
    mapping = imports.guess_mapping(read_table(imports.template_csv() + b"x," * 26 + b"x"))
    assert len(set(mapping.values())) == len(header)
    assert {"service", "number", "weight_unit", "value"} <= set(mapping.values())
    with pytest.raises(UnreadableFile, match="a header but no orders"):
        read_table(imports.template_xlsx())


def test_the_row_limit_is_exact_and_does_not_count_a_footer():
    content = b"Name,Street\n" + b"Ann,1 Main St\n" * MAX_ROWS
    assert len(read_table(content + b"Total,\n").rows) == MAX_ROWS + 1
    with pytest.raises(UnreadableFile, match="more than 50000 rows"):
        read_table(content + b"Bo,2 Elm St\n")


def test_the_size_limit_holds_packed_or_not():
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", b" " * (MAX_BYTES + 1))
    for content in (packed.getvalue(), b" " * (MAX_BYTES + 1)):
        with pytest.raises(UnreadableFile, match="more than 25 MB"):
            read_table(content)


@pytest.mark.parametrize("width", [12, 16_384])
def test_a_sparse_sheet_is_refused_and_not_filled_in(width):
    with pytest.raises(UnreadableFile, match="far outside its table"):
        read_table(xlsx(ImportResult={0: HEADER, 1_048_575: [None] * (width - 1) + ["x"]}))


@pytest.mark.parametrize(
    "content", [b"", b"\n ,,\n", b"%PDF-1.4\n", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", b"PK\x03\x04", b"<html>"]
)
def test_what_is_not_a_table_is_refused(content):
    with pytest.raises(UnreadableFile, match=r"empty|not a table"):
        read_table(content)


def survives(content, mapping):
    try:
        table = read_table(content)
    except UnreadableFile:
        return
    for result in (read_orders(table, imports.guess_mapping(table)), read_orders(table.without_header(), mapping)):
        rows = [entry.row for entry in (*result.orders, *result.skipped)]
        assert len(rows) == len(set(rows))
        json.dumps([item.to_json() for order in result.orders for item in order.items], allow_nan=False)


MAPPINGS = st.dictionaries(st.integers(-1, 8), st.sampled_from(list(TARGETS)))
CELLS = st.text(max_size=6) | st.text("0123456789.,/ xE+-gkR$'=\"\n²٣", max_size=9)


@settings(derandomize=True, deadline=None, database=None, max_examples=150)
@given(st.lists(st.lists(CELLS, max_size=8), max_size=5), MAPPINGS)
def test_any_cells_under_any_mapping_are_read_or_refused(rows, mapping):
    header = ["Ref", "Name", "Street", "Weight", "SKU", "Qty", "Price", "Dimensions"]
    survives(saved([header, *rows]).encode(errors="replace"), mapping)


@pytest.mark.parametrize("name", ["shippo_orders.csv", "amazon_unshipped.txt", "shippo_orders.xls", "xlsx"])
@settings(derandomize=True, deadline=None, database=None, max_examples=15)
@given(st.integers(0, 10**6), st.binary(max_size=8), st.integers(0, 8), MAPPINGS)
def test_a_damaged_file_is_read_or_refused(name, place, junk, cut, mapping):
    content = xlsx(ImportResult=[HEADER, *ROWS]) if name == "xlsx" else (SAMPLES / name).read_bytes()
    place %= len(content)
    survives(content[:place] + junk + content[place + cut :], mapping)


def with_name(name, encoding):
    return f"Order,Name,Address,City,State,Zip\n1,{name},90 Church St,New York,NY,10007\n".encode(encoding)


WESTERN_NAMES = (
    "Muñoz Núñez Peña Ibáñez José André René Zoë Chloë Noël François Françoise Jörg Müller Weiß Søren Åsa Björk João "
    "Conceição Inês Antônio Luís Hélène Niccolò Siobhán Seán Óscar Ángel Émile Ægir Þór O’Neil Côté Loïc Agnès Raúl"
)


def test_one_accent_is_read_in_the_code_page_of_the_senders_country():
    names = [f"Ada {name}" for name in WESTERN_NAMES.split()]
    found = [read(with_name(name, "cp1252")).orders[0] for name in names]
    assert [(order.recipient["name"], order.problems) for order in found] == [(name, {}) for name in names]


@pytest.mark.parametrize(
    ("name", "encoding", "country"),
    [("Michał Bąk", "cp1250", "PL"), ("Мария", "cp1251", "BG"), ("山田", "cp932", "JP")],
)
def test_another_countrys_code_page_is_right_there_and_a_problem_elsewhere(name, encoding, country):
    table = read_table(with_name(name, encoding), country=country)
    assert table.examples(1) == [name]
    assert "recipient.name" in read(with_name(name, encoding)).orders[0].problems


def test_garbled_letters_are_a_problem_that_suggests_the_name():
    (order,) = read(with_name("Līga".encode().decode("cp1252"), "utf-8")).orders
    assert "“Līga”" in order.problems["recipient.name"]


def test_a_spreadsheets_full_width_is_not_damage():
    header = HEADER + [f"Column{number}" for number in range(16_379)]
    assert summary(saved([header, *(row + [""] * 16_379 for row in ROWS)])) == READ
