"""What a file says of an order besides its address."""

from datetime import UTC, date, datetime
from decimal import Decimal

import pytest
import time_machine

from labels.money import Money
from packages_app.imports import ImportedBox, guess_mapping, read_table, unknown_statuses
from tests.packages_app.imports.helpers import read


def orders(header, *rows):
    return read("\n".join([f"Recipient;Street;{header}", *(f"Ann;1 Main St;{row}" for row in rows)]))


@pytest.mark.parametrize(
    ("headers", "cells", "state"),
    [
        ("Status", "Completed", "shipped"),
        ("Status", "Pending", "to_ship"),
        ("Status", "Pending payment", "unpaid"),
        ("Status", "Cancelada pelo comprador", "cancelled"),
        ("Status", "Delivered to the buyer", "shipped"),
        ("Status", "Ready to be shipped", "to_ship"),
        ("Status;Fulfilled at", "partial;2026-11-03", "to_ship"),
        ("Financial status", "pending", "unpaid"),
        ("Financial status;Cancelled at", "pending;2026-11-03", "cancelled"),
        ("Risk level", "High", "high_risk"),
        ("Pledged Status", "dropped", "cancelled"),
        ("Rewards Sent?", "Sent", "shipped"),
        ("Invoice sent", "Yes", "to_ship"),
        ("Total Shipped", "1", "to_ship"),
        ("Status", "Order completed", "shipped"),
        ("Status", "Shipped, not paid", "shipped"),
        ("Status", "Paid, not shipped", "to_ship"),
        ("Status", "Shipped (partly)", "to_ship"),
        ("Status", "En attente du paiement par chèque", "unpaid"),
        ("Status", "Payment received, awaiting stock", "to_ship"),
        ("Status", "Awaiting bank wire payment", "unpaid"),
        ("Status", "Pending fulfillment / payment received", "to_ship"),
        ("Status", "Aguardando envio pagamento aprovado", "to_ship"),
        ("Status", "✅ Shipped", "shipped"),
        ("Status", "❌ Cancelled", "cancelled"),
        ("Status", "✅ Paid", "to_ship"),
        ("Status", "Paid - shipped", "shipped"),
        ("Status", "Sent - to warehouse", "to_ship"),
        ("Status", "Not packed, shipped or billed", "held"),
        ("Status", "Cancellation request (rejected)", "held"),
        ("Status", "Hold released", "to_ship"),
        ("Status", "Hold until released", "held"),
        ("Payment status", "Funds on hold", "to_ship"),
        ("Status", "Local pickup", "nothing_to_ship"),
        ("Paid", "Pago à vista", "to_ship"),
        ("Paid", "not yet", "unpaid"),
        ("Paid", "$0.00", "unpaid"),
        ("Status;Paid", "Processing;0", "unpaid"),
        ("Status", "Do not ship", "held"),
        ("Status", "Cancellation requested", "held"),
        ("SellerStatus", "SENT", "shipped"),
        ("is-buyer-requested-cancellation", "true", "held"),
        ("is-buyer-requested-cancellation", "false", "to_ship"),
        ("Shipped?", "✔️", "shipped"),
        ("Shipped?", "not yet", "to_ship"),
        ("Shipped?", "0000-00-00", "to_ship"),
        ("Shipped?", "Mon", "held"),
        ("Tracking #", "9400111899223197428490", "shipped"),
        ("Tracking #", "needed", "to_ship"),
        ("Status;Paid?", "New;no", "unpaid"),
        ("Shipping method", "Local pickup", "nothing_to_ship"),
        ("Shipping method", "Pickup point", "to_ship"),
        ("Status;Gross;Fee;Net", "Completed;20;-1;19", "to_ship"),
        ("Status;Gross;Fee;Net", "Completed;-20;0;-20", "nothing_to_ship"),
    ],
)
def test_an_order_in_any_state_keeps_its_reference_and_recipient(headers, cells, state):
    result = orders(f"Ref;{headers}", f"7;{cells}")
    (order,) = result.all_orders
    assert (order.state, order.reference, order.recipient["name"]) == (state, "7", "Ann")
    assert (len(result.orders), len(result.skipped)) == ((1, 0) if state == "to_ship" else (0, 1))


def test_a_pending_payment_in_a_list_of_payments_needs_a_look():
    assert "pending" in orders("Status;Fee;Net", "Pending;-1;19").orders[0].problems["reference"]


def test_a_tracking_number_on_an_open_order_needs_a_look():
    assert "tracking number" in orders("Status;Tracking", "To ship;AA123456785BR").orders[0].problems["reference"]


@pytest.mark.parametrize(
    ("header", "rows", "states"),
    [
        ("Paid on date", ["02-Jan-27", ""], ["to_ship", "unpaid"]),
        ("Status;Paid at", ["Processing;2027-01-02", "Processing;"], ["to_ship", "to_ship"]),
        ("Status;Paid", ["Processing;no", "Processing;", "Processing;0.00"], ["unpaid", "to_ship", "to_ship"]),
        ("Ship date", ["1/3/27", ""], ["shipped", "to_ship"]),
        ("Ship date", ["1/3/27", "1/4/27"], ["to_ship", "to_ship"]),
        ("Ship date", ["1/3/27", "1/20/27", ""], ["to_ship", "to_ship", "to_ship"]),
        ("Ship time", ["2 days", "ASAP", ""], ["to_ship", "to_ship", "to_ship"]),
        ("Done", ["x", ""], ["shipped", "to_ship"]),
    ],
)
@time_machine.travel(datetime(2027, 1, 5, 12, tzinfo=UTC))
def test_a_date_that_only_some_orders_have_is_a_mark(header, rows, states):
    assert [order.state for order in orders(header, *rows).all_orders] == states


def test_a_rare_unknown_status_is_named_however_long_the_file():
    rows = ["Ann;1 Main St;Paid"] * 1000
    rows[100] = "Ann;1 Main St;Skickad"
    table = read_table("\n".join(["Name;Street;Status", *rows]).encode())
    assert unknown_statuses(table, guess_mapping(table)) == ["Skickad"]


def test_a_yes_under_adult_signature_asks_for_an_adult():
    assert orders("Adult signature required", "yes").orders[0].signature == "adult"


def test_notes_tags_value_and_ids_are_kept():
    key = "35" * 22
    (order,) = orders(
        "Order number;Id;Notes to the buyer;Notes from the buyer;Gift message;Tags;Order total;Currency;"
        "Chave de acesso;Created at;SKU;Variant;order-item-id",
        f'7;5501;Thanks;Ring twice;"Love,\nBo";vip, gift;12.50;usd;{key};2026-11-03 09:15:00 -0500;A;Red;001',
        "7;;;;;;;;;;B;;002",
    ).orders
    assert (order.note, order.gift_message, order.tags) == ("Ring twice", "Love,\nBo", ("vip", "gift"))
    assert (order.source_id, order.value, order.invoice_key) == ("5501", Money(Decimal("12.50"), "USD"), key)
    assert order.ordered_at == datetime(2026, 11, 3, 14, 15, tzinfo=UTC)
    assert [(item.options, item.line_id) for item in order.items] == [("Red", "001"), ("", "002")]


@time_machine.travel("2026-11-02 12:00 +0000")
@pytest.mark.parametrize(
    ("cells", "day"),
    [
        (["03/11/2026"], date(2026, 11, 3)),
        (["11/03/26 1:05 PM"], date(2026, 11, 3)),
        (["03/04/2025", "25/04/2025"], date(2025, 4, 3)),
        (["03/04/2025"], None),
        (["Nov-03-26"], date(2026, 11, 3)),
        (["3 de dezembro de 2026 14:10 hs."], date(2026, 12, 3)),
        (["46349"], date(2026, 11, 23)),
        (["soon"], None),
    ],
)
def test_a_date_is_read_only_where_it_is_clear(cells, day):
    assert orders("Ship by", *cells).orders[0].ship_by == day


@pytest.mark.parametrize(("cell", "code"), [("691200.0", "691200"), ("691200.00", "691200.00")])
def test_a_tariff_code_that_was_saved_as_a_number_gains_no_digit(cell, code):
    assert orders("SKU;HS code", f"A;{cell}").orders[0].items[0].hs_code == code


@pytest.mark.parametrize("unused", ["", ";SKU"])
def test_two_rows_without_items_are_two_boxes(unused):
    (order,) = orders(f"Ref;Weight;Length cm{unused}", "X-1;1 kg;20", "X-1;3 kg;30").orders
    assert (order.boxes, order.problems) == ([ImportedBox(1000, 200), ImportedBox(3000, 300)], {})
