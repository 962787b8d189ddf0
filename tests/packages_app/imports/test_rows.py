import tracemalloc

import pytest

from packages_app.imports import guess_mapping, read_orders, read_table
from packages_app.imports.rows import ROWS_PER_BLOCK, Rows

ROWS = [(number, [f"São {number}", "", 'a "b"\n\0']) for number in range(2 * ROWS_PER_BLOCK + 3)]


@pytest.mark.parametrize("count", [0, 1, ROWS_PER_BLOCK, ROWS_PER_BLOCK + 1, len(ROWS) - 1, len(ROWS), len(ROWS) + 1])
def test_rows_can_be_split_anywhere_and_joined_again(count):
    rows = Rows.of(ROWS)
    rest = rows.after(count)
    assert (list(rest), len(rest)) == (ROWS[count:], len(ROWS[count:]))
    assert list(Rows.of(rows.first(count)) + rest) == ROWS


def peak_while_reading(count):
    lines = ["Order,Name,Address,City,Zip,Email,SKU,Quantity,Notes"]
    lines += [f"{n},Ann Lee,{n} Oak St,Austin,78701,a{n}@example.com,S{n},1,Door {n}" for n in range(count)]
    table = read_table("\n".join(lines).encode())
    mapping = guess_mapping(table)
    read_orders(table, mapping)  # Caches fill.
    tracemalloc.start()
    try:
        assert len(read_orders(table, mapping).orders) == count
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_each_further_order_takes_under_a_kilobyte_while_it_is_read():
    assert peak_while_reading(1100) - peak_while_reading(600) < 500 * 1000


def test_rows_of_one_order_join_however_far_apart_and_orders_keep_the_files_order():
    rows = ["1,Ann,1 Oak St,A", "2,Bo,2 Oak St,B", ",,,C", "3,Cy,3 Oak St,D", "1,Ann,1 Oak St,E", ",,,F"]
    others = [f"X{number},Di,4 Oak St,G" for number in range(2 * ROWS_PER_BLOCK)]
    table = read_table("\n".join(["Order,Name,Address,SKU", *rows[:4], *others, *rows[4:]]).encode())
    orders = read_orders(table, guess_mapping(table)).all_orders
    assert [(each.reference, "".join(item.sku for item in each.items)) for each in orders] == [
        ("1", "AEF"),
        ("2", "BC"),
        ("3", "D"),
        *((f"X{number}", "G") for number in range(len(others))),
    ]


def test_a_wide_table_takes_less_memory_than_its_file():
    lines = ["Name,Address,City,Zip" + ",Other" * 40]
    lines += [f"Ann,{row} Oak St,Austin,78701," + ",".join(f"{row}-{n}" for n in range(40)) for row in range(1000)]
    content = "\n".join(lines).encode()
    read_table(content)  # Libraries load their data.
    tracemalloc.start()
    try:
        table = read_table(content)
        held, _peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert len(table.rows) == 1000
    assert held < len(content)
